// What has just happened and what comes next, in words.

import { counted, figure } from "./numbers.js";

export const MOST_RINGED = 25; // Rings around more points would hide them.

const STOPPED = {
  limit: "The explorer stops here, before the run has settled.",
  time: "The explorer's time for one run is up, before it has settled.",
};

function kmeans(frame, step, { init, centers }) {
  const moves = Math.floor(step / 2);
  const assign = { action: "Assign points", next: "Next: each point joins its nearest center." };
  const move = { action: "Move centers", next: "Next: each center moves to the mean of its points." };
  const told = { countName: "Center moves", count: moves };
  if (frame.kind === "start") {
    const where = init === "random" ? "on points picked at random" : "on points that k-means++ picked to lie far apart";
    return { ...told, ...assign, now: `The centers start ${centers.length ? "where you left them" : where}.` };
  }
  if (frame.kind === "move") return { ...told, ...assign, now: "The centers have moved, so some points may be nearer to another." };
  if (frame.settled) {
    return { ...told, now: "No point changed cluster, so the centers have nowhere to go.", next: `Converged after ${counted(moves, "move")}.` };
  }
  const changed = counted(frame.changed, frame.changed <= MOST_RINGED ? "ringed point" : "point");
  const now = step === 1 ? "Every point has joined its nearest center." : `${changed} changed cluster.`;
  return { ...told, ...move, now: frame.empty ? `${now} A center has none, so it will jump to the point that is farthest from its own center.` : now };
}

function som(frame, step) {
  const told = { countName: "Epochs", count: step, action: "Train an epoch" };
  if (frame.settled) return { ...told, now: "Neighbors on the grid now stand for like points.", next: "The grid is trained." };
  const now = [
    "The units start on random points, so the grid is a tangle.",
    "The wide neighborhood pulls the grid into a knot, which costs inertia but brings order.",
  ][step] ?? "Each point has the color of its nearest unit.";
  return { ...told, now, next: `Next: each unit moves to the mean of the points within about ${figure(frame.radius, 2)} grid steps.` };
}

function bred(frame, first) {
  const told = { countName: "Generation", count: frame.generation, action: "Breed" };
  const [best, worst] = [frame.cost, frame.costs.at(-1)].map((cost) => figure(cost));
  const range = best === worst ? `Every member has an inertia of ${best}.` : `The ${frame.costs.length} members range from ${best} to ${worst}.`;
  if (frame.settled) return { ...told, now: `${range} The best has stopped improving.`, next: "The search has settled." };
  return { ...told, now: frame.generation ? range : `${first} ${range}`, next: "Next: parents breed, and the fitter children stay." };
}

const genetic = (frame) => bred(frame, "Rings mark the other members' centers.");
const paper = (frame) => bred(frame, "Every member starts with random labels; this is the best.");

export function tell(run, step) {
  const frame = run.frames[step];
  const told = { kmeans, som, genetic, paper }[run.asked.method](frame, step, run.asked);
  if (frame.settled) return { ...told, action: run.asked.method === "kmeans" ? "Converged" : "Finished" };
  const isCutShort = step === run.frames.length - 1 && STOPPED[run.ending];
  return isCutShort ? { ...told, action: "Stopped", next: STOPPED[run.ending] } : told;
}
