// Numbers for people to read, and scales for charts.

const formats = new Map();

/** Making a format takes far longer than using it. */
function formatted(value, maximumSignificantDigits, notation = "standard") {
  const key = notation + maximumSignificantDigits;
  if (!formats.has(key)) formats.set(key, new Intl.NumberFormat("en", { maximumSignificantDigits, notation }));
  return formats.get(key).format(value + 0);
}

export function figure(value, digits = 5) {
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return formatted(value, Math.min(digits, 4), "scientific");
  return size >= 10 ** digits ? formatted(Math.round(value), 10) : formatted(value, digits);
}

export const counted = (count, noun) => `${figure(count)} ${noun}${count === 1 ? "" : "s"}`;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** A straight map from one interval onto another. */
export function scale([low, high], [from, to]) {
  const slope = (to - from) / (high - low || 1);
  const map = (value) => from + (value - low) * slope;
  return Object.assign(map, { invert: (pixel) => low + (pixel - from) / slope });
}

/** About `count` round values within an interval, each with its label. */
export function ticks(low, high, count) {
  const rough = (high - low) / count;
  if (!(rough > Math.abs(high) * 1e-12)) return [];
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.75);
  const first = Math.ceil(low / gap);
  const notation = gap >= 1e14 || gap < 1e-6 ? "scientific" : gap >= 5000 ? "compact" : "standard";
  return Array.from({ length: Math.floor(high / gap) - first + 1 }, (_, at) => {
    const value = (first + at) * gap;
    return [value, formatted(value, 13, notation)];
  });
}
