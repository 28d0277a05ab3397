/** Completes a question to one setup, as in internal/estimate/placement.go. No DOM. */
import { limits, mostSlots, usual } from "go:estimate";
import { allocated, search } from "./allocate.js";
import { hasIdleCards, onFastestCard } from "./cards.js";
import { context, DECODE, isOffloaded, requestsOf } from "./case.js";
import { Corrected } from "./correct.js";
import { choose, conversing } from "./defaults.js";
import { fits, isRoomy, slotContext, slotsBytes, weigh } from "./memory.js";
import { GIB, isMoE } from "./physics.js";
import { shown } from "./range.js";
import { engineOf, shards } from "./setup.js";

/** @typedef {import("./setup.js").Setup} Setup */

/** Whether a run of this setup held about so many tokens. @type {(m: Corrected, tokens: number) => boolean} */
export const wasRun = (m, tokens) =>
  m
    .ownRuns()
    .some(
      ({ case: o, figures }) =>
        o.memory_gb <= m.case.memory_gb &&
        figures.some((f) => Math.max(context(f) + limits.shortContext, o.server_context) >= tokens),
    );

/** Whether the setup starts, by the arithmetic or by a run. @type {(m: Corrected, q: Requests) => boolean} */
export const holds = (m, q) => fits(weigh(m.setup, q)) || (m.case.slots <= 1 && wasRun(m, slotContext(m.setup, q)));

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
    d.members ||
    d.kind === "cpu" ||
    soldSizes(d).some((size) => Math.abs(stated - size) <= 0.1 * size)
  )
    return c;
  let note = `${d.short_name} was never sold with ${stated} GB`;
  if (stated > largest)
    note += `, so ${largest} GB is assumed${d.kind === "gpu" ? "; if that is the computer's RAM, give it as RAM" : ""}`;
  return { ...c, memory_gb: Math.min(stated, largest), notes: [...c.notes, `${note}.`] };
}

/** The sizes of the device to try, the usual one first. @type {(c: OpenCase, offersRAM: boolean) => number[]} */
function sizesFor(c, offersRAM) {
  const own = c.device.memory_gb;
  if (c.memory_gb) return [c.memory_gb];
  if (!own && c.device.kind === "unified" && c.device.id) return usual.sharedSizes;
  return soldSizes(c.device).filter((size) => size === own || (size > own && !offersRAM && !isOffloaded(c)));
}

/**
 * Tries the devices alone, then a split with RAM if that is offered, and then, for a named file, a shorter context.
 * @param {Knowledge} known
 * @param {OpenCase} asked
 */
export function place(known, asked) {
  const q = requestsOf(asked);
  const offersRAM = (asked.ram_gb > 0 || asked.ram_bandwidth_gb_s > 0) && !asked.pinned && !isOffloaded(asked);
  const least = q.users === 1 ? usual.context : q.batch ? 0 : usual.teamContext;
  let first;
  for (const memory_gb of sizesFor(asked, offersRAM)) {
    const c = choose(known, { ...asked, memory_gb });
    if (!c) return undefined;
    const m = settled(known, c, least);
    const keepsOffRAM = !offersRAM || q.users === 1 || m.setup.engine !== "ggml" || fits(conversing(known, c));
    if (keepsOffRAM && holds(m, q)) return asked.runtime ? m : onBestCards(c, m, least);
    first ??= { m, c };
  }
  const split = first && offersRAM && offloaded(known, first.c, least);
  if (split || !first) return split || undefined;
  const short = (asked.quantization || isOffloaded(asked)) && settled(known, first.c, 0);
  return short && holds(short, q) ? short : first.m;
}

/** @type {(known: Knowledge, open: PredictCase, leastContext: number) => Corrected} */
function settled(known, open, leastContext) {
  const c = { ...open, load: open.load || "steady", statistic: open.statistic || "median" };
  if (isOffloaded(c)) c.ram_bandwidth_gb_s ||= usual.ramGBs;
  return new Corrected(known, allocated(known, c, leastContext));
}

