/** Other setups that start, or are clearly faster, as in internal/estimate/changes.go. No DOM. */
import { limits, placeholder, usual } from "go:estimate";
import * as Numfmt from "../lib/numfmt.js";
import { longestContext } from "./allocate.js";
import { hasIdleCards, onFastestCard, openShares } from "./cards.js";
import { context, modelLimit } from "./case.js";
import { filesOf, loads, publishes } from "./files.js";
import { isRoomy, slotContext, weigh } from "./memory.js";
import { narrowCache } from "./obstacles.js";
import { canShard, soldSizes } from "./placement.js";
import { roughly } from "./range.js";
import { roundTo } from "./round.js";
import { MTP } from "./speculation.js";

/** @typedef {import("./correct.js").Corrected} Corrected */
/** @typedef {{text: string, rank: number, answer?: Prediction}} Remedy */

/** The answer to a case, if that starts. @param {Knowledge} known @param {OpenCase} c */
export function started(known, c) {
  const { prediction } = known.answer(c, "figures");
  return prediction && prediction.kind !== "none" ? prediction : undefined;
}

/** @type {(kind: string, words: string, a: Prediction) => PredictChange} */
export function changeTo(kind, words, { command, decode_tps, ttft_ms, memory: { needed_gib } }) {
  const gives = [
    decode_tps && `writes ${decode_tps.text}`,
    ttft_ms && kind !== "speculative" && `starts after ${ttft_ms.text}`,
  ];
  const text = `${words} ${gives.filter(Boolean).join(", ")} and needs ${Numfmt.text(needed_gib)} GiB.`;
  return { kind, text, command, decode_tps, ttft_ms, needed_gib };
}

/** Lets the layers and the micro-batch be chosen again. @param {OpenCase} c */
const openSplit = (c) => ({
  ...{ gpu_layers: undefined, cpu_moe_layers: 0, ...openShares(c), ubatch: 0, flash_attention: "", pinned: false },
  ram_bandwidth_gb_s: c.ram_bandwidth_gb_s || usual.ramGBs,
});

/** @type {(a: Prediction, other: Prediction) => number} */
function gainOf(a, other) {
  const decode = a.decode_tps && other.decode_tps ? other.decode_tps.value / a.decode_tps.value : 1;
  const keepsPace = decode * limits.clearGain >= 1 || a.queued > other.queued;
  return Math.max(
    decode,
    a.ttft_ms && other.ttft_ms && keepsPace ? Math.sqrt(a.ttft_ms.value / other.ttft_ms.value) : 1,
  );
}

/** The single changes that clearly speed a setup up. @param {Corrected} m @param {Prediction} a */
export function improvements(m, a) {
  const { known, setup: s, case: c } = m;
  const [split, slots] = [openSplit(c), { server_context: 0, slots: 0 }];
  const drafts = [2, 3].map((tokens) => ({ speculative: `${MTP}-${tokens}`, ...openShares(c) }));
  const ownSlots = {
    ...split,
    slots: 0,
    shared_context: "",
    server_context: Math.floor(a.memory.context) * c.concurrency,
  };
  /** @type {[string, string, unknown, ...Partial<OpenCase>[]][]} */
  const tries = [
    ["flash_attention", "With flash attention", c.flash_attention === "off", { flash_attention: "on" }],
    ["offload", "With the best split and settings", s.offloaded, split, ownSlots],
    [
      "kv_cache",
      "With an 8-bit KV cache",
      s.offloaded && c.kv_cache === "f16",
      { ...split, kv_cache: narrowCache(s.engine) },
    ],
    [
      "context",
      `With a context of ${Numfmt.count(usual.context)} tokens`,
      s.offloaded && a.memory.context > 2 * usual.context,
      { ...split, ...slots, shared_context: "" },
    ],
    ["slots", "With a slot for each user", a.queued > 0, slots],
    [
      "tensor_parallel",
      "With each layer split across the cards",
      canShard(m),
      { tensor_parallel: c.count, tensor_split: "" },
    ],
    ["one_card", "On the fastest card alone", c.device.members, onFastestCard(c)],
    ["speculative", "With speculative decoding", !s.draft && publishes(known, c.model).mtp, ...drafts],
    ["no_speculation", "Without speculative decoding", s.draft, { speculative: "" }],
  ];
  const gaps = (/** @type {Prediction} */ p) => p.command.split(placeholder).length;
  return tries.flatMap(([kind, words, applies, ...changes]) => {
    let [best, most] = [/** @type {Prediction | undefined} */ (undefined), limits.clearGain];
    for (const change of applies && a.command ? changes : []) {
      const other = started(known, { ...c, ...change });
      const gain = other?.command && gaps(other) <= gaps(a) ? roundTo(gainOf(a, other), 1e3) : 0;
      if (gain >= most) [best, most] = [other, gain * 1.03];
    }
    return best
      ? changeTo(kind, `${words}${kind === "speculative" ? ` (${best.case.speculative})` : ""}, it`, best)
      : [];
  });
}

