/** What a setup is, in the words by which effects choose it, as in internal/estimate/traits.go. No DOM. */
import { limits, unstatedRAMGBs, usual } from "go:estimate";
import { isForServers } from "./backends.js";
import { isMoE } from "./physics.js";
import { isFullWidth } from "./terms.js";

const UNSEEN = "?";

/**
 * @param {import("./setup.js").Setup} s
 * @returns {Record<string, string | false>}
 */
export function traitsOf(s) {
  const c = s.case;
  const { device: d, model: m } = c;
  return {
    publisher: UNSEEN,
    engine: s.engine,
    runtime: c.runtime,
    backend: c.backend,
    flash: c.flash_attention === "off" && "off",
    kv: s.system.kvBits < 16 && "quantized",
    link: c.interconnect,
    sharded: s.case.tensor_parallel > 1 && "yes",
    split: s.stages > 1 && "layers",
    drafts: Boolean(s.draft) && "yes",
    ram: c.ram_bandwidth_gb_s === 0 && "unstated",
    device: d.id || UNSEEN,
    vendor: d.kind === "cpu" ? "cpu" : d.vendor.toLowerCase() || UNSEEN,
    family: d.family || UNSEEN,
    kind: d.kind,
    memory: d.memory_type,
    class: isForServers(d) ? "server" : "own",
    laptop: d.form === "laptop" && "yes",
    dies: d.dies > 1 && "several",
    matrix: !d.matrix_units && "none",
    unrated: !d.fp16_dense_tflops && "yes",
    model: m.id || UNSEEN,
    moe: isMoE(m) && "yes",
    hybrid: m.linear_layers > 0 && "yes",
    latent: m.latent_dim > 0 && "yes",
    sliding: m.sliding_layers > 0 && "yes",
    quantization: m.expert_bits ? usual.native[0] : c.quantization.id,
    format: m.expert_bits ? "block" : c.quantization.family,
    width: isFullWidth(c) ? "full" : "quantized",
  };
}

/**
 * @param {import("./setup.js").Setup} s
 * @returns {Record<string, number>}
 */
export function measuresOf(s) {
  const c = s.case;
  const { power_limit_w: watts, vector_fp32_tflops: vector, bandwidth_gb_s } = c.device;
  return {
    compute: Math.log(s.rates.vector / Math.max(c.tensor_parallel, 1) / 30e12),
    bandwidth: Math.log(bandwidth_gb_s / 600),
    bits: Math.log(c.quantization.bits_per_weight / 5),
    age: Math.log((1 + s.age) / (1 + limits.undatedAge)),
    shares: Math.log(Math.max(c.tensor_parallel, 1)),
    old: Math.max(s.age - 1.5, 0),
    hidden: c.model.hidden_size > 0 ? Math.log(c.model.hidden_size / 4096) : 0,
    power: watts > 0 && vector > 0 ? Math.log(watts / vector / 7) : 0,
    limit: watts > 0 && c.power_limit_w > 0 ? Math.max(Math.log(watts / c.power_limit_w), 0) : 0,
    ram: c.ram_bandwidth_gb_s > 0 ? Math.log(c.ram_bandwidth_gb_s / unstatedRAMGBs) : 0,
  };
}
