/** Finds how many cards a team needs, and how many users those serve. No DOM. */
import { maxUsers } from "go:physics";
import { inSlices } from "../tools/page.js";
import { serves } from "./objectives.js";
import { countsOf } from "./offers.js";
import { pricedMemory } from "./prices.js";

/** The sizes of a group of cards that holds one copy of the model. */
const GROUPS = [8, 4, 2, 1];

/** @typedef {import("./objectives.js").Judged} Judged */
/** @typedef {(changes: Partial<PredictQuestion> & { device: string }) => Promise<Judged>} Trial */

/**
 * Where splitting each layer over all the cards won't serve, several copies on fewer cards each may.
 * @param {Trial} trial
 * @param {Parameters<Trial>[0]} machine
 */
async function arrange(trial, machine) {
  const usual = await trial(machine);
  const { count, tensor_parallel: widest } = usual.prediction.case;
  if (usual.verdict !== "fail" || !usual.prediction.decode_tps) return usual;
  for (const size of GROUPS.filter((size) => size < widest && count % size === 0)) {
    const copies = await trial({ ...machine, tensor_parallel: size });
    if (serves(copies)) return copies;
    if (!copies.prediction.decode_tps) break;
  }
  return usual;
}

/**
 * Tries each number of a device in turn, up to the first that serves.
 * @param {Trial} trial
 * @param {Parameters<Trial>[0]} machine
 * @param {number[]} counts
 */
export async function climb(trial, machine, counts) {
  const steps = [];
  for (const count of counts) {
    const step = await arrange(trial, { ...machine, count });
    steps.push(step);
    if (serves(step) || step.verdict === "unknown") break;
  }
  return steps;
}

/**
 * The machines that serve, the cheapest first. It tries no device that is too dear to be among the first so many,
 * once one surely serves, unless the reader priced it.
 * @param {Trial} trial
 * @param {import("./prices.js").Prices} prices
 * @param {CatalogDevice[]} devices
 * @param {number} wanted
 */
export async function cheapest(trial, prices, devices, wanted) {
  const one = (/** @type {CatalogDevice} */ device) => prices.total({ device, count: 1 });
  const price = (/** @type {Judged} */ { prediction }) => prices.total(prediction.case);
  /** @type {Judged[]} */
  const ranked = [];
  await inSlices(
    devices.toSorted((a, b) => one(a) - one(b)),
    async (device) => {
      const cheaper = ranked.filter((judged) => price(judged) < one(device));
      if (cheaper.length >= wanted && cheaper.some(({ verdict }) => verdict === "pass") && !prices.own.has(device.id))
        return;
      const steps = await climb(trial, { device: device.id, memory_gb: pricedMemory(device) }, countsOf(device));
      ranked.push(...steps.filter(serves));
    },
  );
  return ranked.sort((a, b) => price(a) - price(b));
}

/**
 * The most users that a setup serves, and a few loads around that. Its file and runtime stay as they are.
 * @param {Trial} trial
 * @param {Prediction} prediction
 */
export async function loadsOf(trial, { case: c }) {
  const { count, memory_gb, ram_gb, ram_bandwidth_gb_s, runtime, tensor_parallel } = c;
  const setup = {
    device: c.device.id,
    quantization: c.quantization.id,
    count,
    memory_gb,
    ram_gb,
    ram_bandwidth_gb_s,
    runtime,
    tensor_parallel,
  };
  const at = (/** @type {number} */ concurrency) => trial({ ...setup, concurrency });
  let [most, beyond] = serves(await at(c.concurrency)) ? [c.concurrency, maxUsers + 1] : [0, c.concurrency];
  while (beyond - most > 1) {
    const middle = Math.min(Math.floor((most + beyond) / 2), 2 * most + 1);
    if (serves(await at(middle))) most = middle;
    else beyond = middle;
  }
  const doubled = [0.125, 0.25, 0.5, 1, 2].map((share) => share * 2 ** Math.floor(Math.log2(Math.max(most, 4))));
  const loads = new Set([1, ...doubled, most, c.concurrency].filter((users) => users >= 1 && users <= maxUsers));
  return { most, loads: await Promise.all([...loads].sort((a, b) => a - b).map(at)) };
}
