// Turn what the visitor does into changes of state, and fetch the run that each state calls for.

import { listenToControls, offerFile, showControls } from "./controls.js";
import { $, reveal } from "./dom.js";
import { ask, askRun, coalesced } from "./engine.js";
import { listExperiments } from "./experiments.js";
import { grip, listenForGestures, setAdding } from "./gestures.js";
import { clamp } from "./numbers.js";
import { extents } from "./plot.js";
import { markStale, refreshReviews, startReviews } from "./reviews.js";
import { drawStage } from "./stage.js";
import { DEFAULTS, forEngine, fromUrl, pick, state, writeUrlSoon } from "./state.js";

const PACE = { kmeans: 600, genetic: 900, paper: 90, som: 200 }; // Milliseconds a step, at first.
const PAST_THE_END = 9999;

const view = { setup: null, scene: null, run: null };
let version = 0; // Rises with each change, so that a late answer can be told.
let edit = null; // A drag or new points that the engine has yet to hear of.
let linkVersion = null; // The version that a link set up, so that the link can be blamed.
let isLoading = true;
let player = null;
let completion;

function draw(glide) {
  if (view.run) drawStage(view, glide);
}

function complain(error) {
  $("#problem").hidden = !error;
  $("#problem span").textContent = error?.message ?? "";
  if (error) pause();
}

function setLoading(now) {
  isLoading = now;
  $("main").ariaBusy = now;
  if (!now) $("#waiting").className = "";
}

// Fetching. The first steps come by themselves, so that a long run cannot delay them.

async function askScene(key) {
  const scene = await ask("scene", JSON.parse(key));
  return { ...scene, ...extents(scene.points), key };
}

const load = coalesced(async () => {
  const [mine, edited] = [version, edit];
  edit = null;
  try {
    const key = JSON.stringify(pick("data", "points", "x", "y"));
    const brief = state.method === "kmeans" && (Boolean(edited) || state.step < 2);
    const [scene, run] = await Promise.all([
      key === view.scene?.key ? view.scene : askScene(key),
      askRun({ ...forEngine(), ...(edited && { ...edited, pin: state.step }), brief }),
    ]);
    if (mine !== version) return;
    if (edited) Object.assign(state, { centers: run.start, added: [...state.added, ...edited.add], step: 1 });
    if (!edit) grip.center = null;
    Object.assign(view, { scene, run: { ...run, asked: forEngine() } });
    if (!brief) state.step = Math.min(state.step, run.frames.length - 1);
    complain(null);
    show({});
    if (run.ending === "brief") completion = setTimeout(complete, edited ? 150 : 0);
  } catch (error) {
    grip.center = null;
    if (mine === version && mine === linkVersion && error.isRefusal && !edited) dropLink();
    else if (mine === version) complain(error);
  }
  if (mine === version && !edit) setLoading(false);
});

async function complete() {
  const begun = view.run;
  if (begun.ending !== "brief" || isLoading) return;
  const run = await askRun(begun.asked).catch(complain);
  if (!run || view.run !== begun) return;
  view.run = run;
  if (!isLoading) state.step = Math.min(state.step, run.frames.length - 1);
  draw(200);
}

function reload() {
  clearTimeout(completion);
  setLoading(true);
  load();
}

/** Change what needs no new run. */
function show(changes) {
  Object.assign(state, changes);
  showControls(view);
  draw();
  refreshReviews();
  writeUrlSoon();
}

/** Change the problem, and start its run from the top. */
function change(changes) {
  pause();
  Object.assign(state, { step: 0, centers: [], shapes: false }, changes);
  state.step = Math.max(state.step || 0, 0);
  if (state.data === "file" && view.setup.file) state.k = Math.min(state.k, view.setup.file.mostK);
  [edit, grip.center] = [null, null];
  version++;
  $("#waiting").className = "due";
  $("#bad-link").hidden = true;
  showControls(view);
  markStale();
  writeUrlSoon();
  reload();
}

/** Let k-means carry on from the centers in view, with one moved or with more points. */
function amend({ add = [], ...drag }) {
  pause();
  state.shapes = false;
  edit = { ...edit, ...drag, add: [...(edit?.add ?? []), ...add] };
  reload();
}

// Playing.

const isAtEnd = () => view.run.ending !== "brief" && state.step >= view.run.frames.length - 1;

function goTo(step, glide = 380) {
  if (isLoading || !view.run) return;
  state.step = clamp(step, 0, view.run.ending === "brief" ? Infinity : view.run.frames.length - 1);
  if (state.shapes) show({ shapes: false });
  draw(glide);
  writeUrlSoon();
}

function stepBy(count) {
  pause();
  goTo(state.step + count);
}

function pause() {
  clearTimeout(player);
  player = null;
  $("#play").textContent = "Play";
}

