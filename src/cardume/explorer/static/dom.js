// Small helpers for the page. Text always goes in as text, never as markup.

export const $ = (selector) => document.querySelector(selector);
export const $$ = (selector) => [...document.querySelectorAll(selector)];
export const isCalm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;

export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function reveal(target) {
  target.scrollIntoView({ block: "nearest", behavior: isCalm() ? "auto" : "smooth" });
}

/** Size a canvas for the screen, clear it, and draw on it in CSS pixels. */
export function blank(canvas) {
  const { clientWidth: width, clientHeight: height } = canvas;
  const pixels = [width, height].map((side) => Math.round(side * devicePixelRatio));
  if (canvas.width !== pixels[0] || canvas.height !== pixels[1]) [canvas.width, canvas.height] = pixels;
  const pen = canvas.getContext("2d", { alpha: false });
  pen.reset();
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.fillStyle = "white";
  pen.fillRect(0, 0, width + 1, height + 1);
  return { pen, width, height };
}
