/** Whether a stated speed is normal. The check page and the commands all get their verdict here. No DOM. */
import { usual } from "go:estimate";
import { causesOf } from "./causes.js";
import { numberOf } from "./question.js";
import { lineOf, questionOf, settingsOf, withCommand } from "./statement.js";

/** @typedef {"decode" | "prefill" | "aggregate" | "ttft"} Metric */
/** @typedef {"normal" | "slower" | "unknown" | "faster" | "impossible"} Verdict */
/** @typedef {ReturnType<typeof judge>} Finding */

/** One normal figure in five falls outside the 80% range, so that is widened by this share. */
const SLACK = 0.1;
/** Another machine's run of the same setup may fall this far from the estimate, however narrow the range. */
const MARGIN = 0.15;
/** The users that are tried for a total that names none. */
const LOADS = [4, 16, 64, 256];

/** How far what a statement leaves open could raise one user's ceiling. */
const OPENINGS = {
  /** No drafter gets more tokens than this out of one pass over the weights, on average. */
  drafts: 8,
  /** The best of the site's runs passes its ceiling four and a half times. */
  unstatedDrafts: 5,
  /** The narrowest files are a third the size of 4-bit ones. */
  narrowerFile: 3,
  /** A server's twelve channels, against a desktop's two. */
  fasterRAM: 8,
};
/** A total of unnamed users is impossible past this many times the most that any of the LOADS is estimated to give. */
const TOTAL_MARGIN = 4;

/** From the most believable. @type {Verdict[]} */
const BELIEF = ["normal", "slower", "unknown", "faster", "impossible"];
/** From the most worth telling. @type {Verdict[]} */
const NEWS = ["impossible", "slower", "faster", "unknown", "normal"];
const disbelief = (/** @type {Finding[]} */ findings) => Math.max(...findings.map((f) => BELIEF.indexOf(f.verdict)));

/**
 * A model that is too big for its card is taken to spill into RAM, as runtimes let it.
 * @param {Estimates} known
 * @param {PredictQuestion} question
 */
function expect(known, question) {
  const answer = known.predict(question);
  if (answer.prediction?.limit !== "capacity" || answer.prediction.case.ram_gb) return { ...answer, question };
  const spilling = { ...question, ram_bandwidth_gb_s: question.ram_bandwidth_gb_s ?? usual.ramGBs };
  const spilled = known.predict(spilling);
  return spilled.prediction?.offload ? { ...spilled, question: spilling } : { ...answer, question };
}

/** @type {(a: Prediction | null | undefined, metric: Metric) => PredictRange | null} */
const rangeOf = (a, metric) => a?.[metric === "ttft" ? "ttft_ms" : /** @type {const} */ (`${metric}_tps`)] ?? null;

/**
 * What the hardware allows at best, or Infinity. Only what the statement rules out is ruled out.
 * @param {Prediction} prediction
 * @param {Stated} stated
 * @param {Metric} metric
 */
function ceilingOf({ case: c, ceilings, offload }, stated, metric) {
  const gain = Math.max(
    c.speculative ? OPENINGS.drafts : stated.speculative ? 1 : OPENINGS.unstatedDrafts,
    stated.quantization ? 1 : OPENINGS.narrowerFile,
    offload && !stated.ram_bandwidth_gb_s ? OPENINGS.fasterRAM : 1,
  );
  const each = gain * ceilings.decode_tps;
  const users = stated.users ? c.concurrency : LOADS[LOADS.length - 1];
  return { decode: each, aggregate: each * users, prefill: ceilings.prefill_tps, ttft: 0 }[metric] || Infinity;
}

/**
 * @param {Prediction} usually
 * @param {Prediction | null} asSet The same with the stated settings, which may only widen what is normal toward faster.
 * @param {Metric} metric
 * @param {number} value In tok/s or ms.
 * @param {number} ceiling
 */
function judge(usually, asSet, metric, value, ceiling) {
  const boundsOf = (/** @type {PredictRange | null} */ r) =>
    r
      ? [Math.min((1 - SLACK) * r.low, (1 - MARGIN) * r.value), Math.max((1 + SLACK) * r.high, (1 + MARGIN) * r.value)]
      : [0, Infinity];
  const [range, isWait] = [rangeOf(usually, metric), metric === "ttft"];
  let [low, high] = boundsOf(range);
  const [lowAsSet, highAsSet] = boundsOf(rangeOf(asSet, metric) ?? range);
  if (isWait) low = Math.min(low, lowAsSet);
  else high = Math.max(high, highAsSet);
  /** @type {Verdict} */
  let verdict = range ? "normal" : "unknown";
  if (value < low) verdict = isWait ? "faster" : "slower";
  else if (value > high) verdict = isWait ? "slower" : "faster";
  if (value > ceiling && verdict !== "normal") verdict = "impossible";
  return { metric, value, verdict, range, low, high, ceiling };
}

