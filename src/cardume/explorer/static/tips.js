// Name the row of the user's table that is under the pointer.

import { $ } from "./dom.js";

/** The position in `pixels` that the pointer is on, or -1. */
export function pointedAt(pixels, [x, y], reach = 10) {
  const gaps = pixels.map(([left, top]) => Math.hypot(left - x, top - y));
  const least = Math.min(reach, ...gaps);
  return gaps.indexOf(least);
}

/** `rowAt` finds the row at a pixel of the canvas, and `describe` words it. */
export function showTips(canvas, rowAt, describe) {
  const tip = $("#tip");
  const follow = ({ offsetX, offsetY, pageX, pageY }) => {
    const text = describe(rowAt([offsetX, offsetY]));
    tip.hidden = !text;
    if (!text) return;
    tip.textContent = text;
    tip.style.translate = `${Math.min(pageX + 12, innerWidth - tip.offsetWidth - 20)}px ${pageY + 14}px`;
  };
  canvas.addEventListener("pointermove", follow);
  canvas.addEventListener("click", follow);
  canvas.addEventListener("pointerleave", () => (tip.hidden = true));
}
