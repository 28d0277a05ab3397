/** The time of one token, as in internal/predict's terms.go, traits.go and estimate.go. No DOM. */
import { constants } from "go:predict";
import * as Cases from "./case.js";
import * as Physics from "./physics.js";

export const PREFILL = 0;
export const DECODE = 1;
const UNSEEN = "?";

/** @typedef {InstanceType<typeof Physics.System>} System */

/** @param {PredictCase} c */
const isFullWidth = (c) => c.quantization.bits_per_weight >= 16 && c.model.expert_bits === 0;

/** @param {PredictCase} c */
const kernelOf = (c) => (isFullWidth(c) || (c.backend === "CUDA" && Cases.ageOf(c) === "old") ? "float" : "quantized");

/**
 * The operations and bytes per second that work on one token.
 * @param {PredictCase} c
 */
function ratesOf(c) {
  const d = c.device;
  const server = Cases.engineOf(c.runtime) === "server";
  const ratio = d.matrix_units ? 3 : 1;
  const together = server ? c.count : 1;
  const own = d.vector_fp32_tflops || d.fp16_dense_tflops / ratio || d.bandwidth_gb_s / 30;
  const matrix = together * (d.fp16_dense_tflops || own * ratio) * 1e12;
  const vector = together * own * 1e12;
  const cores = (d.kind === "cpu" && d.compute_units) || Infinity;
  const lean = kernelOf(c) === "float" ? constants.floatLean : constants.quantizedLean;
  const unpacking = d.matrix_units ? 4 * vector * Math.max(matrix / (4 * vector), 1) ** lean : vector;
  return {
    matrix,
    vector,
    bandwidth: together * Math.min(d.bandwidth_gb_s * 1e9, cores * constants.coreBandwidth),
    kernel: server ? matrix : unpacking,
  };
}

/**
 * How many prompt tokens one pass takes.
 * @param {PredictCase} c
 */
export function passTokens(c) {
  const usual = Cases.engineOf(c.runtime) === "ggml" ? 1024 : 4096;
  return Math.min(Math.max(c.prompt_tokens, 1), c.ubatch > 1 ? c.ubatch : usual);
}

/**
 * @param {PredictCase} c
 * @param {System} s
 * @param {number} promptSeconds
 * @returns {Record<string, number>}
 */
function decodeBases(c, s, promptSeconds) {
  const r = ratesOf(c);
  const users = c.concurrency;
  const layers = c.model.layers;
  const context = Cases.decodeContext(c);
  return {
    weights: s.stepBytes(1) / r.bandwidth,
    experts: (s.stepBytes(users) - s.stepBytes(1)) / r.bandwidth,
    cache: (users * (s.kvBytes(context) + 2 * Physics.stateBytes(c.model))) / r.bandwidth,
    unpack: s.tokenFLOPs() / r.vector,
    attention: (users * Physics.attentionFLOPs(c.model, context, context)) / r.vector,
    batch: s.tokenFLOPs() * (Math.min(users - 1, constants.narrowBatch) / r.vector + (users - 1) / r.matrix),
    layers: layers * 1e-6,
    users: (users - 1) * layers * 1e-6,
    exchange: Math.log2(c.count) * layers * 1e-6,
    prompts: c.load === "batch" ? 0 : (((users - 1) * c.prompt_tokens) / c.output_tokens) * promptSeconds,
  };
}

/**
 * @param {PredictCase} c
 * @param {System} s
 * @returns {Record<string, number>}
 */
function prefillBases(c, s) {
  const r = ratesOf(c);
  const prompt = Math.max(c.prompt_tokens, 1);
  const layers = c.model.layers;
  const tokens = passTokens(c);
  const attention = Physics.attentionFLOPs(c.model, c.context_depth, c.context_depth + prompt);
  const spills = c.flash_attention === "off" || (!c.flash_attention && Cases.ageOf(c) === "old");
  const activations = layers * (c.model.hidden_size || 4096);
  return {
    multiply: s.promptFLOPs() / r.kernel,
    experts: (2 * s.expertParams * s.expertShare(tokens) * Math.min(constants.expertTile / tokens, 1)) / r.kernel,
    attention: attention / r.kernel,
    scores: spills ? attention / (4 * (c.model.latent_dim || c.model.full_head_dim || 128)) / r.bandwidth : 0,
    state: Physics.stateBytes(c.model) / r.vector,
    weights: s.stepBytes(tokens) / r.bandwidth / tokens,
    activations: activations / r.bandwidth,
    layers: (layers * 1e-6) / tokens,
    tokens: layers * 1e-6,
    exchange: (activations * (1 - 1 / c.count)) / constants.linkBandwidth,
  };
}

