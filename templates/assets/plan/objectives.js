/** Judges a case against a team's objectives. No DOM. */
import * as Numfmt from "../lib/numfmt.js";
import * as Records from "../tools/records.js";
import { runs } from "./question.js";

/** @typedef {"decode_tps" | "ttft_ms" | "total_ms"} Key */
/** @typedef {{ key: Key, target: number, statistic: string }} Objective An empty statistic is the typical one. */
/** @typedef {"pass" | "likely" | "unknown" | "fail"} Verdict "likely" meets it, but its range reaches past it. */
/** @typedef {{ prediction: Prediction, verdict: Verdict, ranges: Record<Key, PredictRange | null> }} Judged */

/** @type {[Key, string, number][]} */
const FIELDS = [
  ["decode_tps", "speed", 1],
  ["ttft_ms", "wait", 1000],
  ["total_ms", "total", 1000],
];
/** @type {Verdict[]} */
const WORST_FIRST = ["fail", "unknown", "likely", "pass"];

/** @param {FormState} state @returns {Objective[]} */
export const readObjectives = (state) =>
  FIELDS.map(([key, name, scale]) => ({
    key,
    target: scale * state.number(name),
    statistic: state.text(`${name}_at`).replace("typical", ""),
  })).filter(({ target }) => target > 0);

/** @param {Objective} objective */
export function objectiveText({ key, target, statistic }) {
  const what = {
    decode_tps: `${Numfmt.round(target, 6)} tok/s each`,
    ttft_ms: `a first token within ${Numfmt.round(target / 1000, 6)} s`,
    total_ms: `a whole answer within ${Numfmt.round(target / 1000, 6)} s`,
  };
  return what[key] + (statistic ? ` (${statistic})` : "");
}

/** The estimate has percentiles of the wait alone. @param {Objective} objective */
export const needsRun = ({ key, statistic }) => key !== "ttft_ms" && statistic.startsWith("p");

/**
 * A percentile as the run behind a measured case states it. A speed at p95 is the one that 95% of requests reach.
 * @param {Prediction} prediction
 * @param {Objective} objective
 * @returns {Promise<PredictRange | null>}
 */
async function percentile({ decode_tps: typical }, { key, statistic }) {
  if (typical?.basis !== "measured") return null;
  const figures = (await Records.find(typical.run ?? ""))?.figures ?? [];
  const load = figures.find((f) => f.result === typical.result);
  const lengths = /** @type {const} */ (["users", "prompt", "output", "depth", "rate"]);
  const same = figures.filter((f) => f.counts && lengths.every((length) => f[length] === load?.[length]));
  const find = (/** @type {MetricName} */ metric, at = statistic) =>
    same.find((f) => f.metric === metric && f.statistic === at);
  const found =
    key === "total_ms" ? find("e2e") : (find("decode", `p${100 - Number(statistic.slice(1))}`) ?? find("tpot"));
  if (!found) return null;
  const value = found.metric === "tpot" ? 1000 / found.value : found.value;
  const text = key === "total_ms" ? Numfmt.duration(value) : `${Numfmt.text(value)} tok/s`;
  return { ...typical, value, low: value, high: value, text, result: found.result };
}

/** @param {PredictRange | null} range @param {Objective} objective @returns {Verdict} */
function verdictOn(range, { key, target }) {
  if (!range) return "unknown";
  const meets = (/** @type {number} */ value) => (key === "decode_tps" ? value >= target : value <= target);
  if (!meets(range.value)) return "fail";
  return range.basis === "measured" || (meets(range.low) && meets(range.high)) ? "pass" : "likely";
}

/**
 * @param {Prediction} prediction
 * @param {Objective[]} objectives
 * @returns {Promise<Judged>}
 */
export async function judge(prediction, objectives) {
  const ranges = { decode_tps: prediction.decode_tps, ttft_ms: prediction.ttft_ms, total_ms: prediction.total_ms };
  for (const objective of objectives.filter(needsRun)) ranges[objective.key] = await percentile(prediction, objective);
  const verdicts = runs(prediction) ? objectives.map((o) => verdictOn(ranges[o.key], o)) : ["fail"];
  return { prediction, ranges, verdict: WORST_FIRST.find((verdict) => verdicts.includes(verdict)) ?? "pass" };
}

/** @param {Judged} judged */
export const serves = ({ verdict }) => verdict === "pass" || verdict === "likely";
