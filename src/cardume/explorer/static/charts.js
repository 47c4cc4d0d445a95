// The small charts: costs by step, the elbow, and the race.

import { $ } from "./dom.js";
import { figure, scale, ticks } from "./numbers.js";

function add(parent, tag, attributes, text = "") {
  const made = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.textContent = text;
  return made;
}

const sizeOf = (svg) => ({ width: Math.max(svg.clientWidth, 200), height: svg.clientHeight });

/** Clear a chart, rule it, and give its scales. */
function axes(svg, across, up, marks) {
  const { width, height } = sizeOf(svg);
  const rules = ticks(...up, 3);
  const left = 12 + 6.5 * Math.max(3, ...rules.map(([, label]) => label.length));
  const [x, y] = [scale(across, [left + 6, width - 8]), scale(up, [height - 24, 12])];
  svg.replaceChildren();
  for (const [value, label] of rules) {
    add(svg, "path", { class: "rule", d: `M${left} ${y(value)}H${width}` });
    add(svg, "text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, label);
  }
  for (const [value, label] of marks) add(svg, "text", { x: x(value), y: height - 6, "text-anchor": "middle" }, label);
  return { x, y, height };
}

/** Show the run up to `step` only, so as not to give away how it ends. */
export function drawCosts(frames, step) {
  const svg = $("#costs");
  const seen = frames.slice(0, step + 1).map((frame, at) => ({ ...frame, at: frame.generation ?? at })).filter(({ cost }) => cost !== null);
  const costs = seen.flatMap((frame) => frame.costs ?? frame.cost);
  const [isBred, isHalved] = [frames[0].kind === "generation", frames[0].kind === "start"];
  const [low, high] = [Math.min(...costs), Math.max(0, ...costs)];
  // Late gains are small, and would not show on a scale from zero.
  const floor = high > low * (1 + 1e-6) ? Math.max(0, low - (high - low) / 8) : 0;
  const last = Math.max(seen.at(-1)?.at ?? 0, isBred ? 4 : 8);
  const marks = isHalved
    ? ticks(0, last / 2, 4).map(([moves, label]) => [2 * moves, label])
    : ticks(0, last, 4);
  const { x, y, height } = axes(svg, [0, last], [floor, high], marks);
  if (!seen.length) return add(svg, "text", { x: "50%", y: height / 2, "text-anchor": "middle" }, "No inertia until the points are assigned");

  const line = (of, some = seen) => some.map((frame) => `${x(frame.at)} ${y(of(frame))}`).join("L");
  const [isCrowded, isBanded] = [seen.length > 40, isBred && seen.length > 15];
  if (isBanded) {
    add(svg, "path", { class: "band", d: `M${line(({ cost }) => cost)}L${line((frame) => frame.costs.at(-1), seen.toReversed())}Z` });
  }
  if (isBred) {
    const shown = isBanded ? seen.slice(-1) : seen;
    add(svg, "path", { class: "members", d: shown.flatMap(({ at, costs }) => costs.map((cost) => `M${x(at)} ${y(cost)}h0`)).join("") });
  }
  add(svg, "path", { class: "curve", d: `M${line(({ cost }) => cost)}` });
  for (const { at, cost, kind } of isBanded ? [] : seen) {
    const dot = { class: kind === "assign" ? "dot hollow" : "dot", cx: x(at), cy: y(cost), r: isCrowded ? 1 : 2.8, "data-cost": cost };
    add(svg, "circle", dot);
  }
  add(svg, "circle", { class: "now", cx: x(seen.at(-1).at), cy: y(seen.at(-1).cost), r: 6 });
}

export function drawElbow(costs, k, onPick) {
  const svg = $("#elbow");
  const marks = costs.map((_, at) => [at + 1, at + 1]).filter(([each]) => costs.length <= 12 || each % 2 === 0);
  const { x, y, height } = axes(svg, [1, costs.length], [0, costs[0]], marks);
  const gap = costs.length > 1 ? x(2) - x(1) : 20;
  add(svg, "path", { class: "curve", d: `M${costs.map((cost, at) => `${x(at + 1)} ${y(cost)}`).join("L")}` });
  costs.forEach((cost, at) => {
    const place = { cx: x(at + 1), cy: y(cost) };
    add(svg, "circle", { class: "dot", ...place, r: 2.5, "data-cost": cost });
    if (at + 1 === k) add(svg, "circle", { class: "now", ...place, r: 6 });
    const target = add(svg, "rect", { class: "target", x: place.cx - gap / 2, width: gap, height, rx: 4 });
    add(target, "title", {}, `k = ${at + 1}: inertia ${figure(cost)}`);
    target.onclick = () => onPick(at + 1);
  });
}

export const reaches = (cost, best) => cost <= best * (1 + 1e-7);

/** A dot for each run, piled up where runs end alike. */
export function drawRace(lanes, best, onPick) {
  const svg = $("#lanes");
  const { width, height } = sizeOf(svg);
  const worst = Math.max(best * 1.01, ...lanes.flatMap(({ costs }) => costs));
  const x = scale([best, worst], [24, width - 24]);
  const room = (height - 22) / lanes.length;
  svg.replaceChildren();
  for (const [value, label] of ticks(best, worst, width / 110)) {
    add(svg, "text", { x: x(value), y: height - 4, "text-anchor": "middle" }, label);
  }
  lanes.forEach(({ key, name, note, costs, color }, lane) => {
    const floor = (lane + 1) * room - 6;
    add(svg, "path", { class: "rule", d: `M0 ${floor + 5}H${width}` });
    add(svg, "path", { class: "best", d: `M${x(best)} ${lane * room + 24}V${floor + 5}` });
    add(svg, "text", { class: "name", y: lane * room + 16 }, name);
    add(svg, "text", width < 480 ? { x: width, y: lane * room + 16, "text-anchor": "end" } : { x: 150, y: lane * room + 16 }, note);
    // Only runs that reach the best may stand on its line.
    const piles = Map.groupBy(costs.keys(), (seed) => (reaches(costs[seed], best) ? 0 : Math.ceil((x(costs[seed]) - 24) / 8)));
    for (const [place, seeds] of piles) {
      const rise = Math.min(7.5, (room - 34) / seeds.length);
      const hasRoom = [-3, -2, -1, 1, 2, 3].every((gap) => (piles.get(place + gap)?.length ?? 0) < seeds.length);
      if (hasRoom && seeds.length > (place ? 11 : 5)) add(svg, "text", { x: 31 + place * 8, y: floor - rise * seeds.length + 7 }, `×${seeds.length}`);
      seeds.forEach((seed, level) => {
        const dot = add(svg, "circle", { class: "runner", cx: 24 + place * 8, cy: floor - level * rise, r: 3.5, fill: color, "data-lane": key, "data-cost": costs[seed] });
        dot.style.animationDelay = `${(seed / costs.length) * 900}ms`;
        add(dot, "title", {}, `Inertia ${figure(costs[seed])}`);
        if (key === "genetic") return;
        dot.dataset.seed = seed;
        dot.onclick = () => onPick(key, seed);
      });
    }
  });
}
