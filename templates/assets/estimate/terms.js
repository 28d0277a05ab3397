/** Each term's time before any fitted factor, as in internal/estimate/terms.go. No DOM. */
import { constants, unstatedRAMGBs, usual } from "go:estimate";
import { decodeContext, percentile } from "./case.js";
import { attentionFLOPs, stateBytes } from "./physics.js";
import { drafterBytes, draftPasses, stepYield } from "./speculation.js";

/** @typedef {import("./setup.js").Setup} Setup */
/** @typedef {Record<string, number>} Bases By the term's name; one that is absent is 0. */

/** @param {PredictCase} c */
export const isFullWidth = (c) => c.quantization.bits_per_weight >= 16 && !c.model.expert_bits;

const hostFLOPs = (/** @type {number} */ bandwidthGBs) =>
  1.2e12 * Math.min(bandwidthGBs / 80, (bandwidthGBs / 80) ** 0.7);

/**
 * The operations and bytes per second that work on one token.
 * @param {PredictCase} c
 * @param {string} engine
 */
export function ratesOf(c, engine) {
  const d = c.device;
  const together = Math.max(c.tensor_parallel, 1);
  const ratio = d.matrix_units ? 3 : 1;
  const guess = d.kind === "cpu" ? hostFLOPs(d.bandwidth_gb_s) / 1e12 : d.bandwidth_gb_s / 30;
  const own = d.vector_fp32_tflops || d.fp16_dense_tflops / ratio || guess;
  const matrix = together * (d.fp16_dense_tflops || own * ratio) * 1e12;
  const vector = together * own * 1e12;
  const cores = (d.kind === "cpu" && d.compute_units) || Infinity;
  const share = isFullWidth(c) ? constants.floatShare : constants.quantizedShare;
  const unpacking = d.matrix_units ? 4 * vector * Math.max(matrix / (4 * vector), 1) ** share : vector;
  const [generation, lanes] = (d.pcie ?? "").split("x").map(Number);
  const ram = c.ram_bandwidth_gb_s || unstatedRAMGBs;
  return {
    matrix,
    vector,
    bandwidth: together * Math.min(d.bandwidth_gb_s * 1e9, cores * constants.coreBandwidth),
    decoding: engine === "server" ? Math.max(vector, matrix / 3) : vector,
    kernel: engine === "server" ? matrix : unpacking,
    link: constants.linkBandwidth[c.interconnect || "PCIe"],
    slot: 0.1e9 * 2 ** (generation || 4) * (lanes || 8),
    hostBandwidth: ram * 1e9,
    host: hostFLOPs(ram),
  };
}

/**
 * How many of a prompt's tokens one pass takes.
 * @param {Setup} s
 * @param {number} prompt
 */
export function passTokens(s, prompt) {
  return Math.min(Math.max(prompt, 1), s.case.ubatch > 1 ? s.case.ubatch : (usual.pass[s.engine] ?? usual.pass.server));
}

const activationBytes = (/** @type {CatalogModel} */ m) => 8 * m.layers * (m.hidden_size || 4096);

/**
 * @param {Setup} s
 * @param {Requests} q
 * @param {number} users Those that one replica decodes at once.
 * @param {number} promptSeconds The time of a token of their prompts.
 * @returns {Bases}
 */
