/** Words a run file's values as its page shows them, from the file's bytes. No DOM. */
import { metrics } from "go:fields";
import * as Numfmt from "../lib/numfmt.js";
import * as Toml from "./toml.js";

const NAMES = ["model.name", "model.quantization", "hardware.device", "runtime.name", "runtime.version"];
const COUNTS = ["prompt_tokens", "output_tokens", "context_depth", "concurrency"];
/** @type {Record<string, string>} */
export const METRICS = Object.fromEntries(metrics.map((m) => [m.key, `${m.label}, ${m.unit}`]));

/** Drops what the build drops or replaces: spaces, and characters that don't print. @param {unknown} value */
const bare = (value) => String(value ?? "").replace(/[\s\p{Cc}\p{Cf}\ufffd]/gu, "");

/** A quoted number is a number, and a placeholder is NaN. @param {unknown} value */
const number = (value) => (bare(value) === "" ? Number.NaN : Number(bare(value)));

/** @param {unknown} value */
function statistic(value) {
  const text = bare(value).toLowerCase();
  if (!text.startsWith("p")) return text;
  return Number(text.slice(1)) === 50 ? "median" : `p${Number(text.slice(1))}`;
}

/** @param {Record<string, unknown>} result */
function wordResult(result) {
  /** @type {Record<string, string>} */
  const texts = { statistic: statistic(result.statistic) };
  for (const key of COUNTS) texts[key] = Numfmt.count(number(result[key]) || 0);
  for (const key of Object.keys(METRICS)) {
    const spread = key.replace(/_(tps|ms)$/, "_stddev");
    if (number(result[key]) > 0) texts[key] = Numfmt.text(number(result[key]));
    if (number(result[spread]) >= 0) texts[spread] = String(Numfmt.round(number(result[spread]), 2));
  }
  return texts;
}

/**
 * Throws a SyntaxError if the bytes are not TOML.
 * @param {Uint8Array} bytes
 */
export function read(bytes) {
  const file = Toml.parse(new TextDecoder().decode(bytes));
  /** @type {Record<string, string>} */
  const names = {};
  for (const field of NAMES) {
    const [table, key] = field.split(".");
    names[field] = String(file[table]?.[key] ?? "");
  }
  return {
    signer: bare(file.signer).toLowerCase(),
    evidenceDigest: bare(file.evidence?.sha256).toLowerCase(),
    names,
    results: Array.isArray(file.result) ? file.result.map(wordResult) : [],
  };
}

/**
 * Words each difference between a run and what a page shows of it. A figure
 * that the page leaves out or adds is a difference too.
 * @param {ReturnType<typeof read>} run
 * @param {[field: string, text: string][]} shown
 */
export function differences(run, shown) {
  const signed = new Map(Object.entries(run.names));
  for (const [index, result] of run.results.entries()) {
    for (const [key, text] of Object.entries(result)) signed.set(`result[${index + 1}].${key}`, text);
  }
  /** @param {string} field @param {string} text */
  const plain = (field, text) => {
    if (field.endsWith("_stddev")) return String(Number(text));
    return field.startsWith("result") ? bare(text).replaceAll(",", "") : bare(text);
  };
  const found = [];
  for (const [field, text] of shown) {
    const expected = signed.get(field);
    if (expected === undefined) found.push(`${field}: the page shows ${text}, which was not signed`);
    else if (plain(field, text) !== plain(field, expected)) {
      found.push(`${field}: the page shows ${text}, but ${expected} was signed`);
    }
  }
  const present = new Set(shown.map(([field]) => field));
  for (const [field, text] of signed) {
    const optional =
      field === "runtime.version" || field.endsWith("_stddev") || (field.endsWith("_depth") && text === "0");
    if (!optional && !present.has(field)) found.push(`${field}: ${text} was signed, but the page does not show it`);
  }
  return found;
}
