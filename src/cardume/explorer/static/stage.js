// Show one frame of a run: the plot, the map, the figures and the words.

import { drawCosts } from "./charts.js";
import { $, element, isCalm } from "./dom.js";
import { grip, placeHandles } from "./gestures.js";
import { drawMap, rowOnMap } from "./map.js";
import { counted, figure } from "./numbers.js";
import { drawPlot, gridColors, pixel } from "./plot.js";
import { missedGroups } from "./reviews.js";
import { state } from "./state.js";
import { MOST_RINGED, tell } from "./story.js";
import { pointedAt, showTips } from "./tips.js";

let drawnSpots = [];
let animation;
let shown = {};

function describe(row) {
  const { names, labels, side } = shown;
  if (!names?.[row]) return "";
  return labels && labels[row] < 255 ? `${names[row]}: ${side ? "unit" : "cluster"} ${labels[row] + 1}` : names[row];
}

showTips($("#plot canvas"), (at) => (shown.names ? pointedAt(shown.points.map(pixel), at) : -1), describe);
showTips($("#map canvas"), rowOnMap, describe);

/** Centers glide to their new spots in `glide` milliseconds. */
export function drawStage({ setup, scene, run }, glide = 0) {
  const { method, side, data } = run.asked;
  const { added } = data === state.data ? state : run.asked;
  const step = Math.min(state.step, run.frames.length - 1);
  const frame = run.frames[step];
  const missed = state.shapes && missedGroups();
  const picture = missed ? { labels: missed.labels, colors: setup.colors } : {
    labels: frame.labels,
    colors: method === "som" ? gridColors(side, setup.colors) : setup.colors,
    side: method === "som" ? side : 0,
    regions: state.regions ? frame.regions : null,
    rivals: frame.rivals,
    switched: switchedRows(frame, run.frames[step - 1]),
  };
  const spots = missed ? [] : frame.spots.map((spot, at) => (at === grip.center ? grip.spot : spot));
  const past = method === "kmeans" ? run.frames.slice(0, step).filter((each, at) => at % 2 === 0 && at < step - 1) : [];

  shown = { ...picture, points: scene.points, names: data === "file" ? setup.file.rows : null };
  glideTo(spots, glide, (now) => {
    const trails = past.length ? now.map((spot, at) => [...past.map((each) => each.spots[at]), spot]) : [];
    drawPlot({ ...picture, scene, zoom: state.zoom, added, trails, spots: now });
    placeHandles(method === "kmeans" ? now : []);
  });
  if (data === "file" && setup.file.map) drawMap(setup.file.map, scene.points.length, picture.labels, picture.colors);
  drawCosts(run.frames, step);
  narrate(run, step, missed);
}

/** The few points that have just changed cluster. */
function switchedRows({ changed, labels }, before) {
  if (!(changed <= MOST_RINGED) || !before.labels) return [];
  return [...labels.keys()].filter((row) => labels[row] !== before.labels[row]);
}

function glideTo(spots, duration, paint) {
  cancelAnimationFrame(animation);
  const [from, began] = [drawnSpots, performance.now()];
  const isStill = !duration || isCalm() || from.length !== spots.length || String(from) === String(spots);
  const tick = () => {
    const left = isStill ? 0 : Math.max(0, 1 - (performance.now() - began + 16) / duration) ** 2;
    drawnSpots = left ? spots.map((spot, at) => spot.map((to, axis) => to + (from[at][axis] - to) * left)) : spots;
    paint(drawnSpots);
    if (left) animation = requestAnimationFrame(tick);
  };
  tick();
}

function narrate(run, step, missed) {
  const { cost, settled } = run.frames[step];
  const told = tell(run, step);
  if (missed) {
    const found = new Set(missed.labels.filter((label) => label < 255)).size;
    const used = run.frames[step].spots.length;
    told.now = `The tests found these ${counted(found, "group")} by following their shapes.`;
    if (used !== found) told.now += ` This run has ${counted(used, "cluster")}, and more clusters lower the inertia, so only k = ${found} compares fairly.`;
    told.next = missed.cost && cost ? `Their inertia is ${figure(missed.cost)}, against ${figure(cost)} for this run.` : "";
  }
  const story = $("#story");
  if (story.textContent !== `${told.now} ${told.next}`) story.replaceChildren(`${told.now} `, element("b", {}, told.next));
  story.classList.toggle("settled", Boolean(settled) && !missed);
  $("#count-name").textContent = told.countName;
  $("#count").textContent = figure(told.count);
  $("#cost").textContent = $("#near-cost b").textContent = cost === null ? "–" : figure(cost);
  const last = run.frames.length - 1;
  Object.assign($("#next"), { textContent: told.action, ariaDisabled: step === last && run.ending !== "brief" });
  $("#back").ariaDisabled = step === 0;
  Object.assign($("#scrub"), { max: last, value: step, ariaValueText: `Step ${step} of ${last}` });
}
