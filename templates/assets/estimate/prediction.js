/**
 * Answers a case from the fitted tables, with the figures and words of
 * internal/predict's prediction.go. No DOM. Its types are in webtest/predictor.d.ts.
 *
 *     const predictor = Predictor.from(PredictorData);
 *     const { prediction, problems } = predictor.predict({ model: "qwen3-8b", quantization: "Q4_K_M", device: "rtx-3090" });
 */

import * as Numfmt from "../lib/numfmt.js";
import * as Cases from "./case.js";
import * as NearestRuns from "./evidence.js";
import * as CatalogNames from "./names.js";
import * as Physics from "./physics.js";
import * as Support from "./support.js";
import * as Terms from "./terms.js";

/** @typedef {{value: number, low: number, high: number}} Span */

const shown = (/** @type {number} */ value) => Numfmt.round(value, 4);

/**
 * @param {Span} span
 * @returns {PredictRange}
 */
function rateRange(span) {
  const [value, low, high] = [span.value, span.low, span.high].map(shown);
  return {
    value,
    low,
    high,
    text: `${Numfmt.text(value)} tok/s`,
    range_text: `${Numfmt.text(low)} to ${Numfmt.text(high)}`,
  };
}

/**
 * @param {Span} seconds
 * @returns {PredictRange}
 */
function timeRange(seconds) {
  const [value, low, high] = [seconds.value, seconds.low, seconds.high].map((s) => shown(1000 * s));
  return {
    value,
    low,
    high,
    text: Numfmt.duration(value),
    range_text: `${Numfmt.duration(low)} to ${Numfmt.duration(high)}`,
  };
}

/**
 * @param {PredictPhase} table
 * @param {{terms: number[], seconds: number, ceiling: number}} estimate
 * @param {number} flops
 * @param {number} bytes
 * @returns {PredictSplit}
 */
function splitOf(table, { terms, seconds, ceiling }, flops, bytes) {
  /** @type {PredictSplit["parts"]} */
  const parts = [];
  /** @type {Record<string, number>} */
  const byLimit = {};
  let binding = "";
  table.terms.forEach(({ label, limit }, k) => {
    if (terms[k] === 0) return;
    const part = parts.find((p) => p.label === label);
    if (part) part.ms += 1000 * terms[k];
    else parts.push({ label, limit, ms: 1000 * terms[k] });
    byLimit[limit] = (byLimit[limit] ?? 0) + terms[k];
    if (byLimit[limit] >= (byLimit[binding] ?? 0)) binding = limit;
  });
  for (const part of parts) part.ms = shown(part.ms);
  return {
    limit: binding,
    parts,
    ceiling_tps: shown(ceiling),
    flops_per_byte: shown(flops / bytes),
    tflops: shown(flops / seconds / 1e12),
  };
}

/**
 * @param {PredictTables} tables
 * @param {Prediction} a
 */
function addSpeeds(tables, a) {
  const c = a.case;
  const s = Cases.system(c);
  const { concurrency: users, prompt_tokens: prompt, output_tokens: output } = c;
  const prefill = Terms.estimate(tables, Terms.PREFILL, c, 0);
  const queue = c.load === "batch" ? [1, 1, 1] : tables.queueing;
  const wait = {
    value: (prompt / prefill.rate.value) * users ** queue[1],
    low: (prompt / prefill.rate.high) * users ** queue[0],
    high: (prompt / prefill.rate.low) * users ** queue[2],
  };
  if (prompt >= 1 && (c.device.fp16_dense_tflops > 0 || tables.seen[`prefill device=${c.device.id}`])) {
    const tokens = Terms.passTokens(c);
    const flops = s.promptFLOPs() + Physics.attentionFLOPs(c.model, c.context_depth, c.context_depth + prompt);
    a.prefill_tps = rateRange(prefill.rate);
    a.ttft_ms = timeRange(wait);
    a.prefill_split = splitOf(tables.phases[Terms.PREFILL], prefill, flops, s.stepBytes(tokens) / tokens);
    a.limit = a.prefill_split.limit;
  }
  if (output < 1) return;

  const decode = Terms.estimate(tables, Terms.DECODE, c, prefill.seconds);
  const { rate } = decode;
  const context = Cases.decodeContext(c);
  const flops = users * (s.tokenFLOPs() + Physics.attentionFLOPs(c.model, context, context));
  a.decode_tps = rateRange(rate);
  a.decode_split = splitOf(tables.phases[Terms.DECODE], decode, flops, s.stepBytes(users) + users * s.kvBytes(context));
  a.limit = a.decode_split.limit;
  if (prompt >= 1 && !a.prefill_tps) return;

  const streamed = prompt >= 1 ? output - 1 : output;
  const total = {
    value: wait.value + streamed / rate.value,
    low: wait.low + streamed / rate.high,
    high: wait.high + streamed / rate.low,
  };
  const tokens = users * output;
  a.total_ms = timeRange(total);
  a.aggregate_tps = rateRange(
    c.load === "batch"
      ? { value: users * rate.value, low: users * rate.low, high: users * rate.high }
      : { value: tokens / total.value, low: tokens / total.high, high: tokens / total.low },
  );
}

