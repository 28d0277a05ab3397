/** Reads a number as people type it, and says what is wrong with a bad one. No DOM. */
import * as Numfmt from "./numfmt.js";

/** @typedef {{min?: number, max?: number, whole?: boolean, label?: string}} Limits */

/** Units that cannot change what a number means, whatever the field. */
const HARMLESS =
  /^(us\$|\$|usd)|(\$|usd|dollars?|users?|people|(tok(en)?s?|tk|t) ?(\/|per) ?s(ec(ond)?)?|tps|tok(en)?s?)$/g;

/** Units that fit only a field whose label names them: "2 s" is not 2 in a field of milliseconds. */
const LABELLED = [
  ["gb/s", /\bgb\/s/],
  ["gi?b", /\bgi?b\b(?!\/)/],
  ["ms", /\b(ms|milliseconds)\b/],
  ["s|secs?|seconds?", /[(,] ?s\b|\bseconds\b/],
  ["w|watts?", /\b(w|watts)\b/],
  ["h|hours?", /\bhours\b/],
  ["years?", /\byears\b/],
  ["%", /%|percent/],
].map(([unit, label]) => ({ unit: new RegExp(`(?<=[\\dk]) ?(${unit})$`), label: new RegExp(label) }));

const POINT_BEFORE_THREE = /^[1-9]\d{0,2}\.\d{3}$/;

/** @param {string} text */
function split(text) {
  const plain = text.normalize("NFKC").trim().toLowerCase().replace("−", "-").replace(HARMLESS, "").trim();
  const labelled = LABELLED.find(({ unit }) => unit.test(plain));
  return { digits: labelled ? plain.replace(labelled.unit, "") : plain, label: labelled?.label };
}

/**
 * Reads 30000, 30,000, 30 000, 30k, 1.5, 1,5, 3e4, $4,000 and 12 tok/s. A comma
 * before exactly three digits groups thousands, as the site prints them. Else NaN.
 * @param {string} text
 */
export function parse(text) {
  let plain = split(text).digits;
  const thousands = plain.endsWith("k");
  if (thousands) plain = plain.slice(0, -1).trim();
  if (/^[+-]?[1-9]\d{0,2}([, _'’]\d{3})+(\.\d*)?$/.test(plain)) plain = plain.replace(/[, _'’]/g, "");
  else if (/^[1-9]\d{0,2}(([. ]\d{3})+,\d+|(\.\d{3}){2,})$/.test(plain)) plain = plain.replace(/[. ]/g, "");
  plain = plain.replace(",", ".");
  if (!/^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/.test(plain)) return Number.NaN;
  const value = thousands ? Number((Number(plain) * 1000).toPrecision(15)) : Number(plain);
  return Number.isFinite(value) ? value : Number.NaN;
}

/**
 * Spells a number that a program wrote so that fault does not question it: 4.685 becomes 4.6850.
 * @param {string} text
 */
export function unambiguous(text) {
  return POINT_BEFORE_THREE.test(text) && !text.endsWith("0") ? `${text}0` : text;
}

/** @param {Limits} limits */
function wanted({ min, max, whole }) {
  const show = (/** @type {number} */ value) => (Number.isInteger(value) ? Numfmt.count(value) : String(value));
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
  const { digits, label } = split(text);
  const value = parse(text);
  const inside = (/** @type {number} */ n) => n >= (limits.min ?? -Infinity) && n <= (limits.max ?? Infinity);
  if (label && !label.test(limits.label?.toLowerCase() ?? "")) return "Enter the number alone, in this field's unit.";
  // Much of the world writes thirty thousand as 30.000.
  if (POINT_BEFORE_THREE.test(digits)) {
    if (limits.whole) return "Enter a whole number, without a point.";
    const [grouped, decimal] = [digits.replace(".", ""), unambiguous(String(value))];
    if (inside(Number(grouped))) return `Is that ${grouped} or ${decimal}? Enter one of the two.`;
  }
  return inside(value) && (!limits.whole || Number.isInteger(value)) ? "" : wanted(limits);
}
