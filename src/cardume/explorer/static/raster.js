// Images written pixel by pixel, where a canvas call for each shape would take too long.

export const UNASSIGNED = "#9aa1a9";

export const channels = (color) => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));

/** Each color as one pixel's four bytes, and last the grey of rows without a cluster. */
export function inksOf(colors, opacity = 255) {
  return new Uint32Array(Uint8Array.from([...colors, UNASSIGNED].flatMap((color) => [...channels(color), opacity])).buffer);
}

export class Raster {
  constructor(width, height) {
    Object.assign(this, { width, height, image: new ImageData(width, height) });
    this.pixels = new Uint32Array(this.image.data.buffer);
    this.layer = new OffscreenCanvas(width, height).getContext("2d");
  }

  /** Lay it over a whole canvas. */
  drawOn(pen) {
    this.layer.putImageData(this.image, 0, 0);
    pen.drawImage(this.layer.canvas, 0, 0, pen.canvas.clientWidth, pen.canvas.clientHeight);
  }
}

/** Write `value` into every cell of a grid whose middle lies inside some closed rings. */
export function fillRings(cells, width, rings, value) {
  const crossings = new Map();
  for (const ring of rings) {
    for (let at = 1; at < ring.length; at++) {
      const [[x0, y0], [x1, y1]] = [ring[at - 1], ring[at]];
      for (let y = Math.round(Math.min(y0, y1)); y < Math.round(Math.max(y0, y1)); y++) {
        if (!crossings.has(y)) crossings.set(y, []);
        crossings.get(y).push(Math.round(x0 + ((y + 0.5 - y0) / (y1 - y0)) * (x1 - x0)));
      }
    }
  }
  for (const [y, xs] of crossings) {
    xs.sort((left, right) => left - right);
    for (let at = 1; at < xs.length; at += 2) cells.fill(value, y * width + xs[at - 1], y * width + xs[at]);
  }
}
