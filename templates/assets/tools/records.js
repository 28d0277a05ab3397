/** Loads a named run or configuration from data/tools/. */
import { metrics } from "go:fields";
import * as Age from "../lib/age.js";
import * as Dom from "../lib/dom.js";
import { script } from "../lib/load.js";

/** @typedef {{ id: string, label: string }} Group A model or device that has runs, and that the catalog lacks. */
/** @typedef {Omit<Subject, "figures"> & { figures: PackedFigure[], ages: PackedAge[], same?: string }} Packed */

export const METRICS = metrics.map((m) => /** @type {MetricName} */ (m.key.replace(/_(tps|ms)$/, "")));
const KINDS = ["measured", "reported", "cited"];

/** @type {{ shards: number, conditions: Condition[], models: Group[], devices: Group[] }} */
export const index = Dom.data("tool-index");
/** @type {Map<string, Packed[]>} */
const shards = new Map();

/**
 * Where one user's wait is not stated, the time that the prompt took stands in for it, as on the cheatsheet.
 * @param {PackedFigure[]} packed
 * @param {PackedAge[]} ages
 */
function unpack(packed, ages) {
  /** @type {MeasuredFigure[]} */
  const figures = packed.map((fields) => {
    const [run, statistic, result, metric, value, prompt, output, depth, users, rate, band, marks, age] = fields;
    const [stddev = 0, runs = 1, low = value, high = value] = /** @type {number[]} */ (fields.slice(13));
    return {
      ...{ run, statistic, result, value, prompt, output, depth, users, rate, band, stddev, runs, low, high },
      metric: METRICS[metric],
      derived: (marks & 1) > 0,
      flagged: (marks & 2) > 0,
      cached: (marks & 4) > 0,
      kinds: KINDS.filter((_, i) => marks & (8 << i)),
      secondHand: (marks & 64) > 0,
      unconfirmed: (marks & 128) > 0,
      counts: (marks & (2 | 128)) === 0,
      newcomers: (marks & 256) > 0,
      age: Age.unpack(ages[age]),
    };
  });
  const waits = new Set(figures.filter((f) => f.metric === "ttft" && f.counts).map((f) => f.band));
  for (const f of figures.filter((f) => f.metric === "prefill" && f.users === 1 && !waits.has(f.band))) {
    if (f.cached || f.statistic.startsWith("p") || f.prompt === 0) continue;
    const [value, low, high] = [f.value, f.high, f.low].map((rate) => (1000 * f.prompt) / rate);
    figures.push({ ...f, metric: "ttft", value, low, high, stddev: (value * f.stddev) / f.value, derived: true });
  }
  return figures;
}

/**
 * The run or configuration with that id or key, if the site has it.
 * @param {string} id
 * @returns {Promise<Subject | undefined>}
 */
export async function find(id) {
  if (!/[0-9a-f]{7}$/.test(id)) return undefined;
  const shard = String(Number.parseInt(id.slice(-7), 16) % index.shards);
  await script(`data/tools/${shard}.js`);
  const record = shards.get(shard)?.find((candidate) => candidate.id === id);
  if (!record?.same) return record && { ...record, figures: unpack(record.figures, record.ages) };
  // A configuration's only run is just its id, and the key that it is the same as.
  const same = await find(record.same);
  return same && { ...same, id };
}

Object.assign(globalThis, { Records: { receive: shards.set.bind(shards) } }); // the data files are classic scripts
