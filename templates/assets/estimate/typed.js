/** Turns a typed command into a case's inputs, as in internal/estimate/typed.go. No DOM. */
import { cacheNames, inputs, unstated, usual } from "go:estimate";
import { cardSizes, onlyCard, partsOf } from "./cards.js";
import { modelLimit } from "./case.js";
import { bareFile, publishes, releasedFile } from "./files.js";

/** @typedef {import("./flags.js").Line} Line */

/** @type {(steps: [number, number][], gb: number) => number} */
const byMemory = (steps, gb) => steps.findLast(([least]) => gb >= least)?.[1] ?? 0;

/**
 * The model and the quantization that a command names.
 * @param {Knowledge} known
 * @param {Line} line
 */
export function namesIn(known, { settings }) {
  if (settings.repository && settings.model) return [settings.model, ""];
  const name = (settings.repository || settings.model || "").replace(/^hf\.co\//, "");
  const [repository, tag] = name.split(/:(.*)/s);
  const file = name.slice(name.lastIndexOf("/") + 1).replace(/\.gguf$/, "");
  const isSame = (/** @type {string} */ a, /** @type {string} */ b) => a.toLowerCase() === b.toLowerCase();
  for (const m of known.tables.models) {
    for (const d of publishes(known, m).downloads ?? []) {
      if (d.format === "gguf" && isSame(d.name, repository)) return [m.id, tag || bareFile(m)];
      if (isSame(d.name, name)) return [m.id, d.quantizations?.[0] ?? bareFile(m)];
    }
    if (name && isSame(m.hf_repo ?? "", name)) return [m.id, releasedFile(m)];
    const rest = file.slice(m.id.length + 1);
    if (file.startsWith(`${m.id}-`) && known.names.quantization(rest)) return [m.id, rest];
  }
  return [name, ""];
}

/** The layers' worth of experts that -ot rules send to RAM. @param {CatalogModel} m @param {string} rules */
function expertsOnHost(m, rules) {
  const patterns = rules.split(",").filter((rule) => rule.endsWith("=CPU") && !/\)[*+{]/.test(rule));
  const tensors = ["up", "gate", "down"].flatMap((part) =>
    Array.from({ length: m.layers }, (_, i) => `blk.${i}.ffn_${part}_exps.weight`),
  );
  try {
    const matcher = new RegExp(patterns.map((rule) => rule.slice(0, -4).replaceAll("/d", "\\d")).join("|"));
    return patterns.length > 0 ? Math.floor(tensors.filter((name) => matcher.test(name)).length / 3) : 0;
  } catch {
    return 0; // The pattern is none.
  }
}

/**
 * Where llama.cpp is told to put the layers.
 * @param {OpenCase} c
 * @param {Line["settings"]} s
 * @param {(setting: string) => number} whole
 * @returns {Partial<Inputs>}
 */
function layersOf(c, s, whole) {
  const { gpu_layers = "auto", tensor_split = "", split_mode } = s;
  /** @type {Partial<Inputs>} */
  const typed = {
    cpu_moe_layers: Math.max(whole("cpu_moe_layers"), expertsOnHost(c.model, s.tensors_on_host ?? "")),
    tensor_split,
  };
  if (["", "auto", "-1"].includes(gpu_layers)) typed.ram_bandwidth_gb_s = usual.ramGBs;
  else typed.gpu_layers = gpu_layers === "all" ? c.model.layers : whole("gpu_layers");
  const { members } = c.device;
  if (c.count === 1 && !members) c.count = Math.max(partsOf(tensor_split).length, 1);
  c.count = Math.max(c.count, members?.length ?? 0);
  if (split_mode === "none")
    typed.tensor_split = c.count > 1 ? onlyCard(Math.min(Math.max(whole("main_gpu"), 0), c.count - 1), c.count) : "";
  else if (split_mode === "tensor") typed.tensor_parallel = c.count;
  else if (split_mode === "row") c.refusal = "Recent builds of llama.cpp no longer load with -sm row.";
  else if (!tensor_split && c.count > 1 && typed.gpu_layers !== undefined) typed.tensor_split = cardSizes(c).join();
  return typed;
}

/**
 * States what a command sets and the case leaves open, and what its runtime does by itself.
 * @param {OpenCase} c
 * @param {Line} line
 */
export function applyCommand(c, { program: { runtime }, settings: s, unknown }) {
  /** @type {PredictProblem[]} */
  const problems = [];
  const number = (/** @type {string} */ setting) => {
    const [, digits, suffix] = /^(-?\d+(?:\.\d+)?)([kK]?)$/.exec(s[setting] ?? "") ?? [];
    if (!digits && !["", "auto", "all"].includes(s[setting] ?? ""))
      problems.push({
        field: "command",
        message: `gives ${setting.replaceAll("_", " ")} as “${s[setting].slice(0, 40)}”, which is no number`,
      });
    return Math.min(Math.max(Number(digits ?? 0), 0) * ({ k: 1000, K: 1024 }[suffix] ?? 1), 1e9);
  };
  const whole = (/** @type {string} */ setting) => Math.floor(number(setting));
  const cache = s.kv_cache || s.kv_bits || "";
  const method = s.speculative || (s.draft_model ? "draft" : "none");
  /** @type {Partial<Inputs> & Pick<Inputs, "server_context" | "slots" | "ubatch">} */
  const typed = {
    ...{ runtime, flash_attention: s.flash_attention, shared_context: s.shared_context },
    ...{ server_context: whole("server_context"), slots: whole("slots"), ubatch: whole("ubatch") },
    kv_cache: Object.entries(cacheNames[runtime] ?? {}).find(([, spelt]) => spelt === cache)?.[0] ?? cache,
    speculative: method === "none" ? "" : method + (whole("draft_tokens") > 0 ? `-${s.draft_tokens}` : ""),
  };
  const memory = c.memory_gb || c.device.memory_gb;
  if (runtime === usual.local) {
    Object.assign(typed, layersOf(c, s, whole));
    if (cache || s.value_cache) typed.kv_cache = `${cache || "f16"}/${s.value_cache || "f16"}`;
    if (!typed.slots) [typed.slots, typed.shared_context] = [unstated.ggmlSlots, typed.shared_context || "on"];
    typed.ubatch = Math.min(typed.ubatch || usual.pass.ggml, whole("batch") || unstated.ggmlBatch);
    c.fills = !typed.server_context;
  } else if (runtime === usual.managed) {
    [typed.slots, typed.ram_bandwidth_gb_s] = [Math.max(typed.slots, 1), usual.ramGBs];
    typed.server_context =
      typed.slots *
      Math.min(whole("slot_context") || byMemory(unstated.managedContexts, memory * c.count), modelLimit(c.model));
  } else if (runtime !== usual.mac) {
    typed.server_context ||= c.model.max_context;
    typed.slots ||= byMemory(unstated.serverSlots, memory);
    [typed.tensor_parallel, typed.pipeline_parallel] = [whole("tensor_parallel") || 1, whole("pipeline_parallel") || 1];
    if (runtime === usual.serving)
      typed.gpu_memory_utilization = number("gpu_memory_utilization") || unstated.serverShare;
    c.count = typed.tensor_parallel * typed.pipeline_parallel * (whole("data_parallel") || 1);
  }
  for (const { name, kind } of inputs) {
    const isOpen = kind === "optional" ? c[name] === undefined : !c[name];
    if (isOpen && typed[name] !== undefined) Object.assign(c, { [name]: typed[name] });
  }
  c.unknownFlags = unknown;
  return problems;
}
