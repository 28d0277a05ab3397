/** A case's spelling and checks, as in internal/predict/case.go. No DOM. */
import { bounds, noSpeculation, usual } from "go:predict";
import * as Numfmt from "../lib/numfmt.js";
import { backendNamed, linkNamed } from "./backends.js";
import { GIB, isMoE } from "./physics.js";

/** What a question leaves open. */
export const OPEN = {
  ...{
    count: 1,
    memory_gb: 0,
    size_gib: 0,
    bits: 0,
    ubatch: 0,
    power_limit_w: 0,
    tensor_parallel: 0,
    cpu_moe_layers: 0,
  },
  ...{
    runtime: "",
    runtime_version: "",
    backend: "",
    flash_attention: "",
    kv_cache: "",
    speculative: "",
    interconnect: "",
  },
  ...{ ram_gb: 0, ram_bandwidth_gb_s: 0, prompt_tokens: usual.prompt, output_tokens: usual.output, context_depth: 0 },
  ...{ concurrency: 1, load: "", statistic: "" },
};

/**
 * @param {OpenCase} c
 * @returns {Requests}
 */
export const requestsOf = (c) => ({
  prompt: c.prompt_tokens,
  output: c.output_tokens,
  depth: c.context_depth,
  users: c.concurrency,
  batch: c.load === "batch" && c.concurrency > 1,
  statistic: c.statistic,
});

/** The most tokens that one user holds. @param {Requests} q */
export const context = (q) => q.depth + q.prompt + q.output;

/** The context half way through the output. @param {Requests} q */
export const decodeContext = (q) => context(q) - q.output / 2;

/** @param {OpenCase} c */
export const hostLayers = (c) => (c.gpu_layers === undefined ? 0 : c.model.layers - c.gpu_layers);

/** @param {OpenCase} c */
export const isOffloaded = (c) => c.cpu_moe_layers > 0 || hostLayers(c) > 0;

/** The rank of a median or a percentile, else 0. @param {string} statistic */
export function percentile(statistic) {
  const rank = statistic === "median" ? 50 : Number(/^p([\d.]+)$/.exec(statistic)?.[1]);
  return rank > 0 && rank < 100 ? rank : 0;
}

/**
 * The case with each word in its one spelling.
 * @param {CatalogNames} names
 * @param {OpenCase} asked
 */
export function spelt(names, asked) {
  const c = { ...asked, backend: backendNamed(asked.backend), interconnect: linkNamed(asked.interconnect) };
  for (const field of /** @type {const} */ (["flash_attention", "kv_cache", "load", "speculative", "statistic"]))
    c[field] = c[field].toLowerCase();
  // A bare width, such as 4bit, names one of MLX's files where MLX is what runs.
  const runtime = names.runtime(c.runtime);
  const isMLX = runtime ? runtime.formats?.includes("mlx") : c.device.vendor.toLowerCase() === "apple";
  if (c.quantization?.assumed && isMLX)
    c.quantization = names.quantization(`MLX-${c.quantization.id}`) ?? c.quantization;
  if (noSpeculation.includes(c.speculative)) c.speculative = "";
  if (c.statistic === "single") c.load ||= "batch";
  const rank = percentile(c.statistic);
  if (rank) c.statistic = rank === 50 ? "median" : `p${rank}`;
  else if (c.statistic !== "mean") c.statistic = "";
  if (c.statistic) c.load ||= "steady";
  c.runtime = names.runtime(c.runtime)?.name ?? c.runtime;
  if (c.gpu_layers !== undefined && (c.gpu_layers < 0 || c.gpu_layers >= c.model.layers)) c.gpu_layers = c.model.layers;
  c.cpu_moe_layers = Math.min(c.cpu_moe_layers, isMoE(c.model) ? c.model.layers : 0);
  return c.device.kind === "gpu" ? c : { ...c, gpu_layers: undefined, cpu_moe_layers: 0 };
}

/**
 * The numbers and settings that make no sense.
 * @param {CatalogNames} names
 * @param {OpenCase} c
 * @returns {PredictProblem[]}
 */
export function check(names, c) {
  const outside = bounds.filter(({ field, low, high }) => !(c[field] >= low && c[field] <= high));
  if (outside.length > 0)
    return outside.map(({ field, low, high }) => ({
      field,
      message: `must be between ${Numfmt.count(low)} and ${Numfmt.count(high)}`,
    }));
  const bits = (8 * c.size_gib * GIB) / (c.model.total_params_b * 1e9);
  /** @type {[boolean, string, string][]} */
  const rules = [
    [
      Math.max(c.prompt_tokens, c.output_tokens) < 1,
      "prompt_tokens",
      "a prompt or an output of at least one token is needed",
    ],
    [
      bits > 0 && (bits < 0.8 || bits > 48),
      "size_gib",
      `would be ${Numfmt.text(bits)} bits per weight; give the file's size in GiB`,
    ],
    [![0, 4, 8, 16].includes(c.bits), "bits", "must be 4, 8 or 16"],
    [
      c.tensor_parallel > 0 && c.count % c.tensor_parallel !== 0,
      "tensor_parallel",
      "must divide the number of devices",
    ],
    [c.kv_cache !== "" && !names.kvBits(c.kv_cache), "kv_cache", "is no known type; try f16, fp8, q8_0 or q4_0"],
    [!["", "on", "off"].includes(c.flash_attention), "flash_attention", "must be on or off"],
    [!["", "steady", "batch"].includes(c.load), "load", "must be steady or batch"],
  ];
  return rules.filter(([wrong]) => wrong).map(([, field, message]) => ({ field, message }));
}
