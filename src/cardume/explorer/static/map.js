// The rows' places, in the colors of their clusters.

import { $, blank } from "./dom.js";
import { drawDots } from "./dots.js";
import { clamp } from "./numbers.js";
import { Raster, fillRings, inksOf } from "./raster.js";
import { pointedAt } from "./tips.js";

const MOST_BORDERED = 4000; // With more areas, borders would wash out the colors.
const canvas = $("#map canvas");
let sheet;

/**
 * Work out once, for each size of canvas, which row every pixel shows. A step then only recolors.
 * A cell of `owners` is 0 for no row, or else 2 * (row + 1), plus 1 on a border.
 */
function layOut(map, width, height) {
  const zoom = Math.min(width / map.size[0], height / map.size[1]);
  const place = (x, y, grain = 1) => [grain * (width / 2 + zoom * (x - map.size[0] / 2)), grain * (height / 2 - zoom * (y - map.size[1] / 2))];
  const hasBorders = map.areas.length <= MOST_BORDERED;
  const grain = hasBorders || devicePixelRatio > 1 ? 2 : 1; // Cells across one CSS pixel.
  const raster = new Raster(grain * width, grain * height);
  const owners = new Uint32Array(raster.pixels.length);
  for (const [row, rings] of map.areas) {
    fillRings(owners, raster.width, rings.map((ring) => ring.map(([x, y]) => place(x, y, grain))), 2 * (row + 1));
  }
  for (let at = 0; hasBorders && at < owners.length - raster.width; at++) {
    if (owners[at] && (owners[at] !== owners[at + 1] || owners[at] !== owners[at + raster.width])) owners[at]++;
  }
  return { map, width, height, grain, raster, owners, dots: map.dots.map(([, x, y]) => place(x, y)) };
}

export function drawMap(map, rows, labels, colors) {
  const { pen, width, height } = blank(canvas);
  if (!width || !height) return;
  if (sheet?.width !== width || sheet.height !== height) sheet = layOut(map, width, height);
  if (map.areas.length) {
    const { owners, raster: { pixels } } = sheet;
    const inkOf = new Uint32Array(2 * (rows + 1));
    [inksOf(colors), inksOf(colors, 150)].forEach((inks, isBorder) => {
      for (let row = 0; row < rows; row++) inkOf[2 * (row + 1) + isBorder] = inks[labels?.[row]] ?? inks.at(-1);
    });
    for (let at = 0; at < owners.length; at++) pixels[at] = inkOf[owners[at]];
    sheet.raster.drawOn(pen);
  }
  const radius = map.areas.length ? 1 : clamp(Math.sqrt((width * height) / map.dots.length) / 8, 1, 4);
  drawDots(pen, sheet.dots, radius, colors, (at) => labels?.[map.dots[at][0]]);
}

export function rowOnMap([x, y]) {
  if (!sheet) return -1;
  const { map, grain, raster, owners, dots } = sheet;
  const owner = owners[Math.floor(y * grain) * raster.width + Math.floor(x * grain)];
  return owner ? (owner >> 1) - 1 : (map.dots[pointedAt(dots, [x, y])]?.[0] ?? -1);
}
