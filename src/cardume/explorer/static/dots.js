// Drawing thousands of dots quickly.

import { Raster, UNASSIGNED, inksOf } from "./raster.js";

const MOST_SMOOTH = 2500;
const rasters = new WeakMap();

/** `labelOf` gives each dot's position in `colors`. Any other dot is grey. */
export function drawDots(pen, pixels, radius, colors, labelOf) {
  if (pixels.length > MOST_SMOOTH) return stampSquares(pen, pixels, radius, inksOf(colors), labelOf);
  pixels.forEach(([x, y], at) => {
    pen.fillStyle = colors[labelOf(at)] ?? UNASSIGNED;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 7);
    pen.fill();
  });
}

function stampSquares(pen, places, radius, inks, labelOf) {
  const { width, height } = pen.canvas;
  if (rasters.get(pen)?.width !== width || rasters.get(pen).height !== height) rasters.set(pen, new Raster(width, height));
  const pixels = rasters.get(pen).pixels.fill(0);
  const [ratio, grey] = [devicePixelRatio, inks.at(-1)];
  const side = Math.round(2 * radius * ratio);
  places.forEach((place, at) => {
    const left = Math.round(place[0] * ratio - side / 2);
    const top = Math.round(place[1] * ratio - side / 2);
    if (left < 0 || top < 0 || left + side > width || top + side > height) return;
    const ink = inks[labelOf(at)] ?? grey;
    for (let y = top; y < top + side; y++) {
      for (let x = left; x < left + side; x++) pixels[y * width + x] = ink;
    }
  });
  rasters.get(pen).drawOn(pen);
}
