/** Where the weights go, and what would make them fit, as in internal/estimate/placement.go. No DOM. */
import { limits, usual } from "go:estimate";
import * as Numfmt from "../lib/numfmt.js";
import { context, DECODE, hostLayers, isOffloaded, requestsOf } from "./case.js";
import { choose, filesFor, holds, loads, settled, setupOf } from "./defaults.js";
import { GIB, isMoE } from "./physics.js";
import { roughly, shown } from "./range.js";
import { engineOf } from "./setup.js";
import { time } from "./timing.js";

/** @param {CatalogDevice} d */
export const soldSizes = (d) => [d.memory_gb, ...(d.other_memory_gb ?? [])].sort((a, b) => a - b);

/**
 * Questions a size that the device was never sold with, and does not believe one above them all.
 * @param {OpenCase} c
 * @returns {OpenCase}
 */
export function withSoldMemory(c) {
  const { device: d, memory_gb: stated } = c;
  const largest = Math.max(...soldSizes(d));
  if (
    !stated ||
    !largest ||
    !d.id ||
    d.kind === "cpu" ||
    soldSizes(d).some((size) => Math.abs(stated - size) <= 0.1 * size)
  )
    return c;
  let note = `${d.short_name} was never sold with ${stated} GB`;
  if (stated > largest)
    note += `, so ${largest} GB is assumed${d.kind === "gpu" ? "; if that is the computer's RAM, give it as RAM" : ""}`;
  return { ...c, memory_gb: Math.min(stated, largest), notes: [...c.notes, `${note}.`] };
}

/**
 * @param {Knowledge} known
 * @param {OpenCase} c
 */
export function place(known, c) {
  const offersRAM = c.ram_gb > 0 || c.ram_bandwidth_gb_s > 0;
  const own = c.device.memory_gb;
  const sizes = c.memory_gb
    ? [c.memory_gb]
    : soldSizes(c.device).filter((size) => size === own || (size > own && !offersRAM && !isOffloaded(c)));
  let first;
  for (const memory_gb of sizes) {
    const m = choose(known, { ...c, memory_gb });
    if (!m || holds(m, m.requests())) return m;
    first ??= m;
  }
  return offersRAM && !isOffloaded(c) ? (offloaded(known, { ...c, memory_gb: sizes[0] }) ?? first) : first;
}

/**
 * The fastest split that fits, if one does.
 * @param {Knowledge} known
 * @param {OpenCase} open
 */
function offloaded(known, open) {
  const runtime = open.runtime || usual.local;
  const files = filesFor(known, open, runtime);
  if (
    open.device.kind !== "gpu" ||
    engineOf(known.names, runtime) !== "ggml" ||
    !files[0] ||
    !loads(known, runtime, files[0])
  )
    return undefined;
  const c = {
    ...open,
    runtime,
    quantization: files[files.length - 1],
    ram_bandwidth_gb_s: open.ram_bandwidth_gb_s || usual.ramGBs,
  };
  const expertSteps = isMoE(c.model) ? c.model.layers : 0;
  const steps = c.model.layers + expertSteps;
  const split = (/** @type {number} */ step) => ({
    ...c,
    cpu_moe_layers: Math.min(step, expertSteps),
    gpu_layers: step > expertSteps ? steps - step : undefined,
  });
  let [step, beyond] = [1, steps + 1];
  while (step < beyond) {
    const middle = (step + beyond) >> 1;
    if (setupOf(known, split(middle)).memory(requestsOf(c)).exceeded) step = middle + 1;
    else beyond = middle;
  }
  if (step > steps) return undefined;
  const m = settled(known, split(step));
  return !c.ram_gb || hostBytes(m.setup, m.requests()) + limits.systemRAM * GIB <= c.ram_gb * GIB ? m : undefined;
}

/**
 * @param {import("./setup.js").Setup} s
 * @param {Requests} q
 */
export const hostBytes = ({ system: w }, q) =>
  w.hostBytes() + w.lookupBytes + w.hostLayers * q.users * w.kvBytes(context(q));

/**
 * @param {import("./setup.js").Setup} s
 * @param {Requests} q
 * @returns {PredictOffload}
 */
export function offloadOf(s, q) {
  const { model, cpu_moe_layers } = s.case;
  const gpu_layers = model.layers - hostLayers(s.case);
  const flag =
    `${gpu_layers < model.layers ? `-ngl ${gpu_layers}` : ""}${cpu_moe_layers > 0 ? ` --n-cpu-moe ${cpu_moe_layers}` : ""}`.trim();
  return { flag, gpu_layers, cpu_moe_layers, ram_gib: shown(hostBytes(s, q) / GIB) };
}

/**
 * Single changes that would make a case fit, the best advice first.
 * @param {Knowledge} known
 * @param {import("./correct.js").Corrected} m
 */
export function remedies(known, m) {
  const [c, q] = [m.case, m.requests()];
  const fits = (/** @type {Partial<PredictCase>} */ change) => setupOf(known, { ...c, ...change }).fits(q);
  /** @type {[boolean, string][]} */
  const all = [];
  const longest = m.setup.system.longestContext(1);
  if (longest >= 256) all.push([longest >= context(q) / 2, `a context of at most ${Numfmt.count(longest)} tokens`]);
  if (fits({ kv_cache: "q8_0" })) all.push([true, "an 8-bit KV cache"]);
  const split = offloaded(known, { ...c, ram_gb: 0 });
  if (split) {
    const { ram_gib, flag } = offloadOf(split.setup, q);
    const speed = 1 / time(split, DECODE, { ...q, output: Math.max(q.output, 1), users: 1, batch: false }).value;
    const ram = Numfmt.count(Math.ceil(ram_gib + limits.systemRAM));
    all.push([speed >= 10 && ram_gib < 128, `${ram} GB of system RAM and ${flag}, at about ${roughly(speed)} tok/s`]);
  }
  const widest = known.tables.quantizations
    .filter(
      (file) =>
        loads(known, c.runtime, file) &&
        !file.shared_bits &&
        file.bits_per_weight < c.quantization.bits_per_weight &&
        !c.model.expert_bits,
    )
    .sort((a, b) => b.bits_per_weight - a.bits_per_weight)
    .find((quantization) => fits({ quantization, size_gib: 0 }));
  if (widest) all.push([widest.bits_per_weight >= 3.3, `the ${widest.id} quantization`]);
  const size = soldSizes(c.device).find((memory_gb) => memory_gb > c.memory_gb && fits({ memory_gb }));
  if (size) all.push([true, `the ${Numfmt.count(size)} GB version`]);
  const { needed, usable } = m.setup.system.memory(context(q), 1);
  all.push([true, `a device with ${Numfmt.count(Math.ceil((c.memory_gb * needed) / usable))} GB`]);
  for (let count = c.count + 1; count <= limits.mostDevices && c.device.kind === "gpu"; count++) {
    if (!fits({ count, tensor_parallel: 0 })) continue;
    all.push([true, `${Numfmt.count(count)} of these devices`]);
    break;
  }
  return all.sort(([a], [b]) => Number(b) - Number(a)).map(([, text]) => text);
}
