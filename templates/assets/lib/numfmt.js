/** Rounds and words numbers exactly as internal/numfmt does. No DOM. */

/**
 * Keeps that many significant digits; halves round away from zero.
 * @param {number} value
 * @param {number} digits
 */
export function round(value, digits) {
  if (value === 0 || !Number.isFinite(value)) return value;
  const [mantissa, exponent] = Math.abs(value).toExponential(11).split("e");
  const all = mantissa.replace(".", "");
  const kept = Number(all.slice(0, digits)) + (all[digits] >= "5" ? 1 : 0);
  return Math.sign(value) * Number(`${kept}e${Number(exponent) - digits + 1}`);
}

/** @param {string} number */
function group(number) {
  return number.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/**
 * Three significant digits: 4,510 or 83.4 or 8.00.
 * @param {number} value
 */
export function text(value) {
  const rounded = round(value, 3);
  let decimals = 0;
  for (let size = Math.abs(rounded); size !== 0 && size < 99.95 && decimals < 12; size *= 10) decimals++;
  return group(rounded.toFixed(decimals));
}

/**
 * A whole number in full: 32,768.
 * @param {number} value
 */
export function count(value) {
  return group(Math.floor(value + 0.5).toFixed(0));
}

/**
 * Milliseconds in the unit that reads best: 178 ms, 1.20 s, 2.50 min.
 * @param {number} ms
 */
export function duration(ms) {
  const rounded = round(ms, 3);
  if (rounded < 1000) return `${text(ms)} ms`;
  return rounded < 120000 ? `${text(ms / 1000)} s` : `${text(ms / 60000)} min`;
}
