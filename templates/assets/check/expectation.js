/** Turns what a sentence states into a question, and sets a figure against the one estimate's answer. No DOM. */
import { usual } from "go:predict";
import { soldSizes } from "../estimate/placement.js";
import { normalBounds } from "../estimate/range.js";
import * as Amount from "../lib/amount.js";

/** @typedef {"decode" | "prefill" | "aggregate" | "ttft"} Metric */
/** @typedef {"normal" | "slow" | "fast" | "impossible" | "unknown"} Standing */

/** No drafter gets more tokens than this out of one pass over the weights, on average. */
const MOST_DRAFTED = 8;
/** An unstated KV cache may be this much smaller than at 16 bits. */
const SMALLEST_CACHE = 0.25;

/**
 * @param {Knowledge} known
 * @param {Record<string, string>} stated
 * @returns {PredictQuestion}
 */
export function questionOf({ names }, stated) {
  const number = (/** @type {string} */ name) => Amount.parse(stated[name]) || undefined;
  const { device } = names.findMachine(stated.device);
  let [memory_gb, ram_gb] = [number("memory"), number("ram")];
  if (device?.kind !== "gpu") [memory_gb, ram_gb] = [memory_gb ?? ram_gb, undefined];
  else if (memory_gb && memory_gb > Math.max(...soldSizes(device))) {
    const isTotal = soldSizes(device).includes(memory_gb / (number("count") ?? 1));
    [memory_gb, ram_gb] = [undefined, ram_gb ?? (isTotal ? undefined : memory_gb)];
  }
  const width = Number(/^(?:q|int)?(\d+)(?:[ -]?bits?)?$/i.exec(stated.quantization)?.[1]);
  const isUsualWidth = [4, 8, 16].includes(width);
  const file = width ? [`Q${width}_K_M`, `Q${width}_K`].find((id) => names.quantization(id)) : undefined;
  return {
    ...{
      model: stated.model,
      device: stated.device,
      count: number("count"),
      memory_gb,
      ram_gb,
      runtime: stated.runtime,
      backend: stated.backend,
    },
    ...(isUsualWidth ? { bits: width } : { quantization: file ?? stated.quantization }),
    ...{
      prompt_tokens: number("prompt"),
      output_tokens: number("output"),
      context_depth: number("depth"),
      concurrency: number("users"),
    },
    ...{ kv_cache: stated.kv_cache, speculative: stated.speculative === "1" ? "draft" : "" },
  };
}

/**
 * What the setup gives. A model that is too big for its card is taken to spill into RAM, as runtimes let it.
 * @param {Knowledge} known It holds the runs of the model and of the device.
 * @param {PredictQuestion} question
 */
export function expect(known, question) {
  const answer = known.predict(question);
  if (answer.prediction?.limit !== "capacity" || answer.prediction.case.ram_gb) return { ...answer, question };
  const spilling = { ...question, ram_bandwidth_gb_s: usual.ramGBs };
  const spilled = known.predict(spilling);
  return spilled.prediction?.offload ? { ...spilled, question: spilling } : { ...answer, question };
}

/**
 * What the hardware allows at best, or Infinity. It errs toward the figure.
 * @param {Prediction} a
 * @param {NonNullable<PredictAnswer["system"]>} system One replica.
 * @param {Metric} metric
 */
function ceilingOf({ case: c }, system, metric) {
  const replicas = c.count / system.count;
  const each =
    system.decodeCeiling(SMALLEST_CACHE * (c.context_depth + c.prompt_tokens), 1) * (c.speculative ? MOST_DRAFTED : 1);
  return (
    { decode: each, aggregate: each * c.concurrency, prefill: replicas * system.prefillCeiling(), ttft: 0 }[metric] ||
    Infinity
  );
}

/**
 * @param {PredictAnswer} answer
 * @param {Metric} metric
 * @param {number} value In tok/s or ms.
 */
export function judge({ prediction, system }, metric, value) {
  const range = prediction?.[metric === "ttft" ? "ttft_ms" : /** @type {const} */ (`${metric}_tps`)] ?? null;
  const ceiling = prediction && system ? ceilingOf(prediction, system, metric) : Infinity;
  const [low, high] = range ? normalBounds(range) : [0, Infinity];
  /** @type {Standing} */
  let standing = range ? "normal" : "unknown";
  if (value < low) standing = metric === "ttft" ? "fast" : "slow";
  else if (value > high) standing = metric === "ttft" ? "slow" : "fast";
  if (value > ceiling && standing !== "normal") standing = "impossible";
  return { metric, value, standing, range, low, high, ceiling };
}

/** @typedef {ReturnType<typeof judge>} Finding */
