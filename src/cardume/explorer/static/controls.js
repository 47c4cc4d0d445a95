// Keep the settings on the page and the state in step.

import { $, $$, element } from "./dom.js";
import { markExperiment } from "./experiments.js";
import { setAdding } from "./gestures.js";
import { counted } from "./numbers.js";
import { parsed, state, writeUrl } from "./state.js";

const RESEED = { kmeans: "New starting centers", som: "New tangle", genetic: "New population", paper: "New population" };
const field = (name) => $(`[name=${name}]`);

export function offerFile({ name, columns, remarks }) {
  field("data").prepend(new Option(name, "file"));
  ["x", "y"].forEach((axis, at) => {
    field(axis).append(new Option(`Component ${at + 1}`, -1), ...columns.map((column, index) => new Option(column, index)));
  });
  $("#remarks ul").append(...remarks.map((text) => element("li", {}, text)));
  document.title = `${name} · ${document.title}`;
}

export function listenToControls(onSetting) {
  for (const input of $$("[name]:is(input, select)")) {
    input.oninput = () => onSetting(input.name, input.type === "checkbox" ? input.checked : parsed(input.name, input.value));
  }
  $("#share").onclick = async ({ target }) => {
    writeUrl();
    target.textContent = await navigator.clipboard.writeText(location.href).then(() => "Copied", () => "Copy the address bar");
    setTimeout(() => (target.textContent = "Copy link"), 2000);
  };
}

export function showControls({ setup: { file }, scene }) {
  const isOwn = state.data === "file" && Boolean(file);
  field("k").max = isOwn ? file.mostK : 20;
  for (const input of $$("[name]:is(input, select)")) {
    const value = state[input.name];
    if (input.type === "radio") input.checked = input.value === value;
    else input[input.type === "checkbox" ? "checked" : "value"] = value;
  }
  const hasRegions = scene?.hasRegions && ["kmeans", "genetic"].includes(state.method);
  const isWide = isOwn && file.columns.length > 2;
  const facts = [state.method, !isOwn && "sample", isWide && "wide", isWide && state.method === "som" && "folded", hasRegions && "regions", isOwn && scene?.core && "outliers"];
  for (const part of $$("[data-for]")) part.hidden = !part.dataset.for.split(" ").some((word) => facts.includes(word));

  if (isOwn) setAdding(false);
  $("#k").textContent = state.k;
  $("#side").textContent = `${state.side} × ${state.side}`;
  $("#reseed").textContent = RESEED[state.method] ?? RESEED.kmeans;
  Object.assign($("#clear"), { hidden: !state.added.length, textContent: `Remove ${counted(state.added.length, "added point")}` });
  const hint = $("#adding").checked ? "Click or draw on the plot." : state.method === "kmeans" ? "Drag a center to move it." : "";
  $("#hint").replaceChildren(hint, element("span", {}, " ← → step, Space plays."));
  $("#notes").textContent = scene?.notes.join(" ") ?? "";
  $("#remarks").hidden = !(isOwn && file.remarks.length);
  $("#map").hidden = !(isOwn && file.map);
  markExperiment(state.experiment);
}