function play() {
  if (!isLoading && view.run && isAtEnd()) goTo(0, 0);
  // The late steps of k-means are small, so they may go by faster.
  const pace = () => PACE[state.method] * (state.method === "kmeans" ? Math.max(0.93 ** state.step, 0.1) : 1);
  const tick = () => {
    const waits = isLoading || !view.run;
    if (!waits) goTo(state.step + 1, pace() * 0.9);
    if (!waits && isAtEnd()) pause();
    else player = setTimeout(tick, pace());
  };
  player = setTimeout(tick, isLoading ? 700 : 150);
  $("#play").textContent = "Pause";
}

const togglePlay = () => (player ? pause() : play());

// Wiring.

function onSetting(name, value) {
  if (name === "shapes" && value) stepBy(PAST_THE_END); // They are compared with the finished run.
  if (["regions", "zoom", "shapes"].includes(name)) return show({ [name]: value });
  if (name === "x" || name === "y") {
    // Components come as a pair, and so do columns.
    const other = name === "x" ? "y" : "x";
    const partner = value < 0 ? -1 : state[other] < 0 || state[other] === value ? Number(value === 0) : state[other];
    return change({ ...pick("step", "centers", "shapes"), [name]: value, [other]: partner });
  }
  if (name === "data") return change({ data: value, added: [], x: -1, y: -1, zoom: false, experiment: "" });
  change({ [name]: value, ...(name === "method" && { experiment: "" }) });
}

function onAdd(point) {
  if (state.added.length + (edit?.add.length ?? 0) >= view.setup.mostAdded) {
    complain(new Error(`There is room for ${view.setup.mostAdded} added points.`));
  } else if (state.method === "kmeans") amend({ add: [point] });
  else change({ added: [...state.added, point] });
  if (state.method !== "kmeans") draw();
}

function onDrag(center, spot) {
  // The handle may belong to a run that is about to be replaced.
  if (state.method === "kmeans" && center < state.k) amend({ center, to: [spot] });
}

function onKey(event) {
  const { key, target } = event;
  if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
  if (target.matches("select, [type=range], [type=radio]") && key !== " ") return;
  if (key === " " && target.matches("button, select, summary, [type=checkbox]")) return;
  const action = { ArrowRight: () => stepBy(1), ArrowLeft: () => stepBy(-1), " ": togglePlay }[key];
  if (!action) return;
  event.preventDefault();
  action();
}

/** A clicked button would keep the focus and take the next Space. A key press has no detail. */
function releaseButton({ detail }) {
  if (detail && document.activeElement.matches("button")) document.activeElement.blur();
}

function watch(init, seed) {
  change({ method: "kmeans", init, seed });
  reveal($("#stage"));
  play();
}

function open(given) {
  const usual = view.setup.file ? { data: "file" } : { experiment: "steps" };
  change({ ...DEFAULTS, ...(Object.keys(given).length ? given : usual) });
}

function openLink() {
  const given = fromUrl();
  open(given);
  if (Object.keys(given).length) linkVersion = version;
}

function dropLink() {
  const fault = state.data === "file" && !view.setup.file
    ? "This link is for a table, but the explorer was started without one."
    : "This link has a mistake in it, or was made for other data.";
  open({});
  Object.assign($("#bad-link"), { hidden: false, textContent: `${fault} Here is the starting view instead.` });
}

async function start() {
  view.setup = await ask("setup");
  if (view.setup.file) offerFile(view.setup.file);
  listenToControls(onSetting);
  listenForGestures({ onAdd, onMode: () => showControls(view), onDrag });
  startReviews({ colors: view.setup.colors, change, show, draw, watch, complain });
  listExperiments(({ id, setup, plays }) => {
    setAdding(false);
    change({ ...DEFAULTS, ...setup, experiment: id });
    reveal($(setup.race ? "#race" : "#stage"));
    $(plays ? "#play" : "#next").focus({ preventScroll: true });
    if (plays) play();
  });
  $("#next").onclick = () => stepBy(1);
  $("#back").onclick = () => stepBy(-1);
  $("#play").onclick = togglePlay;
  $("#scrub").oninput = ({ target }) => {
    pause();
    goTo(target.valueAsNumber, 0);
  };
  $("#reseed").onclick = () => change({ seed: state.seed + 1 });
  $("#clear").onclick = () => change({ added: [] });
  $("#reset").onclick = () => open({});
  addEventListener("keydown", onKey);
  addEventListener("click", releaseButton);
  addEventListener("hashchange", openLink);
  const observer = new ResizeObserver(() => draw());
  for (const part of [$("#plot"), $("#costs").parentNode]) observer.observe(part);
  openLink();
}

start().catch((error) => {
  complain(error);
  setLoading(false);
});
