// Everything that decides the view. It lives in the URL, so a link brings the view back.

export const DEFAULTS = {
  data: "blobs", points: 300, added: [], x: -1, y: -1,
  method: "kmeans", k: 3, init: "random", seed: 51, centers: [], side: 8, assisted: false,
  step: 0, regions: true, zoom: false, shapes: false, race: false, experiment: "",
};
const PAGE_ONLY = ["step", "regions", "zoom", "shapes", "race", "experiment"];

export const state = { ...DEFAULTS };

export const pick = (...names) => Object.fromEntries(names.map((name) => [name, state[name]]));
export const forEngine = () => pick(...Object.keys(DEFAULTS).filter((name) => !PAGE_ONLY.includes(name)));

const written = (value) => (Array.isArray(value) ? value.map((point) => point.join("_")).join("*") : String(value));

/** Read a setting as its default's type. The engine says if it is out of range. */
export function parsed(name, text) {
  const usual = DEFAULTS[name];
  if (Array.isArray(usual)) return text ? text.split("*").map((point) => point.split("_").map(Number)) : [];
  if (typeof usual === "boolean") return text === "true";
  if (typeof usual === "number") return Number.isInteger(Number(text)) ? Number(text) : NaN;
  return text;
}

export function fromUrl() {
  const given = [...new URLSearchParams(location.hash.slice(1))].filter(([name]) => Object.hasOwn(DEFAULTS, name));
  return Object.fromEntries(given.map(([name, text]) => [name, parsed(name, text)]));
}

export function writeUrl() {
  const changed = Object.keys(DEFAULTS).filter((name) => name === "data" || written(state[name]) !== written(DEFAULTS[name]));
  history.replaceState(null, "", `#${new URLSearchParams(changed.map((name) => [name, written(state[name])]))}`);
}

const URL_GAP = 320; // Milliseconds. Browsers ration changes of the URL.
let timer;
let writtenAt = -Infinity;

export function writeUrlSoon() {
  clearTimeout(timer);
  timer = setTimeout(() => {
    writtenAt = performance.now();
    writeUrl();
  }, Math.max(writtenAt + URL_GAP - performance.now(), 50));
}