/**
 * @param {PredictCase} c
 * @returns {Record<string, string | false>}
 */
function traitsOf(c) {
  const { device: d, model: m } = c;
  return {
    publisher: UNSEEN,
    engine: Cases.engineOf(c.runtime),
    runtime: Cases.ENGINES.has(c.runtime) && c.runtime !== "llama.cpp" && c.runtime,
    backend: c.backend,
    age: Cases.ageOf(c),
    flash: c.flash_attention === "off" && "off",
    kv: Physics.kvBits(c.kv_cache) < 16 && "quantized",
    load: c.concurrency > 1 && c.load,
    device: d.id || UNSEEN,
    vendor: d.kind === "cpu" ? "cpu" : d.vendor.toLowerCase() || UNSEEN,
    family: d.family || UNSEEN,
    kind: d.kind,
    memory: d.memory_type,
    dies: d.dies > 1 && "several",
    matrix: !d.matrix_units && "none",
    unrated: d.fp16_dense_tflops === 0 && "yes",
    model: m.id || UNSEEN,
    moe: Physics.isMoE(m) && "yes",
    hybrid: m.linear_layers > 0 && "yes",
    latent: m.latent_dim > 0 && "yes",
    quantization: c.quantization.id,
    format: c.quantization.family,
    kernel: kernelOf(c),
    width: isFullWidth(c) ? "full" : "quantized",
  };
}

/**
 * @param {PredictCase} c
 * @returns {Record<string, number>}
 */
function measuresOf(c) {
  const { power_limit_w: watts, vector_fp32_tflops: vector } = c.device;
  return {
    compute: Math.log(ratesOf(c).vector / 30e12),
    hidden: c.model.hidden_size > 0 ? Math.log(c.model.hidden_size / 4096) : 0,
    power: watts > 0 && vector > 0 ? Math.log(watts / vector / 7) : 0,
  };
}

/**
 * The coefficients that bear on a case.
 * @param {PredictPhase} table
 * @param {PredictCase} c
 */
function factorsOf(table, c) {
  const traits = traitsOf(c);
  const measures = measuresOf(c);
  return table.effects
    .filter((effect) => effect.traits.every((name) => traits[name]))
    .map(({ term, traits: names, measure, deviation }) => {
      let key = term === constants.allTerms ? "all" : table.terms[term].name;
      for (const name of names) key += ` ${name}=${traits[name]}`;
      if (measure) key += ` *${measure}`;
      const [mean, variance] = table.coefficients[key] ?? [0, deviation * deviation];
      return { term, x: measure ? measures[measure] : 1, mean, variance };
    });
}

/**
 * One phase's seconds per token, by term, held at the ceiling.
 * @param {PredictTables} tables
 * @param {number} phase
 * @param {PredictCase} c
 * @param {number} promptSeconds The time of a prompt token, which decode needs.
 */
export function estimate(tables, phase, c, promptSeconds) {
  const table = tables.phases[phase];
  const s = Cases.system(c);
  const bases = phase === DECODE ? decodeBases(c, s, promptSeconds) : prefillBases(c, s);
  const ceiling =
    phase === DECODE
      ? s.decodeCeiling(Cases.decodeContext(c), c.concurrency)
      : Math.min(s.prefillCeiling(), (s.bandwidth() * passTokens(c)) / s.stepBytes(passTokens(c)));
  const factors = factorsOf(table, c);
  const exponents = new Float64Array(constants.allTerms + 1);
  for (const f of factors) exponents[f.term] += f.mean * f.x;
  const terms = table.terms.map(({ name }, k) => bases[name] * Math.exp(exponents[k] + exponents[constants.allTerms]));
  const seconds = terms.reduce((sum, term) => sum + term);

  let variance = table.noise ** 2 + (constants.perLogUsers * Math.log(c.concurrency)) ** 2;
  if (c.count > 1) variance += constants.severalDevices ** 2;
  for (const f of factors) {
    variance +=
      constants.varianceGain *
      (f.term === constants.allTerms ? f.x : (f.x * terms[f.term]) / seconds) ** 2 *
      f.variance;
  }
  const deviation = Math.sqrt(variance) * (Physics.isMoE(c.model) ? constants.moeGain : 1);
  const over = ceiling > 0 ? Math.min(seconds * ceiling, 1) : 1;

  const value = over / seconds;
  const [below, above] = table.reach[phase === DECODE && c.concurrency > 1 ? 1 : 0];
  const high = Math.max(Math.min(value * Math.exp(above * deviation), ceiling || Infinity), value);
  const rate = { value, low: value * Math.exp(-below * deviation), high };
  return { terms: terms.map((term) => term / over), seconds: seconds / over, ceiling, rate };
}
