/** Counts bytes, operations, memory and ceilings exactly as internal/physics does. No DOM. */
import { shares } from "go:physics";

export const GIB = 2 ** 30;

/** @param {CatalogModel} m */
export const isMoE = (m) => m.experts > 1;

/** @param {CatalogModel} m */
export const stateBytes = (m) => 4 * m.linear_layers * m.linear_state;

/** What a full attention layer caches of one token. @param {CatalogModel} m */
export const layerValues = (m) => m.latent_dim || 2 * m.full_kv_heads * m.full_head_dim;

/** @type {(m: CatalogModel, full: number, sliding: number) => number} */
export const cachedValues = (m, full, sliding) =>
  m.full_attention_layers * layerValues(m) * full + m.sliding_layers * 2 * m.kv_heads * m.head_dim * sliding;

/** The layers that -ngl leaves to the CPU. @param {OpenCase} c */
export const hostLayers = ({ model: { layers }, gpu_layers = layers }) =>
  gpu_layers < 0 || gpu_layers >= layers ? 0 : Math.min(layers + 1 - gpu_layers, layers);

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
export class Weights {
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
   * @param {{count: number, memoryGB: number, kvBits: number, cacheCopies: number}} placed
   */
  constructor(c, placed) {
    super(c.model, c.quantization, c.size_gib);
    this.device = c.device;
    this.memoryGB = placed.memoryGB;
    this.bits = c.quantization.bits_per_weight;
    this.count = placed.count;
    this.kvBits = placed.kvBits;
    const { layers, expert_layers, linear_layers } = c.model;
    const dense = isMoE(c.model) && !linear_layers ? layers - expert_layers : 0;
    this.hostLayers = hostLayers(c) / layers;
    this.hostExperts =
      Math.max(Math.min(Math.max(hostLayers(c), c.cpu_moe_layers), layers) - dense, 0) / (layers - dense);
    this.hostGBs = c.ram_bandwidth_gb_s;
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
    return (cachedValues(this.model, context, Math.min(context, this.model.sliding_window)) * this.kvBits) / 8;
  }

  /**
   * The most tokens per second that each user can get without speculation.
   * @param {number} context
   * @param {number} users
   */
  decodeCeiling(context, users) {
    const [bytes, onHost] = [this.stepBytes(1) + users * this.kvBytes(context), this.hostStepBytes(1)];
    return (
      1 /
      (this.hostGBs ? (bytes - onHost) / this.bandwidth() + onHost / (this.hostGBs * 1e9) : bytes / this.bandwidth())
    );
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

  isMac() {
    const { usable_share, kind, vendor } = this.device;
    return usable_share > 0 && kind === "unified" && vendor.toLowerCase() === "apple";
  }

  /** What the devices offer a runtime; 0 if unknown. */
  usableBytes() {
    const { usable_share, kind, form, memory_type } = this.device;
    let share =
      usable_share ||
      (kind !== "gpu" ? shares.shared : form === "server" && memory_type === "gddr" ? shares.checked : shares.card);
    if (this.isMac()) share = Math.min(share + shares.macStep * Math.log2(Math.max(this.memoryGB, 16) / 16), 1);
    return this.count * this.memoryGB * GIB * share;
  }

  /** The part of that which an older version of the operating system does not offer. */
  withheldBytes() {
    const share = this.memoryGB <= 32 ? shares.oldSmallMac : shares.oldMac;
    return this.isMac() ? Math.max(this.usableBytes() - this.count * this.memoryGB * GIB * share, 0) : 0;
  }
}
