/** Reads from the planner's form what its four questions share. */
import { works } from "go:grid";
import { withRuns } from "../lib/estimator.js";
import * as Numfmt from "../lib/numfmt.js";
import { workText } from "../tools/cases.js";
import { readModel } from "../tools/fields.js";
import { strong, Unanswerable } from "../tools/page.js";

/** The front page's kinds of work. Here the number of users is a field of its own. */
export const WORKS = new Map(works.map((w) => [w.id, w.concurrency > 1 ? { ...w, label: "Longer chat" } : w]));

/** The kind of work, with any lengths that the reader gave in place of its own. @param {FormState} state */
export function readWork(state) {
  const work = WORKS.get(state.text("work")) ?? works[0];
  return {
    prompt_tokens: state.number("prompt") || work.prompt_tokens,
    output_tokens: state.number("output") || work.output_tokens,
    context_depth: work.context_depth,
    concurrency: state.number("users"),
  };
}

/**
 * @param {CatalogModel} model
 * @param {ReturnType<typeof readWork>} work
 */
export const isTooLong = (model, work) =>
  work.context_depth + work.prompt_tokens + work.output_tokens > (model.max_context || Infinity);

/**
 * A question that lacks only its machine. The model's runs are loaded for it.
 * @param {Knowledge} known
 * @param {FormState} state
 */
export async function readJob(known, state) {
  const { model, remark, question } = readModel(known, state);
  const work = readWork(state);
  if (isTooLong(model, work))
    throw new Unanswerable(
      strong(`${model.name} holds at most ${Numfmt.count(model.max_context)} tokens.`),
      "Choose shorter work, or another model.",
    );
  await withRuns({ models: [model.id] });
  const job = { ...question, ...work, speculative: state.text("speculative"), backend: state.text("backend") };
  return { model, job, assumptions: [remark, workText(work)] };
}

/** @typedef {(prediction: Prediction) => number} Score Lower is better. */

/** @type {Record<string, { score: Score, best: string }>} */
export const ORDERS = {
  decode: { score: (p) => -Number(p.decode_tps?.value), best: "fastest" },
  wait: { score: (p) => Number(p.ttft_ms?.value), best: "quickest to start" },
  total: { score: (p) => Number(p.total_ms?.value), best: "quickest to finish" },
  size: { score: (p) => -p.case.model.total_params_b, best: "largest" },
};

/** "10 of 114" @param {unknown[]} shown @param {unknown[]} all */
export const countText = (shown, all) => `${shown.length < all.length ? `${shown.length} of ` : ""}${all.length}`;

/** Whether every user is served at once. @param {Prediction} prediction */
export const runs = (prediction) => Boolean(prediction.decode_tps) && prediction.queued === 0;

/**
 * Those released within so many months of the newest. The catalog's own dates are the only clock.
 * @template {{ released?: string }} T
 * @param {T[]} entries
 * @param {number} months
 */
export function recent(entries, months) {
  const month = (/** @type {T} */ { released = "" }) =>
    12 * Number(released.slice(0, 4)) + Number(released.slice(5, 7));
  const newest = Math.max(...entries.map(month));
  return entries.filter((entry) => month(entry) >= newest - months);
}