/** The published files below a setup's, the widest first. @param {Corrected} m */
function narrowerFiles({ known, setup: s, case: c }) {
  const isNarrower = (/** @type {CatalogQuantization} */ q) =>
    q.bits_per_weight < c.quantization.bits_per_weight && !c.model.expert_bits;
  const published = filesOf(known, c.model, c.runtime).filter(isNarrower);
  const common = known.tables.quantizations.filter(
    (q) => isNarrower(q) && loads(known, c.runtime, q) && !q.shared_bits && (q.output_bits || s.engine !== "ggml"),
  );
  return (published.length > 0 ? published : common).sort((a, b) => b.bits_per_weight - a.bits_per_weight);
}

/** The remedies that cost money. @type {(asked: OpenCase, m: Corrected) => Remedy[]} */
function largerMachines(asked, m) {
  const { known, setup: s, case: c } = m;
  if (s.offloaded || c.device.members) return [];
  /** @type {(options: number[], change: (n: number) => Partial<OpenCase>, words: (n: string) => string) => Remedy[]} */
  const first = (options, change, words) => {
    for (const n of options) {
      const answer = started(known, { ...asked, ram_gb: 0, ram_bandwidth_gb_s: 0, ...change(n) });
      if (answer) return [{ text: words(Numfmt.count(n)), rank: 1, answer }];
    }
    return [];
  };
  const h = weigh(s, m.requests());
  const counts = Array.from(
    { length: c.device.kind === "gpu" ? limits.mostDevices - c.count : 0 },
    (_, i) => c.count + 1 + i,
  );
  return [
    ...first(
      soldSizes(c.device).filter((size) => size > c.memory_gb),
      (memory_gb) => ({ memory_gb }),
      (n) => `the ${n} GB version`,
    ),
    { text: `a device with ${Numfmt.count(Math.ceil(c.memory_gb * (1 - h.spare / h.usable)))} GB`, rank: 1 },
    ...first(
      counts,
      (count) => ({ count, tensor_parallel: 0, pipeline_parallel: 0, tensor_split: "" }),
      (n) => `${n} of these devices`,
    ),
  ];
}

/** Single changes that would make a case fit, the best advice first. @param {OpenCase} asked @param {Corrected} m */
export function remedies(asked, m) {
  const { known, setup: s } = m;
  const [q, { runtime, quantization, memory_gb, slots, kv_cache, model }] = [m.requests(), m.case];
  const [c, each, users] = [{ ...asked, runtime, quantization, memory_gb }, slotContext(s, q), s.usersEach(q)];
  /** @type {Remedy[]} */
  const all = [];
  /** @type {(isGood: boolean, text: string, answer: Prediction | undefined) => unknown} */
  const add = (isGood, text, answer) => answer && all.push({ text, rank: isGood ? 0 : 2, answer });
  const starts = (/** @type {Partial<OpenCase>} */ change) => {
    const a = started(known, { ...c, ...change });
    return a && a.memory.context >= Math.min(each, modelLimit(model)) ? a : undefined;
  };
  if (slots > users) {
    const server_context = Math.floor(each) * (s.engine === "ggml" ? q.users : 1);
    add(true, `${Numfmt.count(users)} slot${users > 1 ? "s" : ""}`, started(known, { ...c, slots: 0, server_context }));
  }
  const longest = longestContext(s.with({ slots: 1 }), q, isRoomy);
  if (longest > 2 * usual.output && longest < each) {
    const work = longest < context(q) && {
      prompt_tokens: longest - 2 * usual.output,
      output_tokens: usual.output,
      context_depth: 0,
    };
    const shorter = started(known, { ...c, ...work, server_context: longest, slots: 1 });
    add(
      longest >= Math.max(usual.context, context(q) / 2),
      `a context of at most ${Numfmt.count(longest)} tokens`,
      shorter,
    );
  }
  if (asked.tensor_split && !hasIdleCards(asked))
    add(true, "another split between the cards", starts({ tensor_split: "" }));
  if (kv_cache === "f16") add(true, "an 8-bit KV cache", starts({ kv_cache: narrowCache(s.engine) }));
  const local = s.engine !== "ggml" && { runtime: usual.local, quantization: undefined, size_gib: 0, kv_cache: "" };
  const split = starts({ ...openSplit(c), ...local, ram_gb: 0 });
  if (split?.offload && split.decode_tps) {
    const [ram, speed] = [Math.ceil(split.offload.ram_gib + limits.systemRAM), split.decode_tps.value];
    const text = `${Numfmt.count(ram)} GB of system RAM and ${split.offload.flag}, at about ${roughly(speed)} tok/s`;
    add(speed >= limits.readableTPS && ram <= (asked.ram_gb || limits.usualRAM), text, split);
  }
  narrowerFiles(m).some((file) => {
    const a = starts({ quantization: file, size_gib: 0 });
    return (
      (!a?.offload || s.offloaded) && add(file.bits_per_weight >= limits.decentBits, `the ${file.id} quantization`, a)
    );
  });
  return [...all, ...largerMachines(asked, m)].sort((a, b) => a.rank - b.rank);
}