/**
 * What so many users would get in all.
 * @param {Estimates} known
 * @param {PredictQuestion} question
 */
const totalsOf = (known, question) =>
  LOADS.map((users) => ({
    users,
    most: known.figures({ ...question, concurrency: users }).prediction?.aggregate_tps?.high ?? 0,
  }));

/**
 * @param {Estimates} known
 * @param {Stated} stated
 * @param {PredictQuestion} asked
 */
function examine(known, stated, asked) {
  const { prediction, problems, question } = expect(known, asked);
  const settings = settingsOf(stated);
  const asSet =
    prediction && Object.keys(settings).length > 0 ? known.predict({ ...question, ...settings }).prediction : null;
  /** @type {(metric: Metric, field: string, scale?: number) => Finding[]} */
  const found = (metric, field, scale = 1) =>
    prediction && stated[field]
      ? [judge(prediction, asSet, metric, scale * numberOf(stated, field), ceilingOf(prediction, stated, metric))]
      : [];
  // An unlabelled figure is one user's speed, unless it suits the total of the users named.
  let [each, total] = [found("decode", "speed"), found("aggregate", "speed")];
  const mayBeTotal = prediction && !stated.users && disbelief(each) > BELIEF.indexOf("unknown");
  const totals = mayBeTotal ? totalsOf(known, question) : [];
  if (mayBeTotal && each[0].verdict === "impossible") {
    const most = TOTAL_MARGIN * Math.max(...totals.map(({ most }) => most));
    const ceiling = Math.max(
      each[0].ceiling,
      most || (prediction.kind === "none" ? total[0].ceiling / TOTAL_MARGIN : 0),
    );
    each = [judge(prediction, asSet, "decode", each[0].value, ceiling)];
  }
  const findings = [
    ...(Number(question.concurrency) > 1 && disbelief(total) < disbelief(each) ? total : each),
    ...found("decode", "decode"),
    ...found("prefill", "prefill"),
    ...found("aggregate", "aggregate"),
    ...found("ttft", "wait", 1000),
  ];
  const asTotal = totals.find(({ most }) => most >= each[0].value)?.users;
  return { prediction, asSet, problems, question, settings, findings, asTotal };
}

/**
 * Gives a figure the reading that favours it, of those that the statement leaves open.
 * @param {Estimates} known
 * @param {Stated} stated
 */
function favour(known, stated) {
  let best = examine(known, stated, questionOf(known, stated));
  /** @param {Partial<PredictQuestion>[]} readings @param {Verdict} enough */
  function tryEach(readings, enough) {
    for (const reading of readings) {
      if (disbelief(best.findings) <= BELIEF.indexOf(enough)) return;
      const other = examine(known, stated, { ...best.question, ...reading });
      if (other.prediction?.fits && disbelief(other.findings) < disbelief(best.findings)) best = other;
    }
  }
  const each = (/** @type {unknown} */ isOpen, /** @type {Partial<PredictQuestion>[]} */ ...readings) =>
    isOpen ? readings : [];
  tryEach(
    [
      ...each(stated.aggregate && !stated.users, ...LOADS.map((concurrency) => ({ concurrency }))),
      ...each(stated.depth && stated.window === stated.depth, { context_depth: 0 }),
      ...each(!stated.quantization, { bits: 4 }, { bits: 8 }, { bits: 16 }),
      ...each(stated.speculative && best.prediction?.kind === "none", { speculative: "draft" }),
    ],
    "slower",
  );
  // The usual runtime may be a faster one than most people run.
  tryEach(
    each(!stated.runtime && disbelief(best.findings) === BELIEF.indexOf("slower"), { runtime: usual.local }),
    "normal",
  );
  return best;
}

/**
 * Judges each stated figure, and gives the likely causes of one that is not normal.
 * @param {Estimates} known It holds the runs of the model and of the device.
 * @param {Stated} typed
 */
export function check(known, typed) {
  const { stated, flags, unknown, problem } = withCommand(known, typed);
  const best = favour(known, stated);
  const { prediction, findings } = problem ? { prediction: null, findings: [] } : best;
  const [lead] = NEWS.flatMap((verdict) => findings.filter((f) => f.verdict === verdict));
  const asTyped =
    prediction && typed.command ? known.predict({ ...best.question, command: lineOf(typed) }).prediction : null;
  const causes = prediction ? causesOf({ ...best, prediction, known, stated, flags, unknown, lead }) : [];
  return {
    ...{ ...best, prediction, findings, stated, unknown, causes, problems: problem ? [problem] : best.problems },
    /** Why the command would not start. */
    obstacle: asTyped?.kind === "none" ? asTyped.basis : "",
    verdict: lead?.verdict ?? "unknown",
    lead: /** @type {Finding | undefined} */ (lead),
  };
}
