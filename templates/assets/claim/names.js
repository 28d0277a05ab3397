/** Finds the catalog's models, devices and quantizations in what people write: whole names only. No DOM. */
import * as CatalogNames from "../estimate/names.js";

/** After a device's name, one of these makes it another device. */
const VARIANT = /^[ -](ti|super|laptop|mobile|max-q|pro|max|ultra|xtx?|gre|nvl|d|\d+ ?gb(?! (of )?(ram|ddr)))\b/i;
/** A bare number, such as 3090, is a device only after one of these. */
const INTRODUCED = /(^|[,;:(\n×\0]|\b(an?|my|the|on|with|and|or|vs\.?|single|dual|two|three|quad|four|eight)) ?$/i;
const LONGEST = 8;

/** @typedef {{ start: number, end: number }} Span */

export const names = CatalogNames.from(PredictorData);

/**
 * Each stretch of words that is a name, taking the longest at each place.
 * @template T
 * @param {string} text
 * @param {(name: string) => T | undefined} find
 */
function scan(text, find) {
  const words = [...text.matchAll(/[\p{L}\p{N}]+/gu)].map((m) => ({ start: m.index, end: m.index + m[0].length }));
  /** @type {(Span & { entry: T })[]} */
  const found = [];
  for (const [i, { start }] of words.entries()) {
    if (start < (found.at(-1)?.end ?? 0)) continue;
    for (const { end } of words.slice(i, i + LONGEST).reverse()) {
      const name = text.slice(start, end);
      const entry = /[,;/\\\n\0]/.test(name) ? undefined : find(name);
      if (!entry) continue;
      found.push({ start, end, entry });
      break;
    }
  }
  return found;
}

/**
 * Each mention under the catalog's name, or as written where the catalog lacks it.
 * @param {string} text
 * @param {(Span & { name: string })[]} known
 * @param {RegExp} shape What such names look like.
 */
function mentions(text, known, shape) {
  const shaped = [...text.matchAll(shape)].map((m) => ({ start: m.index, end: m.index + m[0].length, name: m[0] }));
  const overlap = (/** @type {Span} */ a, /** @type {Span} */ b) => a.start < b.end && b.start < a.end;
  return [...known, ...shaped.filter((s) => !known.some((k) => overlap(k, s)))];
}

/** @param {string} text */
export function modelsIn(text) {
  const known = scan(text, names.wholeModel)
    // "Qwen3-8B" is not the model in "DeepSeek-R1-0528-Qwen3-8B", nor "Phi-4" in "Phi-4-mini".
    .filter(
      ({ start, end }) =>
        !/[\p{L}\p{N}]-$/u.test(text.slice(0, start)) &&
        !/^([- ](mini|multimodal|vision)|[-.]\d+(\.\d+)?b)\b/i.test(text.slice(end)),
    )
    .map((m) => ({ ...m, name: m.entry.name }));
  return mentions(
    text,
    known,
    /\b[a-z][\w.]*[-:](?:[\w.]+[-:]){0,7}\d+(?:\.\d+)?b(?:-a\d+b)?\b|\b(?:llama|qwen|gemma|mistral|mixtral|phi|deepseek|granite)[\w.]*(?: [\d.]+)? (?:\d+x)?\d+(?:\.\d+)?b\b/gi,
  );
}

/** @param {string} text */
export function devicesIn(text) {
  const known = scan(text, (name) => names.wholeDevice(name) ?? names.wholeDevice(name.replace(/(?<=\d)s$/, "")))
    .filter(({ start, end }) => /\D/.test(text.slice(start, end)) || INTRODUCED.test(text.slice(0, start)))
    .map((m) => {
      const variant = VARIANT.exec(text.slice(m.end))?.[0] ?? "";
      const end = m.end + variant.length;
      const asWritten = variant || names.deviceWithMemory(text.slice(m.start, end)).memoryGB > 0;
      return { start: m.start, end, name: asWritten ? text.slice(m.start, end) : m.entry.short_name };
    });
  return mentions(
    text,
    known,
    /\b(?:M[1-9](?: (?:Pro|Max|Ultra))?|(?:RTX|GTX|RX) ?\d{3,4}(?: (?:Ti|Super|XTX?|Laptop|Mobile))*|[AH][12]00)\b(?![.]\d)/gi,
  );
}

/** @param {string} text */
export function quantizationsIn(text) {
  const known = scan(text, (name) => (/\d|awq/i.test(name) ? names.quantization(name) : undefined)).map((m) => ({
    ...m,
    name: m.entry.id,
  }));
  return mentions(text, known, /\b(?:\d{1,2}[ -]?bits?|int4|q[2-8](?:_k)?)\b/gi).filter(
    ({ start, end }) => !/\b(kv|cache)\W*$/i.test(text.slice(0, start)) && !/^[ -](kv|cache)\b/i.test(text.slice(end)),
  );
}
