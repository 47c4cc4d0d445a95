// The verdict, the elbow and the race. They are slow, so they are fetched apart from the steps.

import { drawElbow, drawRace, reaches } from "./charts.js";
import { $, element, reveal } from "./dom.js";
import { ask, coalesced, unpack } from "./engine.js";
import { figure } from "./numbers.js";
import { pick, state } from "./state.js";

const LANES = { random: "Random starts", plusplus: "k-means++ starts", genetic: "Genetic search" };
const TERMS = [
  [/gap statistic/i, "The gap statistic compares the inertia with that of evenly spread points."],
  [/Gaussian/i, "A mixture of Gaussians describes the points as a few oval clouds, each densest in its middle."],
  [/resampl/i, "Groups survive resampling if they turn up again in random samples of the points."],
];
const data = () => pick("data", "points", "added");
const kInUse = () => (state.method === "som" ? 0 : state.k);
let page;
let timer;
let markedK;

const reviews = {
  elbow: { card: $("#elbow").closest(".card"), question: () => ({ ...data(), k: state.k > 12 ? 13 : 1 }), show: showElbow },
  race: { card: $("#race"), question: () => state.race && { ...data(), k: state.k }, show: showRace },
  verdict: { card: $("#verdict"), question: data, show: showVerdict },
};
const isStale = (review) => review.key !== JSON.stringify(review.question());

const fetchStale = coalesced(async () => {
  for (const [name, review] of Object.entries(reviews)) {
    if (!isStale(review)) continue;
    const question = review.question();
    review.answer = question && (await ask(name, question));
    $("#waiting").textContent = "Working…"; // Reviews wait for the warm-up, so it is over.
    review.key = JSON.stringify(question);
    review.show(review.answer);
    markStale();
    if (state.shapes) page.draw();
    if (name === "race" && question && state.experiment === "race") reveal(review.card);
  }
});

/** Withdraw what no longer holds. */
export function markStale() {
  for (const review of Object.values(reviews)) review.card.classList.toggle("stale", isStale(review));
  $("#shapes").hidden = isStale(reviews.verdict) || !reviews.verdict.answer.labels;
}

/** Ask again once the visitor pauses. */
export function refreshReviews() {
  markStale();
  if (markedK !== kInUse()) showElbow(reviews.elbow.answer);
  clearTimeout(timer);
  timer = setTimeout(() => fetchStale().catch(page.complain), 200);
}

/** The groups that k-means misses, if the verdict on the data in view found any. */
export function missedGroups() {
  const { answer } = reviews.verdict;
  return !isStale(reviews.verdict) && answer.labels ? { ...answer, labels: unpack(answer.labels) } : null;
}

export function startReviews(given) {
  page = given;
  $("#start-race").onclick = () => page.show({ race: true });
  new ResizeObserver(() => showElbow(reviews.elbow.answer)).observe($("#elbow").parentNode);
  new ResizeObserver(() => showRace(reviews.race.answer)).observe($("#lanes").parentNode);
}

function showElbow(answer) {
  markedK = kInUse();
  if (answer) drawElbow(answer.costs, markedK, (k) => page.change({ k }));
}

function showVerdict({ verdict, warnings, texts }) {
  $("#badges").replaceChildren(...[verdict, ...warnings].map((word) => element("b", { className: word }, word)));
  $("#findings").replaceChildren(...texts.map((text) => element("p", {}, text)));
  const meanings = TERMS.filter(([term]) => term.test(texts.join(" "))).map(([, meaning]) => element("p", {}, meaning));
  if (meanings.length) $("#findings").append(element("details", {}, element("summary", {}, "What these words mean"), ...meanings));
}

function showRace(answer) {
  $("#invitation").hidden = Boolean(answer);
  $("#results").hidden = !answer;
  if (!answer) return;

  const best = Math.min(...Object.values(answer).flatMap(({ costs }) => costs));
  const lanes = Object.entries(LANES).map(([key, name], at) => {
    const { costs, seconds } = answer[key];
    const reached = costs.filter((cost) => reaches(cost, best)).length;
    return { key, name, costs, color: page.colors[at], note: `${reached} of ${costs.length} at the best, ${figure(seconds * 1000, 2)} ms each` };
  });
  drawRace(lanes, best, page.watch);
  const { costs } = answer.random;
  const worst = Math.max(...costs);
  const gap = best && !reaches(worst, best) ? `The worst random start ends ${figure((worst / best - 1) * 100, 3)}% above it.` : "";
  $("#outcome").textContent = `Each dot is one run's final inertia, and further left is better. The best found is ${figure(best)}. ${gap}`;
  $("#worst").onclick = () => page.watch("random", costs.indexOf(worst));
}
