/** Counts bytes, operations, memory and ceilings exactly as internal/physics does. No DOM. */
import { bufferShare, deviceOverhead, maxContext, maxUsers } from "go:physics";

export const GIB = 2 ** 30;

/** @param {CatalogModel} m */
export const isMoE = (m) => m.experts > 1;

/** @param {CatalogModel} m */
export const stateBytes = (m) => 4 * m.linear_layers * m.linear_state;

/**
 * The mean work of attending for one token, as the context grows between two lengths.
 * @param {CatalogModel} m
 * @param {number} from
 * @param {number} to
 */
export function attentionFLOPs(m, from, to) {
  const window = m.sliding_window;
  let seen = Math.min(from, window);
  if (from < window && to > from) {
    const growing = Math.min(to, window) - from;
    seen = (growing * (from + growing / 2) + (to - from - growing) * window) / (to - from);
  }
  const full = (m.full_attention_layers * (m.latent_dim || m.full_head_dim) * (from + to)) / 2;
  return 4 * (m.attention_heads || 4 * m.kv_heads) * (full + m.sliding_layers * m.head_dim * seen);
}

/** A model as stored, split by how a token uses each part. */
class Weights {
  /**
   * @param {CatalogModel} m
   * @param {CatalogQuantization} q
   * @param {number} sizeGiB
   */
  constructor(m, q, sizeGiB) {
    this.model = m;
    const total = (m.text_params_b || m.total_params_b) * 1e9;
    const unused = Math.max(total - m.active_params_b * 1e9, 0);
    let lookup = isMoE(m) ? 0 : unused;
    this.expertParams = isMoE(m)
      ? m.expert_params_b * 1e9 || Math.min(unused / Math.max(1 - this.expertShare(1), 0.01), 0.99 * total)
      : 0;
    const rest = total - lookup - this.expertParams;
    this.outputParams = Math.min(m.vocab_size * m.hidden_size, 0.45 * rest);
    this.sharedParams = rest - this.outputParams;
    if (!m.tied_embeddings) {
      lookup += this.outputParams;
      this.sharedParams -= this.outputParams;
    }
    lookup += (m.table_params_b ?? 0) * 1e9;
    const sharedBits = Math.max(q.bits_per_weight, isMoE(m) ? q.shared_bits : 0);
    this.sharedBytes = (this.sharedParams * sharedBits) / 8;
    this.expertBytes = (this.expertParams * (m.expert_bits || q.bits_per_weight)) / 8;
    this.outputBytes = (this.outputParams * Math.max(sharedBits, q.output_bits)) / 8;
    this.lookupBytes = (lookup * (q.output_bits >= 16 ? q.output_bits : q.bits_per_weight)) / 8;
    if (sizeGiB > 0) this.scaleTo(sizeGiB * GIB);
  }

  /** @param {number} bytes */
  scaleTo(bytes) {
    let scale = bytes / this.fileBytes();
    const rest = (bytes - this.expertBytes) / (this.fileBytes() - this.expertBytes);
    if (this.model.expert_bits > 0 && rest > 0.4 && rest < 2.5) scale = rest;
    else this.expertBytes *= scale;
    this.sharedBytes *= scale;
    this.outputBytes *= scale;
    this.lookupBytes *= scale;
  }

  /** @returns {number} */
  fileBytes() {
    return this.sharedBytes + this.expertBytes + this.outputBytes + this.lookupBytes;
  }

  /**
   * @param {number} tokens
   * @returns {number}
   */
  expertShare(tokens) {
    return isMoE(this.model) ? 1 - (1 - this.model.experts_per_token / this.model.experts) ** tokens : 0;
  }

  /** @param {number} tokens */
  stepBytes(tokens) {
    return this.sharedBytes + this.outputBytes + this.expertBytes * this.expertShare(tokens);
  }

  promptFLOPs() {
    return 2 * (this.sharedParams + this.expertParams * this.expertShare(1));
  }

  tokenFLOPs() {
    return this.promptFLOPs() + 2 * this.outputParams;
  }
}

