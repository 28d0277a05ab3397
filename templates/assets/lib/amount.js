/** Reads a number as people type it, and says what is wrong with a bad one. No DOM. */

/** @typedef {{min?: number, max?: number, whole?: boolean}} Limits */

/**
 * Reads 30000, 30,000, 30 000, 30k, 1.5, 1,5 and 3e4. A comma before exactly
 * three digits groups thousands, as the site prints them. Else NaN.
 * @param {string} text
 */
export function parse(text) {
  let plain = text.normalize("NFKC").trim().toLowerCase().replace("−", "-");
  const thousands = plain.endsWith("k");
  if (thousands) plain = plain.slice(0, -1).trim();
  if (/^[+-]?[1-9]\d{0,2}([, _']\d{3})+(\.\d*)?$/.test(plain)) plain = plain.replace(/[, _']/g, "");
  else plain = plain.replace(",", ".");
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/.test(plain)) return Number.NaN;
  const value = thousands ? Number((Number(plain) * 1000).toPrecision(15)) : Number(plain);
  return Number.isFinite(value) ? value : Number.NaN;
}

/** @param {Limits} limits */
function wanted({ min, max, whole }) {
  const show = (/** @type {number} */ value) => value.toLocaleString("en-US", { maximumFractionDigits: 9 });
  const kind = whole ? "a whole number" : "a number";
  if (min !== undefined && max !== undefined) return `Enter ${kind} from ${show(min)} to ${show(max)}.`;
  if (min !== undefined) return `Enter ${kind} of at least ${show(min)}.`;
  return max === undefined ? `Enter ${kind}.` : `Enter ${kind} of at most ${show(max)}.`;
}

/**
 * A message for the reader, or "" if text is a number within the limits.
 * @param {string} text
 * @param {Limits} limits
 */
export function fault(text, limits) {
  // Much of the world writes thirty thousand as 30.000.
  if (limits.whole && /^\s*[1-9]\d{0,2}\.\d{3}\s*$/.test(text)) return "Enter a whole number, without a point.";
  const value = parse(text);
  const inside = value >= (limits.min ?? -Infinity) && value <= (limits.max ?? Infinity);
  return inside && (!limits.whole || Number.isInteger(value)) ? "" : wanted(limits);
}