/** Whether llama.cpp's -sm tensor is known to work. @param {Corrected} m */
export function canShard({ known, setup: s, case: c }) {
  const isPlain = !isMoE(c.model) && !c.model.latent_dim && !c.model.linear_layers;
  const suits =
    c.backend === "CUDA" && c.interconnect !== "network" && c.flash_attention === "on" && c.kv_cache === "f16";
  const modelSuits = shards(c.model, c.count) && (isPlain || known.tables.seen[`sharded model=${c.model.id}`]);
  return Boolean(c.runtime === usual.local && s.stages > 1 && !s.offloaded && !hasIdleCards(c) && suits && modelSuits);
}

/**
 * Splits each layer across the cards if that clearly gains, and lets the fastest of unlike cards work alone unless all of them do.
 * @type {(c: PredictCase, m: Corrected, leastContext: number) => Corrected}
 */
function onBestCards(c, m, leastContext) {
  if (c.tensor_parallel || c.tensor_split) return m;
  const q = requestsOf(c);
  const chat = { prompt: usual.prompt, output: usual.output, depth: 0, users: 1, batch: false, statistic: "" };
  /** @type {(a: Corrected, over: Corrected) => boolean} */
  const gains = (a, over) =>
    a.formula.time(DECODE, chat).seconds * limits.clearGain <= over.formula.time(DECODE, chat).seconds;
  const split = canShard(m) && settled(m.known, { ...c, tensor_parallel: c.count }, leastContext);
  const best = split && holds(split, q) && gains(split, m) ? split : m;
  if (!c.device.members || c.runtime !== usual.local) return best;
  const alone = settled(m.known, onFastestCard(c), leastContext);
  const servesAsMuch = alone.case.server_context === m.case.server_context && alone.case.slots === m.case.slots;
  return isRoomy(weigh(alone.setup, q)) && servesAsMuch && !gains(best, alone) ? alone : best;
}

/** The fastest split that keeps the margin. @type {(known: Knowledge, c: PredictCase, least: number) => Corrected | undefined} */
function offloaded(known, c, least) {
  if (c.device.kind !== "gpu" || engineOf(known.names, c.runtime) !== "ggml") return undefined;
  const q = requestsOf(c);
  const expertSteps = isMoE(c.model) && c.runtime !== usual.managed ? c.model.layers : 0;
  const allSteps = expertSteps + c.model.layers - 1;
  const split = (/** @type {number} */ step, /** @type {number} */ ubatch) => ({
    ...{ ...c, ubatch, fills: false, cpu_moe_layers: Math.min(step, expertSteps) },
    gpu_layers: step > expertSteps ? allSteps + 1 - step : undefined,
  });
  /** @type {(step: number, pass: number, slots: number) => boolean} */
  const hasRoom = (step, pass, slots) => {
    const s = allocated(known, split(step, pass), least);
    return isRoomy(weigh(s, q)) && s.case.slots >= slots;
  };
  const expertsSuffice = expertSteps > 0 && hasRoom(expertSteps, c.ubatch || usual.largePass, 1);
  const pass = c.ubatch || (expertsSuffice ? usual.largePass : 0);
  const step = expertsSuffice
    ? 1 + search(expertSteps - 1, (i) => hasRoom(i + 1, pass, c.slots || Math.min(q.users, mostSlots)))
    : Math.max(1 + search(allSteps, (i) => hasRoom(i + 1, pass, 1)), expertSteps);
  const m = step <= allSteps ? settled(known, split(step, pass), least) : undefined;
  return m && fitsRAM(m.setup, q) ? m : undefined;
}

/** @type {(s: Setup, q: Requests) => number} */
const hostBytes = (s, q) => s.system.hostBytes() + s.system.lookupBytes + s.system.hostLayers * slotsBytes(s, q);

/** @type {(s: Setup, q: Requests) => boolean} */
export const fitsRAM = (s, q) =>
  !s.case.ram_gb || !s.offloaded || hostBytes(s, q) + limits.systemRAM * GIB <= s.case.ram_gb * GIB;

/** @type {(s: Setup, q: Requests) => PredictOffload} */
export function offloadOf(s, q) {
  const { model, cpu_moe_layers, gpu_layers = model.layers } = s.case;
  const flag =
    `${s.hostLayers > 0 ? `-ngl ${gpu_layers}` : ""}${cpu_moe_layers > 0 ? ` --n-cpu-moe ${cpu_moe_layers}` : ""}`.trim();
  return { flag, gpu_layers, cpu_moe_layers, ram_gib: shown(hostBytes(s, q) / GIB) };
}
