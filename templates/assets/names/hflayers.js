/** Counts the kinds of layer in a config.json, exactly as internal/catalog/hfconfig/layers.go does. No DOM. */
import { layerLists } from "go:hfconfig";

/** @typedef {import("./hfconfig.js").Shape} Shape */
/** @typedef {Record<"full" | "sliding" | "linear" | "dense" | "expert", number>} Kinds */

export const MAX_VALUE = 1e9;

/** A usable size, or 0. */
export const usable = (/** @type {unknown} */ value) =>
  typeof value === "number" && value >= 1 && value <= MAX_VALUE ? Math.floor(value) : 0;

/**
 * A list's items, or a text's letters.
 * @param {unknown} value
 * @returns {any[]}
 */
export const list = (value) => (Array.isArray(value) || typeof value === "string" ? [...value] : []);

/** Leaves out the layers that follow the last one to predict further tokens. */
const perLayer = (/** @type {Shape} */ s, /** @type {string} */ key) => list(s.config[key]).slice(0, s.layers);
const isPositive = (/** @type {unknown} */ item) => typeof item === "number" && item > 0;
const sum = (/** @type {number[]} */ numbers) => numbers.reduce((a, b) => a + b, 0);

/** The heads that share one KV head, for each block that attends. */
const attending = (/** @type {any[]} */ blocks) =>
  blocks
    .map((block) => (block?.attention?.no_op === true ? 0 : usable(block?.attention?.n_heads_in_group)))
    .filter(Boolean);

/**
 * Restates what is given layer by layer under the keys that hold for all layers. It leaves a key in place where it can't.
 * @param {Shape} s
 */
export function fold(s) {
  const { config } = s;
  const blocks = perLayer(s, "block_configs");
  const groups = attending(blocks);
  const width = sum(
    blocks.map((block) => 256 * Math.ceil(Math.floor((2 * (Number(block?.ffn?.ffn_mult) || 0) * s.hidden) / 3) / 256)),
  );
  if (groups.length > 0 && width !== 0) {
    config.num_key_value_heads = Math.round(sum(groups.map((group) => s.heads / group)) / groups.length);
    config.intermediate_size = width / s.layers;
  } else if (blocks.length > 0) config.block_configs = true;

  const own = config.per_layer_config ?? {};
  const full = perLayer(s, "layer_types").flatMap((kind, i) =>
    kind === "full_attention" ? [[1, 2, 3].map((digits) => own[String(i).padStart(digits, "0")]).find(Boolean)] : [],
  );
  const sizes = (/** @type {any} */ layer) => [usable(layer.head_dim), usable(layer.num_key_value_heads)];
  const isAlike = (/** @type {any} */ layer) =>
    layer &&
    sizes(layer).join() === sizes(full[0]).join() &&
    Object.keys(layer).length === sizes(layer).filter(Boolean).length;
  if (full.length > 0 && full.length === Object.keys(own).length && full.every(isAlike))
    Object.assign(config, {
      global_head_dim: full[0].head_dim,
      num_global_key_value_heads: full[0].num_key_value_heads,
      per_layer_config: null,
    });
}

/**
 * The kinds that a key lists, or why they can't be read.
 * @param {Shape} s
 * @returns {Kinds | string | undefined}
 */
function listedKinds(s) {
  const { key, kinds } = layerLists.find(({ key }) => perLayer(s, key).length > 0) ?? {};
  if (!key || !kinds) return undefined;
  const items = perLayer(s, key).map(String);
  if (items.length < s.layers) return `its ${key} lists ${items.length} layers of ${s.layers}`;
  const strange = items.find((item) => !Object.hasOwn(kinds, item));
  if (strange !== undefined)
    return `its ${key} holds "${strange.slice(0, 40)}", a kind of layer that is not understood`;
  const count = (/** @type {string} */ kind) => items.filter((item) => kinds[item] === kind).length;
  return {
    full: count("full"),
    sliding: count("sliding"),
    linear: count("linear"),
    dense: count("dense"),
    expert: count("expert"),
  };
}

/** @param {Shape} s */
function expertLayers(s) {
  const [flags, types, numbers] = [
    perLayer(s, "moe_layer_freq"),
    perLayer(s, "mlp_layer_types"),
    s.config.moe_layers_enum,
  ];
  if (s.experts().count === 0) return 0;
  if (flags.length > 0) return flags.filter(isPositive).length;
  if (types.length > 0) return types.filter((kind) => kind !== "dense").length;
  if (typeof numbers === "string" && numbers) return Math.min(numbers.split(",").length, s.layers);
  const dense = s.size("first_k_dense_replace num_dense_layers") + list(s.config.mlp_only_layers).length;
  return Math.floor(
    Math.max(s.layers - dense, 0) / (s.size("decoder_sparse_step interleave_moe_layer_step moe_layer_freq") || 1),
  );
}

/**
 * Counts the layers by how they attend, and by how they feed forward, or says why it can't.
 * @param {Shape} s
 * @returns {Kinds | string}
 */
export function kindsOf(s) {
  const { layers } = s;
  const blocks = perLayer(s, "block_configs");
  if (blocks.length > 0) return { full: attending(blocks).length, sliding: 0, linear: 0, dense: layers, expert: 0 };
  const ratios = perLayer(s, "compress_ratios");
  const listed = ratios.length > 0 ? undefined : listedKinds(s);
  if (typeof listed === "string") return listed;
  if (listed && listed.dense + listed.expert > 0) return { ...listed, sliding: 0 }; // each layer is one block
  const fullList = list(s.config.linear_attn_config?.full_attn_layers);
  const [interval, pattern] = [s.size("full_attention_interval"), s.size("sliding_window_pattern")];
  let [sliding, linear] = [0, 0];
  if (ratios.length > 0) sliding = layers - ratios.filter(isPositive).length;
  else if (listed) ({ sliding, linear } = listed);
  else if (fullList.length > 0) linear = Math.max(layers - fullList.length, 0);
  else if (interval > 0) linear = layers - Math.floor(layers / interval);
  else sliding = pattern > 0 ? layers - Math.floor(layers / pattern) : layers;
  if (s.window === 0) sliding = 0;
  const expert = expertLayers(s);
  return { full: layers - sliding - linear, sliding, linear, dense: layers - expert, expert };
}

/**
 * The values that a layer caches for each token, where heads share them.
 * @param {Shape} s
 */
export function latentDim(s) {
  const ratios = perLayer(s, "compress_ratios").filter((ratio) => isPositive(ratio) && ratio >= 1);
  if (ratios.length > 0) return Math.ceil(sum(ratios.map((ratio) => s.headDim(true) / ratio)) / ratios.length);
  const rank = s.size("kv_lora_rank");
  return rank && rank + s.size("qk_rope_head_dim");
}
