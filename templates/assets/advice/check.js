/** Whether a stated speed is normal. The check page, `bench` and `import` all get their verdict here. No DOM. */
import { usual } from "go:estimate";
import { soldSizes } from "../estimate/placement.js";
import * as Amount from "../lib/amount.js";
import { causesOf } from "./causes.js";

/** @typedef {Record<string, string>} Stated The check page's parameters, as typed. */
/** @typedef {"decode" | "prefill" | "aggregate" | "ttft"} Metric */
/** @typedef {"normal" | "slower" | "unknown" | "faster" | "impossible"} Verdict */
/** @typedef {ReturnType<typeof judge>} Finding */
/** @typedef {Pick<Knowledge, "tables" | "read" | "predict" | "figures">} Estimates */

/** One normal figure in five falls outside the 80% range, so that is widened by this share. */
const SLACK = 0.1;
/** Another machine's run of the same setup may fall this far from the estimate, however narrow the range. */
const MARGIN = 0.15;
/** No drafter gets more tokens than this out of one pass over the weights, on average. */
const MOST_DRAFTED = 8;
/** The users that are tried for a total that names none. */
const LOADS = [4, 16, 64, 256];

/** From the most believable. @type {Verdict[]} */
const BELIEF = ["normal", "slower", "unknown", "faster", "impossible"];
/** From the most worth telling. @type {Verdict[]} */
const NEWS = ["impossible", "slower", "faster", "unknown", "normal"];
const disbelief = (/** @type {Finding[]} */ findings) => Math.max(...findings.map((f) => BELIEF.indexOf(f.verdict)));

/**
 * The model, machine, runtime and work, at the usual settings.
 * @param {Estimates} known
 * @param {Stated} stated
 * @returns {PredictQuestion}
 */
export function questionOf(known, stated) {
  const number = (/** @type {string} */ name) => Amount.parse(stated[name] ?? "") || undefined;
  const { model = "", device: machine = "", quantization = "", runtime = "" } = stated;
  const device = known.read({ model, device: machine }).open?.device;
  let [memory_gb, ram_gb] = [number("memory"), number("ram")];
  if (device?.kind !== "gpu") [memory_gb, ram_gb] = [memory_gb ?? ram_gb, undefined];
  else if (memory_gb && memory_gb > Math.max(...soldSizes(device))) {
    const isTotal = soldSizes(device).includes(memory_gb / (number("count") ?? 1));
    [memory_gb, ram_gb] = [undefined, ram_gb ?? (isTotal ? undefined : memory_gb)];
  }
  const width = Number(/^(?:q|int)?(\d+)(?:[ -]?bits?)?$/i.exec(quantization)?.[1]);
  const file = known.tables.quantizations.find(({ id }) => id === `Q${width}_K_M` || id === `Q${width}_K`)?.id;
  return {
    ...{ model, device: machine, count: number("count"), memory_gb, ram_gb, runtime },
    ...([4, 8, 16].includes(width) ? { bits: width } : { quantization: file ?? quantization }),
    ...{ prompt_tokens: number("prompt"), output_tokens: number("output"), context_depth: number("depth") },
    ...{ concurrency: number("users"), ram_bandwidth_gb_s: number("ram_bandwidth_gb_s") },
    speculative: stated.speculative === "1" ? "draft" : "",
  };
}

/**
 * The stated settings. A figure is slow by the usual ones, so that a setting which costs speed shows as the cause.
 * @param {Stated} stated
 * @returns {Partial<Inputs>}
 */
function settingsOf({ backend, kv_cache, flash_attention, runtime_version, ubatch = "", power_limit_w = "" }) {
  const numbers = { ubatch: Amount.parse(ubatch), power_limit_w: Amount.parse(power_limit_w) };
  const all = { backend, kv_cache, flash_attention, runtime_version, ...numbers };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value));
}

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
export const rangeOf = (a, metric) =>
  a?.[metric === "ttft" ? "ttft_ms" : /** @type {const} */ (`${metric}_tps`)] ?? null;

/** What the hardware allows at best, or Infinity. @type {(a: Prediction, metric: Metric) => number} */
function ceilingOf({ case: c, ceilings }, metric) {
  const each = ceilings.decode_tps * (c.speculative ? MOST_DRAFTED : 1);
  return { decode: each, aggregate: each * c.concurrency, prefill: ceilings.prefill_tps, ttft: 0 }[metric] || Infinity;
}

/**
 * @param {Prediction} usually
 * @param {Prediction | null} asSet The same with the stated settings, which may only widen what is normal toward faster.
 * @param {Metric} metric
 * @param {number} value In tok/s or ms.
 */
function judge(usually, asSet, metric, value) {
  const boundsOf = (/** @type {PredictRange | null} */ r) =>
    r
      ? [Math.min((1 - SLACK) * r.low, (1 - MARGIN) * r.value), Math.max((1 + SLACK) * r.high, (1 + MARGIN) * r.value)]
      : [0, Infinity];
  const [range, isWait, ceiling] = [rangeOf(usually, metric), metric === "ttft", ceilingOf(usually, metric)];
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
 * @param {Estimates} known
 * @param {Stated} stated
 * @param {PredictQuestion} asked
 */
function examine(known, stated, asked) {
  const { prediction, problems, question } = expect(known, asked);
  const settings = settingsOf(stated);
  const asSet =
    prediction && Object.keys(settings).length > 0 ? known.figures({ ...question, ...settings }).prediction : null;
  /** @type {(metric: Metric, field: string, scale?: number) => Finding[]} */
  const found = (metric, field, scale = 1) =>
    prediction && stated[field] ? [judge(prediction, asSet, metric, scale * Amount.parse(stated[field]))] : [];
  // An unlabelled figure is one user's speed, unless it suits the total of the users named.
  const [each, total] = [found("decode", "speed"), found("aggregate", "speed")];
  const findings = [
    ...(Number(question.concurrency) > 1 && disbelief(total) < disbelief(each) ? total : each),
    ...found("decode", "decode"),
    ...found("prefill", "prefill"),
    ...found("aggregate", "aggregate"),
    ...found("ttft", "wait", 1000),
  ];
  return { prediction, problems, question, settings, findings };
}

/**
 * Judges each stated figure, and gives the likely causes of one that is not normal.
 * @param {Estimates} known It holds the runs of the model and of the device.
 * @param {Stated} stated
 */
export function check(known, stated) {
  const question = questionOf(known, stated);
  let best = examine(known, stated, question);
  // A figure that is too high gets the reading that favours it, of those that the statement leaves open.
  const loads = stated.aggregate && !stated.users ? LOADS.map((concurrency) => ({ concurrency })) : [];
  const widths = stated.quantization ? [] : [4, 8, 16].map((bits) => ({ bits }));
  for (const reading of [...loads, ...widths]) {
    if (disbelief(best.findings) <= BELIEF.indexOf("slower")) break;
    const other = examine(known, stated, { ...question, concurrency: best.question.concurrency, ...reading });
    if (other.prediction?.fits && disbelief(other.findings) < disbelief(best.findings)) best = other;
  }
  const { prediction, findings } = best;
  const [lead] = NEWS.flatMap((verdict) => findings.filter((f) => f.verdict === verdict));
  const causes = prediction ? causesOf({ ...best, prediction, known, stated, lead }) : [];
  return { ...best, verdict: lead?.verdict ?? "unknown", lead: /** @type {Finding | undefined} */ (lead), causes };
}
