/** Reads a model's facts from a Hugging Face config.json, exactly as internal/catalog/hfconfig does. No DOM. */
import {
  classDefaults,
  idleKey,
  maxBytes,
  mostUnread,
  readKeys,
  shapingKey,
  tiedByDefault,
  ungated,
} from "go:hfconfig";
import * as Numfmt from "../lib/numfmt.js";
import * as Layers from "./hflayers.js";

const MAX_LAYERS = 10000;
const CLASS_DEFAULTS = new Map(Object.entries(classDefaults));

/** @param {unknown} value */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

export class Shape {
  /** @param {Record<string, any>} whole */
  constructor(whole) {
    const parts = [whole, whole.text_config, whole.llm_config, whole.language_config].filter(isObject);
    const merged = Object.fromEntries(parts.flatMap(Object.entries));
    const stated = Object.entries(merged).filter(([, value]) => value !== null);
    /** @type {Record<string, any>} */
    this.config = { ...CLASS_DEFAULTS.get(merged.model_type), ...Object.fromEntries(stated) };
    this.layers =
      this.size("num_hidden_layers n_layer n_layers num_layers") || Layers.list(this.config.layers_block_type).length;
    this.hidden = this.size("hidden_size n_embd d_model");
    this.heads = this.size("num_attention_heads n_head n_heads");
    this.vocabulary = this.size("vocab_size padded_vocab_size");
    this.matrices = ungated.includes(this.config.model_type) ? 2 : 3;
    this.window =
      this.config.use_sliding_window === false
        ? 0
        : this.size("sliding_window sliding_window_size attention_chunk_size");
  }

  /**
   * The first of the keys that holds a usable number, or 0.
   * @param {string} keys
   * @returns {number}
   */
  size(keys) {
    return (
      keys
        .split(" ")
        .map((key) => Layers.usable(this.config[key]))
        .find(Boolean) ?? 0
    );
  }

  get denseWidth() {
    return this.size("intermediate_size_mlp intermediate_size n_inner ffn_dim ffn_hidden_size") || 4 * this.hidden;
  }

  get tied() {
    const { tie_word_embeddings: stated, model_type: type } = this.config;
    return typeof stated === "boolean" ? stated : tiedByDefault.some((start) => String(type).startsWith(start));
  }

  /** @param {boolean} full */
  kvHeads(full) {
    const single = this.config.multi_query === true && this.config.new_decoder_architecture !== true;
    const usual = single
      ? 1
      : this.size("num_key_value_heads num_kv_heads multi_query_group_num num_attention_groups") || this.heads;
    return this.size(full ? "num_global_key_value_heads" : "swa_num_key_value_heads") || usual;
  }

  /** @param {boolean} full */
  headDim(full) {
    if (full && this.size("global_head_dim")) return this.size("global_head_dim");
    const keys =
      (!full && this.size("swa_head_dim")) ||
      this.size("head_dim attention_head_dim kv_channels") ||
      Math.ceil(this.hidden / this.heads);
    const values = (!full && this.size("swa_v_head_dim")) || this.size("v_head_dim");
    return values === 0 || this.size("kv_lora_rank") > 0 ? keys : Math.ceil((keys + values) / 2);
  }

  /** @param {boolean} full */
  attentionParams(full) {
    const { hidden, heads } = this;
    const [outputRank, width] = [this.size("o_lora_rank"), heads * this.headDim(full)];
    if (outputRank > 0)
      return (
        this.size("q_lora_rank") * (hidden + width) +
        hidden * this.headDim(full) +
        outputRank * (width + this.size("o_groups") * hidden)
      );
    const rank = this.size("kv_lora_rank");
    if (rank === 0) return 2 * hidden * this.headDim(full) * (heads + this.kvHeads(full));
    const [plain, rotary, value, queryRank] = ["qk_nope_head_dim", "qk_rope_head_dim", "v_head_dim", "q_lora_rank"].map(
      (key) => this.size(key),
    );
    const query = queryRank > 0 ? queryRank * (hidden + heads * (plain + rotary)) : hidden * heads * (plain + rotary);
    return query + hidden * (rank + rotary) + rank * heads * (plain + value) + heads * value * hidden;
  }

  /** The parameters and the state of a gated-delta, Mamba or convolution layer. */
  linearLayer() {
    const { hidden } = this;
    const values = this.size("linear_num_value_heads") * this.size("linear_value_head_dim");
    const keyDim = this.size("linear_key_head_dim");
    if (values > 0)
      return {
        params: hidden * (2 * this.size("linear_num_key_heads") * keyDim + 3 * values),
        state: values * keyDim,
      };
    const [deltaHeads, deltaDim] = ["num_heads", "head_dim"].map((key) =>
      Layers.usable(this.config.linear_attn_config?.[key]),
    );
    if (deltaHeads > 0) return { params: 4 * hidden * deltaHeads * deltaDim, state: deltaHeads * deltaDim * deltaDim };
    const inner = this.size("mamba_num_heads mamba_n_heads") * this.size("mamba_head_dim mamba_d_head") || 2 * hidden;
    const stateSize = this.size("ssm_state_size mamba_d_state");
    if (stateSize === 0) return { params: 4 * hidden * hidden, state: 0 };
    return {
      params: hidden * (3 * inner + 2 * this.size("n_groups mamba_n_groups") * stateSize),
      state: inner * stateSize,
    };
  }

