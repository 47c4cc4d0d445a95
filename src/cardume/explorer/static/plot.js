// The points, with the regions, trails and centers or grid over them.

import { $, blank } from "./dom.js";
import { drawDots } from "./dots.js";
import { clamp, scale, ticks } from "./numbers.js";
import { channels } from "./raster.js";

const INK = "#22262b";
const FAINT = "#5f666e";
const canvas = $("#plot canvas");

/** From the plane to pixels, as last drawn. */
export const lens = { x: null, y: null };
export const pixel = (spot) => [lens.x(spot[0]), lens.y(spot[1])];

/** The bounds of all the points and, where outliers would squash it, of their core. */
export function extents(points) {
  const sorted = [0, 1].map((axis) => Float64Array.from(points, (point) => point[axis]).sort());
  const [bounds, core] = [0, Math.ceil(points.length / 50)].map((left) => sorted.map((values) => {
    const [low, high] = [values[left], values.at(-1 - left)];
    const margin = left ? (high - low) / 6 : 0;
    if (low < high) return [Math.max(low - margin, values[0]), Math.min(high + margin, values.at(-1))];
    return values[0] < values.at(-1) ? [values[0], values.at(-1)] : [low - 1, high + 1];
  }));
  const isSquashed = core.some(([low, high], axis) => 2 * (high - low) < bounds[axis][1] - bounds[axis][0]);
  return { bounds, core: isSquashed ? core : null };
}

/** `spots` are the centers or units, which may be on their way from one frame to the next. */
export function drawPlot({ scene, zoom, added, labels, colors, regions, trails, rivals, switched, spots, side }) {
  const { pen, width, height } = blank(canvas);
  focus(scene, (zoom && scene.core) || scene.bounds, width, height);
  regions?.forEach((corners, cluster) => drawRegion(pen, corners, colors[cluster]));
  if (scene.axes[0].title) drawAxes(pen, scene.axes, width, height);
  const points = scene.points.concat(added);
  const radius = clamp(Math.sqrt((width * height) / points.length) / 6.5, 1.1, 4);
  pen.globalAlpha = side ? 0.65 : 0.85;
  drawDots(pen, points.map(pixel), radius, colors, (row) => labels?.[row]);
  pen.globalAlpha = 1;
  for (const row of switched ?? []) disc(pen, pixel(points[row]), radius + 1.5, null, "#22262bb0", 1);
  for (const spot of rivals ?? []) disc(pen, pixel(spot), 4.5, "#ffffff90", "#22262b90", 1.2);
  for (const trail of trails ?? []) drawTrail(pen, trail);
  if (side) drawGrid(pen, spots, side, colors);
  else spots.forEach((spot, cluster) => drawCenter(pen, pixel(spot), colors[cluster], cluster + 1, width));
}

/** Where the plane is the whole space, the axes share a scale so that near looks near. */
function focus({ axes, hasRegions }, bounds, width, height) {
  const [edge, far] = axes[0].title ? [44, 26] : [20, 20];
  const rooms = [[edge, width - far], [height - edge, far]];
  const fits = bounds.map(([low, high], axis) => Math.abs(rooms[axis][1] - rooms[axis][0]) / (high - low));
  const shared = Math.min(...fits);
  const isTrue = hasRegions && Math.max(...fits) < 8 * shared;
  [lens.x, lens.y] = bounds.map(([low, high], axis) => {
    const half = ((high - low) / 2) * (isTrue ? fits[axis] / shared : 1);
    return scale([(low + high) / 2 - half, (low + high) / 2 + half], rooms[axis]);
  });
}

function trace(pen, spots) {
  pen.beginPath();
  for (const spot of spots) pen.lineTo(...pixel(spot));
}

function disc(pen, [x, y], radius, fill, stroke, lineWidth) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 7);
  if (fill) Object.assign(pen, { fillStyle: fill }).fill();
  if (stroke) Object.assign(pen, { strokeStyle: stroke, lineWidth }).stroke();
}

function drawRegion(pen, corners, color) {
  trace(pen, corners);
  pen.closePath();
  Object.assign(pen, { fillStyle: `${color}1f` }).fill();
  Object.assign(pen, { strokeStyle: "#22262b30", lineWidth: 1 }).stroke();
}

function drawTrail(pen, trail) {
  trace(pen, trail);
  pen.setLineDash([5, 4]);
  Object.assign(pen, { strokeStyle: INK, lineWidth: 1.5 }).stroke();
  pen.setLineDash([]);
  disc(pen, pixel(trail[0]), 3, "white", INK, 1.5);
}

function drawCenter(pen, [x, y], color, number, width) {
  const radius = width < 450 ? 9.5 : 11.5;
  disc(pen, [x, y], radius + 2, "white", INK, 1.5);
  disc(pen, [x, y], radius - 0.5, color);
  const [red, green, blue] = channels(color);
  const isPale = 0.3 * red + 0.59 * green + 0.11 * blue > 140;
  Object.assign(pen, { fillStyle: isPale ? INK : "white", font: "bold 11px system-ui", textAlign: "center" });
  pen.fillText(number, x, y + 4);
}

function drawGrid(pen, units, side, colors) {
  Object.assign(pen, { strokeStyle: "#22262bb0", lineWidth: 1.2, lineJoin: "round" });
  for (let line = 0; line < side; line++) {
    trace(pen, units.slice(line * side, (line + 1) * side));
    pen.stroke();
    trace(pen, units.filter((_, unit) => unit % side === line));
    pen.stroke();
  }
  units.forEach((unit, at) => disc(pen, pixel(unit), side > 10 ? 3.5 : 5, colors[at], INK, 1.2));
}

function drawAxes(pen, axes, width, height) {
  Object.assign(pen, { fillStyle: FAINT, strokeStyle: "#22262b10", lineWidth: 1, textAlign: "center" });
  axes.forEach(({ title, offset, unit }, isUp) => {
    const [map, length, depth] = isUp ? [lens.y, height, width] : [lens.x, width, height];
    const ends = [40, length - 30].map((end) => offset + unit * map.invert(isUp ? length - end : end));
    pen.save();
    if (isUp) pen.rotate(-Math.PI / 2);
    pen.font = "11px system-ui";
    for (const [value, label] of ticks(...ends, length / 90)) {
      const along = map((value - offset) / unit) * (isUp ? -1 : 1);
      pen.fillText(label, along, isUp ? 29 : height - 22);
      pen.stroke(new Path2D(`M${along} ${isUp ? 34 : 0}v${depth - 34}`));
    }
    pen.font = "600 11px system-ui";
    const name = title.length > 48 ? `${title.slice(0, 47)}…` : title;
    pen.fillText(name, (isUp ? -length : length) / 2, isUp ? 14 : height - 7, length - 20);
    pen.restore();
  });
}

/** Blend four colors over a grid from its corners, so that neighbors look alike. */
export function gridColors(side, palette) {
  const corners = [0, 2, 3, 1].map((at) => channels(palette[at]));
  return Array.from({ length: side * side }, (_, unit) => {
    const [down, across] = [Math.floor(unit / side), unit % side].map((place) => place / (side - 1));
    const shares = [(1 - down) * (1 - across), (1 - down) * across, down * (1 - across), down * across];
    const blend = (at) => corners.reduce((sum, corner, which) => sum + corner[at] * shares[which], 0);
    return `#${[0, 1, 2].map((at) => Math.round(blend(at)).toString(16).padStart(2, "0")).join("")}`;
  });
}
