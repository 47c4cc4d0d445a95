// Dragging centers and adding points, by pointer or by keyboard.

import { $, element } from "./dom.js";
import { clamp } from "./numbers.js";
import { lens } from "./plot.js";
import { pointedAt } from "./tips.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const [plot, canvas, handles, crosshair] = ["#plot", "#plot canvas", "#handles", "#crosshair"].map($);
const places = new WeakMap();
let listeners;
let offset; // From the pointer to the center in hand.

/** The center in hand and its spot, which run ahead of the engine's answer. */
export const grip = { center: null, spot: null };

const inside = ([x, y]) => [clamp(x, 6, plot.clientWidth - 6), clamp(y, 6, plot.clientHeight - 6)];
const spotAt = ([x, y]) => [lens.x.invert(x), lens.y.invert(y)];

function pointer(event, [right, down] = [0, 0]) {
  const { left, top } = canvas.getBoundingClientRect();
  return [event.clientX - left + right, event.clientY - top + down];
}

function put(button, pixel) {
  places.set(button, pixel);
  button.style.translate = `${pixel[0]}px ${pixel[1]}px`;
}

function onArrows(button, move) {
  button.addEventListener("keydown", (event) => {
    if (!ARROWS[event.key] || event.altKey || event.metaKey) return;
    event.preventDefault();
    move(inside(places.get(button).map((at, axis) => at + ARROWS[event.key][axis] * (event.shiftKey ? 50 : 12))));
  });
}

/** Handles are as wide as a finger and may overlap, so take the closest, not the topmost. */
function grab(event) {
  const buttons = [...handles.children];
  const button = buttons[pointedAt(buttons.map((each) => places.get(each)), pointer(event), Infinity)];
  button.setPointerCapture(event.pointerId);
  offset = pointer(event).map((at, axis) => places.get(button)[axis] - at);
}

function handle(center) {
  const button = element("button", { ariaLabel: `Center ${center + 1}: drag it, or use the arrow keys` });
  const move = (pixel) => {
    Object.assign(grip, { center, spot: spotAt(pixel) });
    put(button, pixel);
    listeners.onDrag(center, grip.spot);
  };
  button.onpointerdown = grab;
  button.onpointermove = (event) => button.hasPointerCapture(event.pointerId) && move(inside(pointer(event, offset)));
  // After a drag, the arrow keys should step again.
  button.onpointerup = () => document.activeElement.blur();
  onArrows(button, move);
  return button;
}

/** Keep a button over each center that can be dragged. */
export function placeHandles(spots) {
  while (handles.children.length > spots.length) handles.lastChild.remove();
  while (handles.children.length < spots.length) handles.append(handle(handles.children.length));
  spots.forEach(([x, y], center) => put(handles.children[center], [lens.x(x), lens.y(y)]));
}

export function setAdding(isAdding) {
  $("#adding").checked = isAdding;
  plot.classList.toggle("adding", isAdding);
  crosshair.hidden = !isAdding;
  put(crosshair, [plot.clientWidth / 2, plot.clientHeight / 2]);
}

export function listenForGestures(given) {
  listeners = given;
  let last;
  const add = (pixel) => {
    last = pixel;
    listeners.onAdd(spotAt(pixel).map((value) => Number(value.toFixed(2))));
  };
  canvas.onpointerdown = (event) => {
    if (crosshair.hidden || event.button) return;
    canvas.setPointerCapture(event.pointerId);
    add(pointer(event));
  };
  canvas.onpointermove = (event) => {
    if (!canvas.hasPointerCapture(event.pointerId) || crosshair.hidden) return;
    const [x, y] = inside(pointer(event));
    if (Math.hypot(x - last[0], y - last[1]) > 10) add([x, y]);
  };
  crosshair.onclick = () => add(places.get(crosshair));
  onArrows(crosshair, (pixel) => put(crosshair, pixel));
  $("#adding").onchange = ({ target }) => {
    setAdding(target.checked);
    if (target.checked && target.matches(":focus-visible")) crosshair.focus();
    listeners.onMode();
  };
}