  experts() {
    const count = this.size("num_local_experts num_experts n_routed_experts moe_num_experts");
    if (count < 2) return { count: 0, perToken: 0, params: 0, shared: 0 };
    const width = this.size("moe_intermediate_size expert_intermediate_size intermediate_size") || 4 * this.hidden;
    const ownWidth =
      this.size(
        "shared_expert_intermediate_size moe_shared_expert_intermediate_size shared_intermediate_size share_expert_dim",
      ) || this.size("n_shared_experts num_shared_experts") * width;
    const sharedWidth = this.config.enable_moe_block === true ? this.denseWidth : ownWidth;
    const latent = this.size("moe_latent_size routed_expert_hidden_size");
    return {
      count,
      perToken: Math.min(
        this.size("num_experts_per_tok num_experts_per_token experts_per_token top_k_experts moe_topk moe_top_k moe_k"),
        count,
      ),
      params: this.matrices * (latent || this.hidden) * width,
      shared: this.hidden * (this.matrices * sharedWidth + count + 2 * latent),
    };
  }
}

/**
 * @param {Shape} s
 * @param {Layers.Kinds} kinds
 */
function factsOf(s, kinds) {
  const experts = s.experts();
  const linear = s.linearLayer();
  const { tied } = s;
  const lookedUp = s.layers * s.size("hidden_size_per_layer_input") * s.size("vocab_size_per_layer_input");
  const routed = kinds.expert * experts.count * experts.params;
  const always =
    s.vocabulary * s.hidden * (tied ? 1 : 2) +
    kinds.full * s.attentionParams(true) +
    kinds.sliding * s.attentionParams(false) +
    kinds.linear * linear.params +
    kinds.dense * s.matrices * s.hidden * s.denseWidth +
    kinds.expert * experts.shared;
  const billions = (/** @type {number} */ params) => Numfmt.round(params / 1e9, 4);
  return {
    total_params_b: billions(always + routed + lookedUp),
    active_params_b: billions(always + kinds.expert * experts.perToken * experts.params),
    layers: s.layers,
    hidden_size: s.hidden,
    vocab_size: s.vocabulary,
    tied_embeddings: tied,
    max_context: s.size("max_position_embeddings n_positions max_seq_len seq_length"),
    attention_heads: s.heads,
    kv_heads: s.kvHeads(false),
    head_dim: s.headDim(false),
    full_attention_layers: kinds.full,
    full_kv_heads: s.kvHeads(true),
    full_head_dim: s.headDim(true),
    sliding_layers: kinds.sliding,
    sliding_window: kinds.sliding && s.window,
    latent_dim: Layers.latentDim(s),
    linear_layers: kinds.linear,
    linear_state: kinds.linear && Math.min(linear.state, Layers.MAX_VALUE),
    expert_layers: routed && kinds.expert,
    experts: routed && experts.count,
    experts_per_token: routed && experts.perToken,
    expert_params_b: billions(routed),
    expert_bits: routed > 0 && s.config.quantization_config?.quant_method === "mxfp4" ? 4.25 : 0,
  };
}

/**
 * Words the keys about layers, experts or attention that are set and not understood.
 * @param {Shape} s
 */
function unread({ config }) {
  const [shaping, idle] = [new RegExp(shapingKey), new RegExp(idleKey)];
  const isSet = (/** @type {any} */ value) =>
    typeof value === "object" && value ? Object.keys(value).length > 0 : value;
  const isRead = (/** @type {string} */ key) =>
    readKeys.includes(key) || (key === "block_configs" && Array.isArray(config[key]));
  const keys = Object.keys(config).filter(
    (key) => isSet(config[key]) && !isRead(key) && shaping.test(key) && !idle.test(key),
  );
  const named = keys.sort().slice(0, mostUnread).join(", ");
  return named && `These keys of the config are not understood, so the model's size and speed may be wrong: ${named}.`;
}

/** @param {string} text */
function decode(text) {
  try {
    return JSON.parse(text.trim().replace(/-?\b(Infinity|NaN)\b/g, "0")); // Python writes these
  } catch {
    return undefined;
  }
}

/**
 * The facts under the names of the catalog's columns, with a warning of keys not understood, or else why there are none.
 * @param {string} text
 * @returns {{facts?: Record<string, number | boolean>, warning?: string, fault?: string}}
 */
export function parse(text) {
  if (text.length > maxBytes) return { fault: `it is larger than ${maxBytes >> 20} MiB, so it is no config.json` };
  const whole = decode(text);
  if (!isObject(whole)) return { fault: "it is not a JSON object; give the whole of the model's config.json" };
  if (whole.is_encoder_decoder === true)
    return { fault: "it describes an encoder-decoder model, and only decoders are predicted" };
  const s = new Shape(whole);
  const needed = {
    num_hidden_layers: s.layers > MAX_LAYERS ? 0 : s.layers,
    hidden_size: s.hidden,
    num_attention_heads: s.heads,
    vocab_size: s.vocabulary,
    num_experts_per_tok: s.experts().count > 0 ? s.experts().perToken : 1,
  };
  const missing = Object.entries(needed).find(([, value]) => value === 0);
  if (missing) return { fault: `it has no usable ${missing[0]}` };
  Layers.fold(s);
  const kinds = Layers.kindsOf(s);
  return typeof kinds === "string" ? { fault: kinds } : { facts: factsOf(s, kinds), warning: unread(s) };
}
