// Numbers for people to read, and scales for charts.

export function figure(value, digits = 5) {
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) return value.toExponential(Math.min(digits - 1, 3));
  if (size >= 10 ** digits) return Math.round(value).toLocaleString("en");
  return (value + 0).toLocaleString("en", { maximumSignificantDigits: digits });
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
  const style = { maximumSignificantDigits: 10, notation: gap >= 5000 ? "compact" : "standard" };
  const format = new Intl.NumberFormat("en", gap >= 1e14 || gap < 1e-6 ? { notation: "scientific" } : style);
  return Array.from({ length: Math.floor(high / gap) - first + 1 }, (_, at) => {
    const value = (first + at) * gap + 0;
    return [value, format.format(value)];
  });
}
