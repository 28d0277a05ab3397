/** Filters and ranks the cheatsheet's rows, as data/sheet.js holds them. No DOM. */
import { searchOf } from "../names/search.js";
import * as Age from "./age.js";

/**
 * Texts are positions in Data.texts, and ages in Data.ages.
 * @typedef {[value: number, run: string, result: number, conditions: number, band: number, marks: number,
 *   spread: string]} PackedCell
 * @typedef {[evidence: number, prefill: PackedCell | 0, decode: PackedCell | 0, aggregate: PackedCell | 0,
 *   wait: PackedCell | 0, age: number]} PackedView
 * @typedef {[key: string, modelId: number, model: number, quantization: number, deviceId: number, device: number,
 *   deviceWords: number, count: number, memoryGB: number, runtime: number, detail: number, standing: number,
 *   charts: number, modelWords: number, ...views: (PackedView | 0)[]]} PackedRow
 * @typedef {{ texts: string[], rows: PackedRow[], ages: PackedAge[] }} Data
 */

/** @typedef {ReturnType<typeof unpack>[number]} Config */
/** @typedef {{ config: Config, view: PackedView, age: Age, counts: boolean, band: string }} Row Only ranked rows have a band. */
/**
 * @typedef {Record<"q" | "workload" | "model" | "hardware" | "memory" | "quantization" | "runtime" | "evidence" |
 *   "age" | "sort", string>} Query
 */

const VIEWS = ["short", "long", "many"];
const COLUMNS = ["prefill", "decode", "aggregate", "wait"];
export const DERIVED = 1;
export const FLAGGED = 2;
export const UNCONFIRMED = 4;
const UNRANKED = "Not ranked: no such figure, or a flagged or unconfirmed one";
export const byName = new Intl.Collator("en", { numeric: true }).compare;

/** @param {Data} data */
export function unpack({ texts, rows }) {
  return rows.map((row) => {
    const [key, modelId, model, quantization, deviceId, device, deviceWords, count, memory, runtime, detail] = row;
    return {
      key,
      modelId: texts[modelId],
      model: texts[model],
      quantization: texts[quantization],
      deviceId: texts[deviceId],
      device: texts[device],
      hardware: count > 1 ? `${count}× ${texts[device]}` : texts[device],
      memory,
      runtime: texts[runtime],
      detail: texts[detail],
      standing: texts[row[11]],
      charts: texts[row[12]],
      views: /** @type {(PackedView | 0)[]} */ (row.slice(14)),
      words: [`${count}x`, texts[deviceWords], texts[row[13]]],
    };
  });
}

/** @type {WeakMap<Config[], (text: string) => Config[]>} */
const searches = new WeakMap();

/**
 * The configurations that hold every word of a text, the best first.
 * @param {Config[]} configs
 * @param {string} text
 */
export function matching(configs, text) {
  const search =
    searches.get(configs) ??
    searchOf(configs, (c) => [
      [c.model, c.quantization, c.device],
      [...c.words, c.detail],
    ]);
  searches.set(configs, search);
  return search(text);
}

/**
 * @param {PackedView} view
 * @param {number} column
 */
export const cellOf = (view, column) => /** @type {PackedCell | 0} */ (view[column + 1]);

const counts = (/** @type {PackedCell | 0} */ cell) => cell !== 0 && !(cell[5] & (FLAGGED | UNCONFIRMED));

/**
 * @param {Age} age
 * @param {string} wanted "undated", the month from which figures count, or empty for any
 */
const isOfAge = ({ date }, wanted) => (wanted === "undated" ? !date : date >= wanted);

/**
 * The rows that a query asks for, in its order.
 * @param {Config[]} configs
 * @param {Data} data
 * @param {Query} query
 */
export function select(configs, { texts, ages: packedAges }, query) {
  const ages = packedAges.map(Age.unpack);
  const matches = query.q ? new Set(matching(configs, query.q)) : undefined;
  const chosen = VIEWS.indexOf(query.workload);
  /** @type {Row[]} */
  const rows = [];
  for (const config of configs) {
    const view = chosen < 0 ? config.views.find(Boolean) : config.views[chosen];
    if (
      view &&
      (!query.model || config.modelId === query.model) &&
      (!query.hardware || config.deviceId === query.hardware) &&
      (!query.memory || (config.memory > 0 && config.memory <= Number(query.memory))) &&
      (!query.quantization || config.quantization === query.quantization) &&
      (!query.runtime || config.runtime === query.runtime) &&
      texts[view[0]].includes(query.evidence) &&
      isOfAge(ages[view[5]], query.age) &&
      (!matches || matches.has(config))
    ) {
      rows.push({
        config,
        view,
        age: ages[view[5]],
        counts: COLUMNS.some((_, i) => counts(cellOf(view, i))),
        band: "",
      });
    }
  }
  rows.sort((a, b) => Number(b.counts) - Number(a.counts) || Age.byAge(a.age, b.age, query.sort === "-age"));
  const sort = query.sort.replace("-", "");
  const direction = sort === query.sort ? 1 : -1;
  if (COLUMNS.includes(sort)) return rank(rows, texts, COLUMNS.indexOf(sort), sort === "wait" ? direction : -direction);
  if (sort !== "model" && sort !== "device") return rows;
  const names = [...new Set(rows.map((row) => row.config[sort]))].sort(byName);
  const places = new Map(names.map((name, place) => [name, place]));
  return rows.sort((a, b) => direction * (Number(places.get(a.config[sort])) - Number(places.get(b.config[sort]))));
}

/**
 * Orders rows by a figure within each band of like workloads, the largest band first.
 * @param {Row[]} rows
 * @param {string[]} texts
 * @param {number} column
 * @param {number} direction 1 for rising values
 */
function rank(rows, texts, column, direction) {
  /** @type {Map<string, { row: Row, value: number }[]>} */
  const bands = new Map();
  /** @type {Row[]} */
  const unranked = [];
  for (const row of rows) {
    const cell = cellOf(row.view, column);
    if (!cell || !counts(cell)) {
      row.band = UNRANKED;
      unranked.push(row);
      continue;
    }
    row.band = texts[cell[4]];
    if (!bands.has(row.band)) bands.set(row.band, []);
    bands.get(row.band)?.push({ row, value: cell[0] });
  }
  for (const band of bands.values()) {
    const mixed = Age.mixedBuilds(band.map(({ row }) => row.age));
    if (mixed) for (const { row } of band) row.band += ` · ${mixed}`;
  }
  return [...bands.values()]
    .sort((a, b) => b.length - a.length)
    .flatMap((band) => band.sort((a, b) => direction * (a.value - b.value)).map(({ row }) => row))
    .concat(unranked);
}
