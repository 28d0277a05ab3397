/** A case's defaults, checks and runtime, as in internal/predict's case.go and engines.go. No DOM. */
import * as rules from "go:predict";
import * as Numfmt from "../lib/numfmt.js";
import * as Physics from "./physics.js";

export const ENGINES = new Map(Object.entries(rules.engines));
export const BACKENDS = rules.backends;
const FORMAT_RUNTIMES = new Map(Object.entries(rules.formatRuntimes));
const VENDOR_BACKENDS = new Map(Object.entries(rules.vendorBackends));

/**
 * @param {Record<string, {Label: string}>} spellings
 * @param {string} name
 */
function usualName(spellings, name) {
  const key = name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[\s_.\p{Pd}]/gu, "");
  return Object.hasOwn(spellings, key) ? spellings[key].Label : name;
}

/** Sees through a version after the name, as in "vLLM 0.21". @param {string} name */
function runtimeNamed(name) {
  const first = usualName(rules.runtimeSpellings, name.split(" ")[0]);
  return ENGINES.has(first) ? first : usualName(rules.runtimeSpellings, name);
}

/** Finds the backend in "ROCm 7.2", "Vulkan (RADV)" or "BLAS,Metal". @param {string} name */
function backendNamed(name) {
  const named = name.split(/\P{L}+/u).map((word) => usualName(rules.backendSpellings, word));
  const known = named.find((label) => BACKENDS.includes(label));
  return known ?? (name.toLowerCase() === "blas" ? "CPU" : usualName(rules.backendSpellings, name));
}

/** @param {string} runtime */
export const engineOf = (runtime) => ENGINES.get(runtime) ?? runtime.toLowerCase();

/** @param {CatalogQuantization} q */
export const usualRuntime = (q) => FORMAT_RUNTIMES.get(q.family) ?? "llama.cpp";

/**
 * @param {CatalogDevice} d
 * @param {string} runtime
 */
export function usualBackend(d, runtime) {
  const own = VENDOR_BACKENDS.get(d.vendor.toLowerCase());
  if (d.kind === "cpu") return "CPU";
  return !own || (own === "SYCL" && engineOf(runtime) === "ggml") ? "Vulkan" : own;
}

/**
 * Whether a backend can run on a device.
 * @param {string} backend
 * @param {CatalogDevice} d
 */
export function drives(backend, d) {
  if (backend === "CPU" || d.kind === "cpu") return backend === "CPU" && d.kind === "cpu";
  const own = VENDOR_BACKENDS.get(d.vendor.toLowerCase());
  return !own || own === backend || ![...VENDOR_BACKENDS.values()].includes(backend);
}

/** @param {PredictCase} c */
export function ageOf(c) {
  if (c.runtime !== "llama.cpp") return "";
  if (c.runtime_version.startsWith(rules.pinnedCommit)) return "old";
  const build = Number(/^b?(\d{4})( |$)/.exec(c.runtime_version)?.[1] ?? Infinity);
  if (build >= rules.firstCurrentBuild) return "";
  return build < rules.firstAgingBuild ? "old" : "aging";
}

/**
 * @param {PredictQuestion} q
 * @param {Pick<PredictCase, "model" | "quantization" | "device">} facts
 * @returns {PredictCase}
 */
export function withDefaults(q, facts) {
  const runtime = runtimeNamed(q.runtime || usualRuntime(facts.quantization));
  return {
    ...facts,
    count: q.count ?? 1,
    memory_gb: q.memory_gb || facts.device.memory_gb,
    size_gib: q.size_gib || 0,
    runtime,
    runtime_version: q.runtime_version ?? "",
    backend: backendNamed(q.backend || usualBackend(facts.device, runtime)),
    flash_attention: (q.flash_attention ?? "").toLowerCase(),
    ubatch: q.ubatch || 0,
    kv_cache: (q.kv_cache || "f16").toLowerCase(),
    prompt_tokens: q.prompt_tokens ?? rules.usualPrompt,
    output_tokens: q.output_tokens ?? rules.usualOutput,
    context_depth: q.context_depth ?? 0,
    concurrency: q.concurrency ?? 1,
    load: (q.load || "steady").toLowerCase(),
  };
}

/**
 * The numbers and settings that make no sense.
 * @param {PredictCase} c
 */
export function check(c) {
  /** @type {PredictProblem[]} */
  const problems = rules.bounds
    .filter(({ field, low, high }) => !(c[field] >= low && c[field] <= high))
    .map(({ field, low, high }) => ({
      field,
      message: `must be between ${Numfmt.count(low)} and ${Numfmt.count(high)}`,
    }));
  if (problems.length > 0) return problems;
  if (Math.max(c.prompt_tokens, c.output_tokens) < 1) {
    problems.push({ field: "prompt_tokens", message: "a prompt or an output of at least one token is needed" });
  }
  const bits = (8 * c.size_gib * Physics.GIB) / (c.model.total_params_b * 1e9);
  if (c.size_gib > 0 && (bits < 0.8 || bits > 48)) {
    problems.push({
      field: "size_gib",
      message: `would be ${Numfmt.text(bits)} bits per weight; give the file's size in GiB`,
    });
  }
  if (Physics.kvBits(c.kv_cache) === 0)
    problems.push({ field: "kv_cache", message: "is no known type; try f16, fp8, q8_0 or q4_0" });
  if (!["", "on", "off"].includes(c.flash_attention))
    problems.push({ field: "flash_attention", message: "must be on or off" });
  if (c.load !== "steady" && c.load !== "batch") problems.push({ field: "load", message: "must be steady or batch" });
  return problems;
}

/**
 * The most tokens that one user holds.
 * @param {PredictCase} c
 */
export const context = (c) => c.context_depth + c.prompt_tokens + c.output_tokens;

/**
 * The context half way through the output.
 * @param {PredictCase} c
 */
export const decodeContext = (c) => context(c) - c.output_tokens / 2;

/** @param {PredictCase} c */
export const system = (c) => new Physics.System(c, engineOf(c.runtime) === "ggml");
