/** Words what a prediction rests on and what would fit, as internal/predict's support.go does. No DOM. */

import * as Numfmt from "../lib/numfmt.js";
import * as Cases from "./case.js";

const MOST_SUGGESTED = 16;

/** @param {PredictCase} c */
const deviceName = (c) => c.device.short_name || "this device";

/**
 * Why nothing supports a prediction, or "" if something does.
 * @param {PredictTables} tables
 * @param {PredictCase} c
 */
export function declined({ seen }, c) {
  const engine = Cases.engineOf(c.runtime);
  if (!Cases.drives(c.backend, c.device)) return `The ${c.backend} backend does not run on ${deviceName(c)}.`;
  if (!Cases.ENGINES.has(c.runtime) && !seen[`runtime=${c.runtime}`]) {
    return `No run uses the runtime ${c.runtime} or one like it; try llama.cpp, Ollama, vLLM, SGLang or MLX.`;
  }
  if (!Cases.BACKENDS.includes(c.backend) && !seen[`engine=${engine} backend=${c.backend}`]) {
    return `No run uses the backend ${c.backend}; try CUDA, ROCm, Vulkan, Metal, SYCL or CPU.`;
  }
  if (c.count > 1 && c.device.kind !== "gpu" && !seen[`devices engine=${engine}`]) {
    return `No run joins several machines under ${c.runtime}.`;
  }
  return "";
}

/**
 * @param {PredictTables} tables
 * @param {PredictCase} c
 */
function deviceCaveat({ seen }, c) {
  const d = c.device;
  if (!seen.runs) return "This site has no usable runs, so these figures rest on the stated priors alone.";
  if (seen[`prefill device=${d.id}`] || seen[`decode device=${d.id}`]) return "";
  return d.family && seen[`family=${d.family}`]
    ? `No run uses ${deviceName(c)}; it is judged by others of its architecture.`
    : `No run uses ${deviceName(c)} or its architecture, so the range is wide.`;
}

/**
 * Where the evidence is thin, which is where the range is wider.
 * @param {PredictTables} tables
 * @param {PredictCase} c
 */
export function caveats(tables, c) {
  const { seen } = tables;
  const engine = Cases.engineOf(c.runtime);
  const limit = c.model.max_context;
  return [
    deviceCaveat(tables, c),
    seen.runs && !seen[`model=${c.model.id}`] && "No run uses this model; it is judged by its shape.",
    seen.runs && !seen[`runtime=${c.runtime}`] && `No run uses ${c.runtime}; it is judged by runtimes like it.`,
    seen.runs &&
      !seen[`engine=${engine} backend=${c.backend}`] &&
      `No run uses ${c.backend} with a runtime like this one.`,
    c.count > 1 &&
      engine === "server" &&
      "Several devices: each layer is split across them, the link between them is unknown, and the range is wider.",
    c.count > 1 &&
      engine !== "server" &&
      "Several devices: they take the layers in turn, which adds memory but no speed, and the range is wider.",
    c.concurrency > 1 &&
      !seen[`users device=${c.device.id} engine=${engine}`] &&
      "Batching is not measured on this device with a runtime like this one, so the range is wider.",
    c.memory_gb === 0 && "The device's memory is not known, so the fit was not checked.",
    limit > 0 &&
      Cases.context(c) > limit &&
      `The context is longer than the model's limit of ${Numfmt.count(limit)} tokens.`,
    (c.device.unverified || c.model.unverified) && "Some of the catalog's facts for this setup are unverified.",
  ].flatMap((caveat) => caveat || []);
}

/**
 * Single changes that would make a case fit.
 * @param {PredictTables} tables
 * @param {PredictCase} c
 * @param {{needed: number, usable: number, longestContext: number, mostUsers: number}} memory
 */
export function remedies(tables, c, memory) {
  const fits = (/** @type {Partial<PredictCase>} */ change) =>
    !Cases.system({ ...c, ...change }).memory(Cases.context(c), c.concurrency).exceeded;
  const all = [];
  if (memory.longestContext >= 256) all.push(`a context of at most ${Numfmt.count(memory.longestContext)} tokens`);
  if (memory.mostUsers >= 1) all.push(`a concurrency of at most ${Numfmt.count(memory.mostUsers)}`);
  if (fits({ kv_cache: "q8_0" })) all.push("an 8-bit KV cache");
  const widest = tables.quantizations
    .filter((q) => Cases.usualRuntime(q) === Cases.usualRuntime(c.quantization) && q.shared_bits === 0)
    .sort((a, b) => b.bits_per_weight - a.bits_per_weight)
    .find((q) => q.bits_per_weight < c.quantization.bits_per_weight && fits({ quantization: q, size_gib: 0 }));
  if (widest) all.push(`the ${widest.id} quantization`);
  const size = [...(c.device.other_memory_gb ?? []), c.device.memory_gb].find(
    (gb) => gb > c.memory_gb && fits({ memory_gb: gb }),
  );
  if (size) all.push(`the ${Numfmt.count(size)} GB version`);
  for (let count = c.count + 1; count <= MOST_SUGGESTED && c.device.kind === "gpu"; count++) {
    if (fits({ count })) return [...all, `${Numfmt.count(count)} of these devices`];
  }
  return [...all, `a device with ${Numfmt.count(Math.ceil((c.memory_gb * memory.needed) / memory.usable))} GB`];
}

/**
 * One line on what the figures rest on, and why any is missing.
 * @param {Prediction} a
 */
export function basis(a) {
  const runOf = (/** @type {PredictEvidence} */ e) =>
    (a.decode_tps ? (e.decode ?? e.prefill) : (e.prefill ?? e.decode))?.run;
  const sentences = [];
  if (a.measured.length > 0) sentences.push(`Predicted; this setup is measured in run ${runOf(a.measured[0])}.`);
  else if (a.nearest.length > 0) sentences.push(`Predicted; the nearest run is ${runOf(a.nearest[0])}.`);
  if (a.case.prompt_tokens < 1) sentences.push("No prefill without a prompt.");
  else if (!a.prefill_tps) sentences.push(`No prefill: ${deviceName(a.case)} has no TFLOPS figure and no prefill run.`);
  if (!a.decode_tps) sentences.push("No decode without an output.");
  return [...sentences, ...a.caveats].join(" ");
}
