/** What a setup does at a workload: measured where a run is near enough, else predicted. No DOM. */
import { setupOf } from "../estimate/defaults.js";
import { Predictor } from "../estimate/predictor.js";
import * as Measured from "./measured.js";

const USUAL_MODEL = "gpt-oss-20b";
const USUAL_QUANTIZATION = "Q4_K_M";
const estimator = new Predictor({ ...PredictorData, seen: { runs: true } });
export const predictor = estimator.names;
export const systemOf = (/** @type {PredictCase} */ c) => setupOf(estimator, c).system;

/**
 * The predictor's answer, under the settings of a measured configuration if one is given.
 * @param {Asked} asked
 * @param {Subject} [subject]
 * @param {Partial<PredictQuestion>} [changes]
 */
export function predict(asked, subject, changes) {
  const stated = subject?.conditions ?? {};
  return estimator.figures({
    model: asked.model,
    quantization: asked.quantization,
    device: asked.device,
    count: asked.count,
    memory_gb: asked.memory || Number(stated.memory?.replaceAll(",", "") ?? 0),
    runtime: stated.runtime ?? asked.runtime,
    backend: stated.backend ?? "",
    flash_attention: stated.flash ?? "",
    kv_cache: stated.kv && predictor.kvBits(stated.kv) > 0 ? stated.kv : "",
    prompt_tokens: asked.prompt,
    output_tokens: asked.output,
    context_depth: asked.depth,
    concurrency: asked.users,
    ...changes,
  }).prediction;
}

/** The predictor's answer with its nearest runs, which take longer to find. @param {Asked} asked */
export function withRuns(asked) {
  const question = predict(asked)?.case;
  return question ? estimator.predict(question).prediction : null;
}

/**
 * A measured configuration as a question.
 * @param {Subject} subject
 * @param {Workload} workload
 * @returns {Asked}
 */
export function askedOf({ model, device, count, conditions }, { prompt, output, depth, users }) {
  return { model, device, count, quantization: conditions.quantization ?? "", prompt, output, depth, users };
}

/**
 * The configurations that are the asked setup, run the ordinary way.
 * @param {Asked} asked
 * @param {Subject[]} subjects
 */
export function matching(asked, subjects) {
  return subjects.filter(
    (s) =>
      s.model === asked.model &&
      s.device === asked.device &&
      s.count === asked.count &&
      s.conditions.quantization === asked.quantization &&
      (!asked.runtime || s.conditions.runtime === asked.runtime) &&
      s.plain,
  );
}

/**
 * Only what a configuration's runs say of a workload. Times are scaled to its lengths, and then count as derived.
 * @param {Subject} subject
 * @param {Workload} workload
 * @returns {Speeds}
 */
export function measured(subject, workload) {
  const [prefill, decode, aggregate, wait] = /** @type {const} */ (["prefill", "decode", "aggregate", "ttft"])
    .map((metric) => Measured.nearest(subject, metric, workload))
    .map((figure) => figure && Measured.known(figure));
  const scale = wait?.figure?.prompt ? workload.prompt / wait.figure.prompt : 1;
  const ttft =
    wait && scale !== 1
      ? { ...wait, value: wait.value * scale, low: wait.low * scale, high: wait.high * scale, derived: true }
      : wait;
  // One pass of a batch benchmark times its total from the end of the prompts, which would make them free.
  const sustained = aggregate?.figure?.statistic === "single" ? undefined : aggregate;
  return { subject, prefill, decode, aggregate: sustained, ttft, prediction: null };
}

/**
 * Fills in what is not measured. A sum with a predicted part is a prediction.
 * @param {Speeds} found
 * @param {Asked} asked
 * @returns {Speeds}
 */
export function complete(found, asked) {
  const prediction = predict(asked, found.subject);
  // The predictor knows neither speculation nor offload.
  const guess = !found.subject || found.subject.plain ? prediction : null;
  const prefill = found.prefill ?? guess?.prefill_tps ?? undefined;
  const decode = found.decode ?? guess?.decode_tps ?? undefined;
  const ttft = found.ttft ?? guess?.ttft_ms ?? undefined;
  let e2e;
  let aggregate = found.aggregate;
  if (ttft && decode) {
    const source = found.ttft && found.decode ? { figure: found.decode.figure, derived: true } : {};
    const stream = 1000 * Math.max(asked.output - 1, 0);
    const [value, low, high] = [
      ttft.value + stream / decode.value,
      ttft.low + stream / decode.high,
      ttft.high + stream / decode.low,
    ];
    const tokens = 1000 * asked.users * asked.output;
    e2e = { value, low, high, ...source };
    aggregate ??= { value: tokens / value, low: tokens / high, high: tokens / low, ...source };
  }
  return { subject: found.subject, prediction, prefill, decode, aggregate, ttft, e2e };
}

const coverage = (/** @type {Speeds} */ s) => (s.decode ? 2 : 0) + (s.ttft ? 1 : 0);

/**
 * Of the setup's measured configurations it takes the one that covers the workload best, and then the fastest.
 * @param {Asked} asked
 * @param {Subject[]} subjects
 */
export function of(asked, subjects) {
  const [best] = matching(asked, subjects)
    .map((subject) => measured(subject, asked))
    .filter((speeds) => coverage(speeds) > 0)
    .sort((a, b) => coverage(b) - coverage(a) || (b.decode?.value ?? 0) - (a.decode?.value ?? 0));
  return complete(best ?? { prediction: null }, asked);
}

/**
 * A model's most measured quantization of about 4 bits that any device can run.
 * @param {string} model
 * @param {Subject[]} subjects
 */
function usualQuantization(model, subjects) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const s of subjects.filter((s) => s.model === model)) {
    const name = s.conditions.quantization ?? "";
    const q = predictor.quantization(name);
    const usual =
      q &&
      q.bits_per_weight >= 4 &&
      q.bits_per_weight < 5.5 &&
      predictor.runtime("llama.cpp")?.formats?.includes(q.family);
    if (usual || !predictor.model(model)) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return [...counts].sort((a, b) => b[1] - a[1])[0]?.[0] ?? USUAL_QUANTIZATION;
}

/**
 * Fills in the model and the quantization where the reader left them open, preferring a model measured under load.
 * @template {Pick<Asked, "model" | "quantization">} T
 * @param {T} asked
 * @param {Subject[]} subjects
 * @returns {T}
 */
export function settled(asked, subjects) {
  const loaded = asked.model ? undefined : subjects.find((s) => s.figures.some((f) => f.users > 1));
  const model = asked.model || loaded?.model || (predictor.model(USUAL_MODEL) ?? PredictorData.models[0])?.id || "";
  return { ...asked, model, quantization: asked.quantization || usualQuantization(model, subjects) };
}
