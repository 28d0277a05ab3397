/** Turns what someone stated, with any command line, into a question for the estimate. No DOM. */
import { usual } from "go:estimate";
import * as Flags from "../estimate/flags.js";
import { soldSizes } from "../estimate/placement.js";
import { numberOf } from "./question.js";

/**
 * The model, machine, runtime and work, at the usual settings.
 * @param {Estimates} known
 * @param {Stated} stated
 * @returns {PredictQuestion}
 */
export function questionOf(known, stated) {
  const number = (/** @type {string} */ name) => numberOf(stated, name) || undefined;
  const { model = "", device: machine = "", quantization = "", runtime = "", speculative = "" } = stated;
  const device = known.read({ model: known.tables.models[0].id, device: machine }).open?.device;
  let [memory_gb, ram_gb] = [number("memory"), number("ram")];
  if (device?.kind !== "gpu") [memory_gb, ram_gb] = [memory_gb ?? ram_gb, undefined];
  else if (memory_gb && memory_gb > Math.max(...soldSizes(device))) {
    const isTotal = soldSizes(device).includes(memory_gb / (number("count") ?? 1));
    [memory_gb, ram_gb] = [undefined, ram_gb ?? (isTotal ? undefined : memory_gb)];
  }
  const width = Number(/^(?:q|int)?(\d+)(?:[ -]?bits?)?$/i.exec(quantization)?.[1]);
  const file = known.tables.quantizations.find(
    ({ id }) => id === `Q${width}_K_M` || id === `Q${width}_K` || id === `IQ${width}_S`,
  )?.id;
  return {
    ...{ model, device: machine, count: number("count"), memory_gb, ram_gb, runtime },
    ...([4, 8, 16].includes(width) ? { bits: width } : { quantization: file ?? quantization }),
    ...{ prompt_tokens: number("prompt"), output_tokens: number("output"), context_depth: number("depth") },
    ...{ concurrency: number("users"), ram_bandwidth_gb_s: number("ram_bandwidth_gb_s") },
    speculative: { 0: "", 1: "draft" }[speculative] ?? speculative,
  };
}

/**
 * The stated settings. A figure is slow by the usual ones, so that a setting which costs speed shows as the cause.
 * @param {Stated} stated
 * @returns {Partial<Inputs>}
 */
export function settingsOf(stated) {
  const { backend, kv_cache, flash_attention, runtime_version, tensor_split } = stated;
  const numbers = ["ubatch", "power_limit_w", "tensor_parallel", "cpu_moe_layers"].map((name) => [
    name,
    numberOf(stated, name),
  ]);
  const all = [
    ...Object.entries({ backend, kv_cache, flash_attention, runtime_version, tensor_split }),
    ...numbers,
  ].filter(([, value]) => value);
  return Object.fromEntries(stated.gpu_layers ? [...all, ["gpu_layers", numberOf(stated, "gpu_layers")]] : all);
}

/** The command, with any flags that the sentence held. Flags alone are taken as those of the named runtime. @param {Stated} stated */
export function lineOf({ command = "", flags = "", runtime = "" }) {
  const program = Flags.programOf(runtime) ?? Flags.programOf(usual.local);
  const start = /^\s*-/.test(command) || !command ? program?.start.replace(" {model}", "") : "";
  return command || flags ? `${start} ${command} ${flags}`.trim() : "";
}

/**
 * The statement with what its command adds. The sentence outranks the command.
 * @param {Estimates} known
 * @param {Stated} typed
 * @returns {{stated: Stated, flags: Record<string, string>, unknown: string[], problem?: PredictProblem}} The flags are by their setting.
 */
export function withCommand(known, typed) {
  const command = lineOf(typed);
  const line = command ? Flags.read(command) : undefined;
  if (typeof line === "string")
    return { stated: typed, flags: {}, unknown: [], problem: { field: "command", message: line } };
  const { open: c, problems } = line ? known.read({ ...questionOf(known, typed), command }) : { problems: [] };
  if (!line || !c) return { stated: typed, flags: {}, unknown: [], problem: problems[0] };
  const { settings: flags } = line;
  const isShort = c.gpu_layers !== undefined && c.gpu_layers < c.model.layers;
  const offload = isShort || c.cpu_moe_layers > 0 ? "1" : flags.gpu_layers && c.gpu_layers !== undefined && "0";
  const added = {
    ...{ model: c.model.id, quantization: c.quantization?.id, runtime: typed.command && c.runtime, count: c.count },
    ...{ speculative: c.speculative || (typed.command && "0"), window: flags.server_context && c.server_context },
    ...{ kv_cache: c.kv_cache, flash_attention: c.flash_attention, ubatch: (flags.ubatch || flags.batch) && c.ubatch },
    ...{
      tensor_parallel: c.tensor_parallel,
      tensor_split: c.tensor_split,
      cpu_moe_layers: c.cpu_moe_layers,
      gpu_layers: isShort && String(c.gpu_layers),
      offload,
    },
  };
  const texts = (/** @type {object} */ values) =>
    Object.entries(values).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return { stated: Object.fromEntries([...texts(added), ...texts(typed)]), flags, unknown: line.unknown };
}
