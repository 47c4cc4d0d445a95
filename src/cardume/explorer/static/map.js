// The rows' places, in the colors of their clusters.

import { $, blank } from "./dom.js";
import { UNASSIGNED, drawDots } from "./dots.js";
import { clamp } from "./numbers.js";
import { pointedAt } from "./tips.js";

const canvas = $("#map canvas");
let placing; // How the map was last laid on the canvas.

export function drawMap(map, labels, colors) {
  map.paths ??= map.areas.map(([, rings]) => new Path2D(rings.map((ring) => `M${ring.join("L")}Z`).join("")));
  const { pen, width, height } = blank(canvas);
  const zoom = Math.min(width / map.size[0], height / map.size[1]);
  const [left, bottom] = [(width - zoom * map.size[0]) / 2, (height + zoom * map.size[1]) / 2];

  pen.save();
  pen.transform(zoom, 0, 0, -zoom, left, bottom);
  Object.assign(pen, { strokeStyle: "#ffffff90", lineWidth: 0.5 / zoom });
  map.areas.forEach(([row], at) => {
    pen.fillStyle = colors[labels?.[row]] ?? UNASSIGNED;
    pen.fill(map.paths[at]);
    if (map.areas.length < 1000) pen.stroke(map.paths[at]);
  });
  pen.restore();

  const radius = map.areas.length ? 1 : clamp(Math.sqrt((width * height) / map.dots.length) / 8, 1, 4);
  const pixels = map.dots.map(([, x, y]) => [left + zoom * x, bottom - zoom * y]);
  drawDots(pen, pixels, radius, colors, (at) => labels?.[map.dots[at][0]]);
  placing = { map, pen, pixels, zoom, left, bottom };
}

export function rowOnMap([x, y]) {
  if (!placing) return -1;
  const { map, pen, pixels, zoom, left, bottom } = placing;
  // The test takes its path through the pen's scaling, but not its point.
  const spot = [(x - left) / zoom, (bottom - y) / zoom].map((each) => each * devicePixelRatio);
  const area = map.areas[map.paths.findIndex((path) => pen.isPointInPath(path, ...spot))];
  return (area ?? map.dots[pointedAt(pixels, [x, y])])?.[0] ?? -1;
}