/** A model loaded on one or more equal devices. */
export class System extends Weights {
  /**
   * @param {PredictCase} c
   * @param {{count: number, kvBits: number, hostLookup: boolean, hostLayers: number, hostExperts: number, cacheCopies: number}} placed
   */
  constructor(c, placed) {
    super(c.model, c.quantization, c.size_gib);
    this.device = c.device;
    this.memoryGB = c.memory_gb;
    this.bits = c.quantization.bits_per_weight;
    this.count = placed.count;
    this.kvBits = placed.kvBits;
    this.hostLookup = placed.hostLookup;
    this.hostLayers = placed.hostLayers;
    this.hostExperts = placed.hostExperts;
    this.cacheCopies = placed.cacheCopies;
  }

  /** The weights that are offloaded to the host's memory. */
  hostBytes() {
    return this.hostLayers * this.sharedBytes + this.hostExperts * this.expertBytes;
  }

  /** @param {number} tokens */
  hostStepBytes(tokens) {
    return this.hostLayers * this.sharedBytes + this.hostExperts * this.expertBytes * this.expertShare(tokens);
  }

  bandwidth() {
    return this.count * this.device.bandwidth_gb_s * 1e9;
  }

  /** @param {number} context */
  kvBytes(context) {
    const m = this.model;
    const full = m.full_attention_layers * (m.latent_dim || 2 * m.full_kv_heads * m.full_head_dim) * context;
    const sliding = m.sliding_layers * 2 * m.kv_heads * m.head_dim * Math.min(context, m.sliding_window);
    return ((full + sliding) * this.kvBits) / 8;
  }

  /**
   * The most tokens per second that each user can get without speculation.
   * @param {number} context
   * @param {number} users
   */
  decodeCeiling(context, users) {
    return this.bandwidth() / (this.stepBytes(1) + users * this.kvBytes(context));
  }

  /** In the fastest number format that the weights allow; 0 if unknown. */
  peakFLOPs() {
    let speedup = this.bits < 16 ? 4 : 2;
    if (this.bits <= 5 && this.device.matrix_units) speedup = 8;
    return this.count * this.device.fp16_dense_tflops * 1e12 * speedup;
  }

  /** The most prompt tokens per second; 0 if unknown. */
  prefillCeiling() {
    return this.peakFLOPs() / this.promptFLOPs();
  }

  /**
   * What so many users hold, against what there is, in bytes.
   * @param {number} context
   * @param {number} users
   */
  memory(context, users) {
    const own = this.device.kind === "gpu";
    const weights = this.fileBytes() - this.hostBytes() - (own && this.hostLookup ? this.lookupBytes : 0);
    const cache = users * this.userBytes(context);
    const overhead = this.count * deviceOverhead + bufferShare * weights;
    const usable = this.count * this.memoryGB * GIB * (this.device.usable_share || (own ? 0.98 : 0.92));
    const needed = weights + cache + overhead;
    const free = usable - weights - overhead;
    const mostUsers = free > 0 ? Math.min(Math.floor(free / Math.max(this.userBytes(context), 1)), maxUsers) : 0;
    return { weights, cache, overhead, usable, needed, exceeded: usable > 0 && needed > usable, mostUsers };
  }

  /** What the devices hold for one user. @param {number} context */
  userBytes(context) {
    return (this.kvBytes(context) * this.cacheCopies + stateBytes(this.model)) * (1 - this.hostLayers);
  }

  /** The longest that fits for so many users, up to the model's limit. @param {number} users */
  longestContext(users) {
    return Math.min(this.fillingContext(users), this.model.max_context || maxContext);
  }

  /** The longest that fits for so many users, whatever the model allows. @param {number} users */
  fillingContext(users) {
    const { usable, needed } = this.memory(0, 0);
    let longest = 0;
    for (let beyond = maxContext + 1; usable > needed && beyond - longest > 1; ) {
      const middle = Math.floor((longest + beyond) / 2);
      if (users * this.userBytes(middle) <= usable - needed) longest = middle;
      else beyond = middle;
    }
    return longest;
  }
}
