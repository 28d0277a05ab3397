/** What a team asks for, and whether some figures meet it. No DOM. */
import * as Numfmt from "../lib/numfmt.js";
import { numberOf } from "./question.js";

/** @typedef {"decode_tps" | "ttft_ms" | "total_ms"} Key */
/** @typedef {{ key: Key, target: number, statistic: string }} Objective With a target of NaN, it only picks the statistic. */

/** A range whose ends are further apart than this says too little to call anything likely. */
const WIDEST_LIKELY = 10;

/** @type {[Key, string, number][]} */
const FIELDS = [
  ["decode_tps", "speed", 1],
  ["ttft_ms", "wait", 1000],
  ["total_ms", "total", 1000],
];

/** In the order of speed, wait and total. @param {Stated} stated @returns {Objective[]} */
export const readObjectives = (stated) =>
  FIELDS.map(([key, name, scale]) => ({
    key,
    target: scale * numberOf(stated, name),
    statistic: (stated[`${name}_at`] ?? "").replace("typical", ""),
  }));

/** @param {Objective[]} objectives */
export const objectiveTexts = (objectives) =>
  objectives
    .filter(({ target }) => target > 0)
    .map(({ key, target, statistic }) => {
      const what = {
        decode_tps: `${Numfmt.round(target, 6)} tok/s each`,
        ttft_ms: `a first token within ${Numfmt.round(target / 1000, 6)} s`,
        total_ms: `a whole answer within ${Numfmt.round(target / 1000, 6)} s`,
      };
      return what[key] + (statistic ? ` (${statistic})` : "");
    });

/** @param {PredictRange | null} range @param {Objective} objective @returns {OptionVerdict} */
function verdictOn(range, { key, target }) {
  if (!range) return "unsure";
  const meets = (/** @type {number} */ value) => (key === "decode_tps" ? value >= target : value <= target);
  if (!meets(range.value)) return "fail";
  if (range.basis === "measured" || (meets(range.low) && meets(range.high))) return "pass";
  return range.high > WIDEST_LIKELY * range.low ? "unsure" : "likely";
}

/** @type {OptionVerdict[]} */
const WORST_FIRST = ["fail", "unsure", "likely", "pass"];

/**
 * @param {Record<Key, PredictRange | null>} figures
 * @param {Objective[]} objectives
 * @param {OptionVerdict} best The best that the verdict may be.
 */
export function judge(figures, objectives, best) {
  const verdicts = objectives.filter(({ target }) => target > 0).map((o) => verdictOn(figures[o.key], o));
  return WORST_FIRST.find((verdict) => verdict === best || verdicts.includes(verdict)) ?? best;
}

/** @param {{verdict?: OptionVerdict}} option */
export const serves = ({ verdict }) => verdict === "pass" || verdict === "likely";

/** Whether it meets the objectives by the estimate itself, however wide its range. @param {{verdict?: OptionVerdict}} option */
export const mayServe = ({ verdict }) => verdict !== "fail";
