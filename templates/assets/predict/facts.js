/** Makes a model or a device outside the catalog, as internal/catalog's describe.go does. No DOM. */
import * as Physics from "../estimate/physics.js";

/** @type {CatalogModel} */
const BLANK_MODEL = {
  id: "",
  name: "",
  total_params_b: 0,
  active_params_b: 0,
  text_params_b: 0,
  layers: 0,
  hidden_size: 0,
  vocab_size: 0,
  tied_embeddings: false,
  max_context: 0,
  attention_heads: 0,
  kv_heads: 0,
  head_dim: 0,
  full_attention_layers: 0,
  full_kv_heads: 0,
  full_head_dim: 0,
  sliding_layers: 0,
  sliding_window: 0,
  latent_dim: 0,
  linear_layers: 0,
  linear_state: 0,
  expert_layers: 0,
  experts: 0,
  experts_per_token: 0,
  expert_ffn: 0,
  shared_expert_ffn: 0,
  expert_params_b: 0,
  expert_bits: 0,
};

/**
 * @param {Partial<CatalogModel>} facts Each is already within its own limits.
 * @returns {{model: CatalogModel, problems: PredictProblem[]}}
 */
export function model(facts) {
  const m = { ...BLANK_MODEL, ...facts };
  const moe = Physics.isMoE(m);
  const others = m.sliding_layers + m.linear_layers;
  /** @type {[boolean, string, string][]} */
  const rules = [
    [!m.total_params_b, "total_params_b", "is needed"],
    [!m.layers, "layers", "is needed"],
    [!m.kv_heads && !m.latent_dim, "kv_heads", "is needed, or a latent size"],
    [!m.head_dim && !m.latent_dim, "head_dim", "is needed, or a latent size"],
    [
      !moe && m.active_params_b > 0 && m.active_params_b < 0.4 * m.total_params_b,
      "experts",
      "is needed where so few parameters are active",
    ],
    [moe && !m.active_params_b, "active_params_b", "is needed with experts"],
    [m.active_params_b > m.total_params_b, "active_params_b", "is more than all the parameters"],
    [m.expert_params_b >= m.total_params_b, "expert_params_b", "must be less than all the parameters"],
    [
      m.full_attention_layers + others > m.layers,
      "layers",
      "is less than the full, sliding and linear layers together",
    ],
    [m.sliding_layers > 0 && !m.sliding_window, "sliding_window", "is needed with sliding layers"],
    [
      moe && (m.experts_per_token < 1 || m.experts_per_token > m.experts),
      "experts_per_token",
      "must be between 1 and the number of experts",
    ],
  ];
  m.active_params_b ||= m.total_params_b;
  m.full_kv_heads ||= m.kv_heads;
  m.full_head_dim ||= m.head_dim;
  m.full_attention_layers ||= Math.max(m.layers - others, 0);
  return { model: m, problems: rules.filter(([wrong]) => wrong).map(([, field, message]) => ({ field, message })) };
}

/**
 * A device with the architecture of another, and none of its memory.
 * @param {CatalogDevice} like
 * @param {number} bandwidth GB/s
 * @param {number} tflops 0 if unknown
 * @returns {CatalogDevice}
 */
export function device(like, bandwidth, tflops) {
  const d = {
    ...like,
    id: "",
    name: "",
    short_name: "",
    memory_gb: 0,
    other_memory_gb: undefined,
    unverified: undefined,
    members: undefined,
  };
  if (tflops !== like.fp16_dense_tflops) {
    d.vector_fp32_tflops = like.fp16_dense_tflops && (like.vector_fp32_tflops * tflops) / like.fp16_dense_tflops;
    d.power_limit_w = 0;
  }
  return { ...d, bandwidth_gb_s: bandwidth, fp16_dense_tflops: tflops };
}

/**
 * The facts that only repeat what the others imply. Left in the form, they would overrule an edit of those.
 * @param {Record<string, number>} m
 */
export function redundant(m) {
  const implied = {
    active_params_b: m.total_params_b,
    full_kv_heads: m.kv_heads,
    full_head_dim: m.head_dim,
    full_attention_layers: m.layers - m.sliding_layers - m.linear_layers,
  };
  return Object.entries(implied).flatMap(([name, value]) => (m[name] && m[name] === value ? name : []));
}
