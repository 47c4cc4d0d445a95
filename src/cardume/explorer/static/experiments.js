// The guided experiments. Each sets the page up with one click, and names the ideas that explain it.

import { $, $$, element } from "./dom.js";

const SECTIONS = {
  "Try this": [
    { id: "steps", title: "Two steps, by turns", idea: "labels inertia", setup: {},
      text: "Press Assign points, then Move centers, and go on. The dashed trails show each center finding the middle of a blob." },
    { id: "downhill", title: "Always downhill", idea: "settling", setup: { seed: 72, step: 1 },
      text: "Press Play and follow the inertia chart, which gains a dot for each half-step. Can you catch it rising?" },
    { id: "starts", title: "An unlucky start", idea: "minima", setup: { seed: 2 }, plays: true,
      text: "Here two centers get stuck in one blob, and the third straddles the other two. Press New starting centers and play a few more, then try k-means++ starts. Or drag a center to the rescue." },
    { id: "k", title: "Too many, too few", idea: "choosing", setup: { k: 4, init: "plusplus" }, plays: true,
      text: "With k = 4, a blob is split to make up the number. Set k to 2, and two blobs are merged. The elbow bends at 3." },
    { id: "stripes", title: "Stripes", idea: "shape", setup: { data: "stretched", k: 2, seed: 1 }, plays: true,
      text: "You see a top and a bottom stripe, yet k-means ends with left and right. Tick “Show the missed groups” to compare their inertia." },
    { id: "nothing", title: "Nothing to find", idea: "choosing", setup: { data: "no_groups", k: 4, seed: 0 }, plays: true,
      text: "The points are spread evenly, and k-means draws four tidy regions all the same. The elbow even has a slight kink at 4, because a square divides neatly into quarters. So an elbow alone can mislead: the verdict is none." },
    { id: "uneven", title: "One wide, two tight", idea: "shape", setup: { data: "uneven", seed: 1 }, plays: true,
      text: "Three groups and three centers, but two centers go to the wide group, and the tight pair has to share." },
  ],
  "Go further": [
    { id: "race", title: "Race the genetic search", idea: "minima", setup: { data: "no_groups", k: 12, seed: 0, race: true },
      text: "With twelve centers, nearly every start ends in a different local minimum. Click a dot to watch that start." },
    { id: "breeding", title: "Breed centers", idea: "breeding", setup: { method: "genetic", data: "no_groups", points: 2000, k: 20, seed: 0 },
      text: "Press Breed. Every member is already at a local minimum, yet their children do better, and the rings gather as the population comes to agree." },
    { id: "genes", title: "Breed labels", idea: "genes", setup: { method: "paper" }, plays: true,
      text: "Watch confetti sort itself into blobs through mixing, mutation and selection, with no step toward a nearest center. Then tick “With a k-means step” and count the generations." },
    { id: "som", title: "Unfold a grid", idea: "grid", setup: { method: "som", data: "no_groups", points: 2000, side: 10 }, plays: true,
      text: "The tangled grid pulls itself together, then spreads over the data. Try it on the blobs too." },
  ],
};
const ALL = Object.values(SECTIONS).flat();

function explanation(id) {
  const [title, body] = $(`#${id}`).children;
  return element("p", { className: "why" }, element("b", {}, `${title.textContent}. `), body.textContent);
}

export function listExperiments(onPick) {
  const item = (experiment) => {
    const button = element("button", { value: experiment.id, onclick: () => onPick(experiment) }, experiment.title);
    return element("li", {}, button, element("p", {}, experiment.text), ...experiment.idea.split(" ").map(explanation));
  };
  for (const [title, experiments] of Object.entries(SECTIONS)) {
    $("#experiments").append(element("h2", {}, title), element("ol", {}, ...experiments.map(item)));
  }
}

export function markExperiment(id) {
  for (const button of $$("#experiments button")) button.ariaCurrent = button.value === id ? "true" : null;
  const text = ALL.find((each) => each.id === id)?.text;
  Object.assign($("#prompt"), { hidden: !text, textContent: text ?? "" });
  Object.assign($("#race-prompt"), { hidden: id !== "race", textContent: text ?? "" });
}
