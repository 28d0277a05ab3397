/** A case's spelling and checks, as in internal/estimate/case.go. No DOM. */
import { inputs, mixedKinds, noSpeculation, switchWords } from "go:estimate";
import { maxContext } from "go:physics";
import * as Numfmt from "../lib/numfmt.js";
import { backendNamed, linkNamed } from "./backends.js";
import { statedShares, withoutIdleCards } from "./cards.js";
import { GIB, hostLayers, isMoE } from "./physics.js";
import { draftOf } from "./speculation.js";

export const PHASES = ["prefill", "decode", "wait"];
export const [PREFILL, DECODE, WAIT] = [0, 1, 2];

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

/**
 * The requests without what does not bear on a phase.
 * @param {Requests} q
 * @param {number} phase
 * @returns {Requests}
 */
export function requestsFor({ prompt, output, depth, users, batch, statistic }, phase) {
  if (phase === PREFILL) [users, batch] = [1, false];
  if (phase !== WAIT || users === 1 || batch) statistic = "";
  return { prompt, output: phase !== DECODE && users === 1 ? 0 : output, depth, users, batch, statistic };
}

/** The most tokens that one user holds. @param {Requests} q */
export const context = (q) => q.depth + q.prompt + q.output;

/** The context half way through the output. @param {Requests} q */
export const decodeContext = (q) => context(q) - q.output / 2;

/** @param {CatalogModel} m */
export const modelLimit = (m) => m.max_context || maxContext;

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
  for (const field of /** @type {const} */ ([
    "flash_attention",
    "kv_cache",
    "load",
    "speculative",
    "statistic",
    "shared_context",
    "prompt_kind",
  ]))
    c[field] = c[field].toLowerCase();
  // A bare width, such as 4bit, names one of MLX's files where MLX is what runs.
  const runtime = names.runtime(c.runtime);
  const isMLX = runtime ? runtime.formats?.includes("mlx") : c.device.vendor.toLowerCase() === "apple";
  if (c.quantization?.assumed && isMLX)
    c.quantization = names.quantization(`MLX-${c.quantization.id}`) ?? c.quantization;
  c.flash_attention = Object.hasOwn(switchWords, c.flash_attention)
    ? switchWords[c.flash_attention]
    : c.flash_attention.replace(/^auto/, "");
  if (Object.hasOwn(switchWords, c.shared_context)) c.shared_context = switchWords[c.shared_context];
  c.kv_cache = names.kvSpelling(c.kv_cache);
  if (names.kvBits(c.kv_cache) === 16) c.kv_cache = "f16";
  if (noSpeculation.includes(c.speculative)) c.speculative = "";
  const draft = draftOf(c.speculative);
  if (draft) c.speculative = `${draft.name}-${draft.tokens}`;
  if (mixedKinds.includes(c.prompt_kind)) c.prompt_kind = "";
  if (!c.speculative) [c.prompt_kind, c.acceptance_rate] = ["", 0];
  if (c.statistic === "single") c.load ||= "batch";
  const rank = percentile(c.statistic);
  if (rank) c.statistic = rank === 50 ? "median" : `p${rank}`;
  else if (c.statistic !== "mean") c.statistic = "";
  if (c.statistic) c.load ||= "steady";
  c.runtime = names.runtime(c.runtime)?.name ?? c.runtime;
  if (c.gpu_layers !== undefined && (c.gpu_layers < 0 || c.gpu_layers >= c.model.layers))
    [c.gpu_layers, c.pinned] = [undefined, true];
  c.cpu_moe_layers = Math.min(c.cpu_moe_layers, isMoE(c.model) ? c.model.layers : 0);
  const cards = c.device.members?.length;
  if (cards) [c.count, c.memory_gb] = [cards, c.device.memory_gb / cards];
  return c.device.kind === "gpu"
    ? withoutIdleCards(c)
    : { ...c, gpu_layers: undefined, cpu_moe_layers: 0, memory_gb: c.memory_gb || c.ram_gb };
}

/**
 * The numbers and settings that make no sense.
 * @param {CatalogNames} names
 * @param {OpenCase} c
 * @returns {PredictProblem[]}
 */
export function check(names, c) {
  const outside = inputs.flatMap(({ name: field, kind, low, high, choices }) => {
    const value = kind === "text" ? 0 : Number(c[field] ?? 0);
    if (!(value >= low && value <= high))
      return { field, message: `must be between ${Numfmt.count(low)} and ${Numfmt.count(high)}` };
    return c[field] && choices && !choices.includes(String(c[field]))
      ? { field, message: `must be ${choices.join(" or ")}` }
      : [];
  });
  if (outside.length > 0) return outside;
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
    [
      c.tensor_parallel > 0 && c.count % c.tensor_parallel !== 0,
      "tensor_parallel",
      "must divide the number of devices",
    ],
    [
      c.pipeline_parallel > 0 && c.count % (Math.max(c.tensor_parallel, 1) * c.pipeline_parallel) !== 0,
      "pipeline_parallel",
      "times the tensor parallelism must divide the number of devices",
    ],
    [
      c.tensor_split !== "" && (!/^\d+(\.\d+)?([,/]\d+(\.\d+)?)+$/.test(c.tensor_split) || !statedShares(c)),
      "tensor_split",
      "must give a number for each device, as 2,1",
    ],
    [
      c.speculative !== "" && !draftOf(c.speculative),
      "speculative",
      "is no known method; try MTP, EAGLE3, DFlash, draft or ngram, with any length as in MTP-2",
    ],
    [c.kv_cache !== "" && !names.kvBits(c.kv_cache), "kv_cache", "is no known type; try f16, fp8, q8_0 or q4_0"],
  ];
  return rules.filter(([wrong]) => wrong).map(([, field, message]) => ({ field, message }));
}