export function decodeBases(s, q, users, promptSeconds) {
  const { rates: r, system: w } = s;
  const { model: m, tensor_parallel } = s.case;
  const shares = Math.max(tensor_parallel, 1);
  const context = decodeContext(q);
  const onCard = 1 - w.hostLayers;
  const onHost = 2 * (w.hostLayers * w.sharedParams + w.hostExperts * w.expertParams * w.expertShare(1));
  const flops = w.tokenFLOPs() - onHost;
  const cache = users * (w.kvBytes(context) * w.cacheCopies + 2 * stateBytes(m));
  const tokens = users * (1 + s.drafted);
  const attention = users * Math.sqrt(1 + s.drafted) * attentionFLOPs(m, context, context);
  const narrow = (/** @type {number} */ width) => (flops * Math.min(width - 1, constants.narrowBatch)) / r.decoding;
  /** @type {Bases} */
  const b = {
    weights: (w.stepBytes(1) - w.hostStepBytes(1)) / r.bandwidth,
    experts:
      ((1 - w.hostExperts) * w.expertBytes * (w.expertShare(tokens ** constants.distinctUsers) - w.expertShare(1))) /
      r.bandwidth,
    cache: (onCard * cache) / r.bandwidth,
    unpack: flops / r.decoding,
    attention: (onCard * attention) / r.decoding,
    narrow: narrow(users),
    batch: (flops * (users - 1 + Math.max(tokens - Math.max(users, constants.narrowBatch + 1), 0))) / r.matrix,
    layers: m.layers * 1e-6,
    users: (users - 1) ** 0.7 * m.layers * 1e-6,
    token: 1e-6,
    exchange: Math.log2(shares) * m.layers * 1e-6,
    link: ((tokens - 1) * activationBytes(m) * (1 - 1 / shares)) / r.link,
    ram: (w.hostStepBytes(tokens ** constants.distinctUsers) + w.hostLayers * cache) / r.hostBandwidth,
    cpu: (tokens * onHost + 4 * w.hostLayers * attention) / r.host,
    visit: w.hostExperts * m.layers * 1e-6,
    drafter: (draftPasses(s) * (drafterBytes(s, w.expertShare(users)) + w.outputBytes)) / r.bandwidth,
    drafts: draftPasses(s) * 1e-6,
    check: narrow(tokens) - narrow(users),
    rollback: s.draft ? users ** 0.7 * m.layers * 1e-6 : 0,
  };
  if (s.draft) for (const name in b) b[name] /= stepYield(s);
  b.prompts = q.batch ? 0 : (((users - 1) * q.prompt) / Math.max(q.output, 1)) * promptSeconds;
  return b;
}

/**
 * @param {Setup} s
 * @param {Requests} q
 * @param {number} tokens Those that go through the model together.
 * @returns {Bases}
 */
export function prefillBases(s, q, tokens) {
  const { rates: r, system: w } = s;
  const { model: m, tensor_parallel, flash_attention } = s.case;
  const attention = attentionFLOPs(m, q.depth, q.depth + Math.max(q.prompt, 1));
  const sent = tokens >= constants.sentBatch;
  /** @type {Bases} */
  const b = {
    multiply: w.promptFLOPs() / r.kernel,
    experts: (2 * w.expertParams * w.expertShare(tokens) * Math.min(constants.expertTile / tokens, 1)) / r.kernel,
    attention: attention / r.kernel,
    scores: flash_attention === "off" ? attention / (4 * (m.latent_dim || m.full_head_dim || 128)) / r.bandwidth : 0,
    state: stateBytes(m) / r.vector,
    weights: w.stepBytes(tokens) / r.bandwidth / tokens,
    activations: activationBytes(m) / 8 / r.bandwidth,
    layers: (m.layers * 1e-6) / tokens,
    tokens: m.layers * 1e-6,
    exchange: (activationBytes(m) * (1 - 1 / Math.max(tensor_parallel, 1))) / r.link,
    send: sent ? w.hostStepBytes(tokens / 4) / r.slot / tokens : 0,
    cpu: sent ? 0 : w.hostStepBytes(tokens) / r.hostBandwidth / tokens,
  };
  if (s.stages > 1 && !s.offloaded) {
    const passes = Math.max(q.prompt / tokens, 1);
    const overlap = Math.sqrt((passes * s.stages) / (passes + s.stages - 1));
    for (const name in b) b[name] /= overlap;
  }
  return b;
}

/**
 * @param {Requests} q
 * @param {{users: number, admitted: number, prompt: number, shared: number, step: number}} load
 * @returns {Bases}
 */
export function waitBases(q, { users, admitted, prompt, shared, step }) {
  const room = (users / admitted - 1) * (prompt + q.output * step);
  if (q.batch) return { batch: admitted * shared, room };
  const [few, wave] = [(admitted ** 0.3 - 1) * shared, (admitted - 1) * shared];
  const rank = percentile(q.statistic);
  const skew = rank > 50 || q.statistic === "mean" ? 1 : 0;
  const reach = rank > 50 ? Math.log(50 / (100 - rank)) / Math.log(10) : 0;
  return {
    ...{ own: prompt, start: 1e-3, step, admit: (admitted - 1) * 1e-3, room, few, wave },
    ...{ "few-mean": skew * few, "wave-mean": skew * wave, "few-tail": reach * few, "wave-tail": reach * wave },
  };
}
