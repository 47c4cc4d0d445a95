// The rows' places, in the colors of their clusters.

import { $, blank } from "./dom.js";
import { clamp } from "./numbers.js";
import { UNASSIGNED, drawDots } from "./plot.js";

const canvas = $("#map canvas");

export function drawMap(map, labels, colors) {
  map.paths ??= map.areas.map(([, rings]) => new Path2D(rings.map((ring) => `M${ring.join("L")}Z`).join("")));
  const { pen, width, height } = blank(canvas);
  const zoom = Math.min(width / map.size[0], height / map.size[1]);
  const [left, bottom] = [(width - zoom * map.size[0]) / 2, (height + zoom * map.size[1]) / 2];
  const colorOf = (row) => (labels && colors[labels[row]]) ?? UNASSIGNED;

  pen.save();
  pen.transform(zoom, 0, 0, -zoom, left, bottom);
  Object.assign(pen, { strokeStyle: "#ffffff90", lineWidth: 0.5 / zoom });
  map.areas.forEach(([row], at) => {
    pen.fillStyle = colorOf(row);
    pen.fill(map.paths[at]);
    if (map.areas.length < 1000) pen.stroke(map.paths[at]);
  });
  pen.restore();

  const radius = map.areas.length ? 1 : clamp(Math.sqrt((width * height) / map.dots.length) / 8, 1, 4);
  const pixels = map.dots.map(([, x, y]) => [left + zoom * x, bottom - zoom * y]);
  drawDots(pen, pixels, radius, (at) => colorOf(map.dots[at][0]));
}
