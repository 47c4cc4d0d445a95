// Drawing thousands of dots quickly.

export const UNASSIGNED = "#9aa1a9";
const MOST_SMOOTH = 2500;
const layer = new OffscreenCanvas(1, 1).getContext("2d");
let image;

export const channels = (color) => [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16));

/** `labelOf` gives each dot's position in `colors`. Any other dot is grey. */
export function drawDots(pen, pixels, radius, colors, labelOf) {
  if (pixels.length > MOST_SMOOTH) return stampDots(pen, pixels, radius, colors, labelOf);
  pixels.forEach(([x, y], at) => {
    pen.fillStyle = colors[labelOf(at)] ?? UNASSIGNED;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 7);
    pen.fill();
  });
}

/** Write little squares straight into an image, since a call for each would take too long. */
function stampDots(pen, pixels, radius, colors, labelOf) {
  const { width, height } = pen.canvas;
  if (image?.width !== width || image.height !== height) {
    image = new ImageData(width, height);
    Object.assign(layer.canvas, { width, height });
  }
  const words = new Uint32Array(image.data.buffer).fill(0);
  const inks = new Uint32Array(Uint8Array.from([...colors, UNASSIGNED].flatMap((color) => [...channels(color), 255])).buffer);
  const [ratio, grey] = [devicePixelRatio, inks.at(-1)];
  const side = Math.round(2 * radius * ratio);
  pixels.forEach((pixel, at) => {
    const left = Math.round(pixel[0] * ratio - side / 2);
    const top = Math.round(pixel[1] * ratio - side / 2);
    if (left < 0 || top < 0 || left + side > width || top + side > height) return;
    const ink = inks[labelOf(at)] ?? grey;
    for (let y = top; y < top + side; y++) {
      for (let x = left; x < left + side; x++) words[y * width + x] = ink;
    }
  });
  layer.putImageData(image, 0, 0);
  pen.drawImage(layer.canvas, 0, 0, width / ratio, height / ratio);
}