/**
 * A prediction that holds only the memory fit.
 * @param {PredictTables} tables
 * @param {PredictCase} c
 * @returns {Prediction}
 */
function weigh(tables, c) {
  const held = Cases.system(c).memory(Cases.context(c), c.concurrency);
  const gib = (/** @type {number} */ bytes) => shown(bytes / Physics.GIB);
  return {
    case: c,
    prefill_tps: null,
    decode_tps: null,
    aggregate_tps: null,
    ttft_ms: null,
    total_ms: null,
    fits: held.usable > 0 ? !held.exceeded : null,
    memory: {
      weights_gib: gib(held.weights),
      cache_gib: gib(held.cache),
      overhead_gib: gib(held.overhead),
      needed_gib: gib(held.needed),
      usable_gib: gib(held.usable),
      longest_context: held.longestContext,
      most_users: held.mostUsers,
    },
    remedies: held.exceeded ? Support.remedies(tables, c, held) : [],
    limit: held.exceeded ? "capacity" : "",
    prefill_split: null,
    decode_split: null,
    basis: "",
    caveats: [],
    measured: [],
    nearest: [],
  };
}

/**
 * @template T
 * @param {(name: string) => T | undefined} find
 * @returns {(name: string | T) => T | undefined}
 */
function finder(find) {
  /** @type {Map<string, T | undefined>} */
  const known = new Map();
  return (name) => {
    if (typeof name !== "string") return name;
    if (!known.has(name)) known.set(name, find(name));
    return known.get(name);
  };
}

/** @param {PredictTables} tables */
export function from(tables) {
  const names = CatalogNames.from(tables);
  const model = finder(names.model);
  const quantization = finder(names.quantization);
  const device = finder(names.device);

  /** @param {Pick<PredictQuestion, "model" | "quantization" | "device">} q */
  function factsOf(q) {
    const [m, z, d] = [model(q.model), quantization(q.quantization), device(q.device)];
    return m && z && d && { model: m, quantization: z, device: d };
  }
  const runs = tables.measured.flatMap((measured) => {
    const facts = factsOf(measured);
    return facts ? { measured, facts } : [];
  });

  /**
   * Answers a question, or says which of its values make no sense.
   * @param {PredictQuestion} question
   * @param {{runs?: boolean}} options With runs false it is quicker, and measured and nearest stay empty.
   * @returns {{prediction: Prediction | null, problems: PredictProblem[]}}
   */
  function predict(question, options = {}) {
    const facts = factsOf(question);
    if (!facts) {
      const found = {
        model: model(question.model),
        quantization: quantization(question.quantization),
        device: device(question.device),
      };
      const unknown = Object.entries(found).filter(([, entry]) => !entry);
      return { prediction: null, problems: unknown.map(([field]) => ({ field, message: "is not in the catalog" })) };
    }
    const named =
      typeof question.device === "string" && question.device !== facts.device.id
        ? names.deviceWithMemory(question.device).memoryGB
        : 0;
    const c = Cases.withDefaults({ ...question, memory_gb: question.memory_gb || named }, facts);
    const problems = Cases.check(c);
    if (problems.length > 0) return { prediction: null, problems };

    const a = Object.assign(weigh(tables, c), options.runs !== false && NearestRuns.find(c, runs));
    a.basis =
      a.fits === false
        ? `It does not fit: it needs ${Numfmt.text(a.memory.needed_gib)} GiB, and ${Numfmt.text(a.memory.usable_gib)} GiB is usable. It would fit with ${a.remedies.join(", or ")}.`
        : Support.declined(tables, c);
    if (!a.basis) {
      a.caveats = Support.caveats(tables, c);
      addSpeeds(tables, a);
      a.basis = Support.basis(a);
    }
    return { prediction: a, problems };
  }

  return { model, quantization, device, predict };
}
