/** The one table of reasons why a speed is not normal: when each applies, how to test it, and its remedy. No DOM. */
import { fastCaches } from "go:estimate";
import { hasIdleCards } from "../estimate/cards.js";
import * as Numfmt from "../lib/numfmt.js";
import { CERTAIN, FITS, LIKELY, POSSIBLE, STATED, symptomsOf, UNLIKELY } from "./symptoms.js";

/** @typedef {ReturnType<typeof symptomsOf>} Symptoms */
/** One text, or one by the runtime's id or engine and else under "any". @typedef {string | Record<string, string> | ((s: Symptoms) => string)} Wording */
/**
 * @typedef {object} Cause
 * @property {string} title
 * @property {string} term Its anchor in the glossary.
 * @property {(s: Symptoms) => number | false | undefined | null} weight Nothing where it does not apply, or its remedy is in use.
 * @property {(s: Symptoms) => string | false | undefined} [why]
 * @property {Wording} test
 * @property {Wording} advice
 */

const MOST_CAUSES = 6;
/** Shares of a card's memory: one that leaves no room for a mistake, and one that a desktop and a browser could top up. */
const [TIGHT, CROWDED] = [0.85, 0.6];
/** The micro-batch that is advised. */
const LARGE_BATCH = 2048;

const LARGER_BATCH = {
  ollama: `Set num_batch to ${LARGE_BATCH}.`,
  "lm-studio": "Raise the evaluation batch size.",
  ggml: `Use -ub ${LARGE_BATCH} -b ${LARGE_BATCH}.`,
  vllm: "Use --max-num-batched-tokens 8192.",
  sglang: "Use --chunked-prefill-size 8192.",
  any: "Raise the prefill batch size.",
};
const WHERE_IT_IS = {
  ollama: "“ollama ps” should say 100% GPU.",
  ggml: "The log should say that it offloaded every layer to the GPU.",
  any: "Check in the runtime's log that every layer is on the GPU.",
};
const BOTH_WAYS = "Time the same prompt with and without the change.";

/** @type {Cause[]} */
const SLOW_SETTINGS = [
  {
    title: "Too much of the model is in RAM",
    term: "cpu-offload",
    weight: ({ slow, a }) => slow && a.offload !== null && CERTAIN,
    why: () => "The model does not fit, so its speed hangs on the split and on the RAM.",
    test: "While it writes, the card's memory should be nearly full, and nothing should be swapping.",
    advice: ({ a, asSet }) =>
      asSet?.offload?.flag === a.offload?.flag && (asSet?.case.cpu_moe_layers || asSet?.case.gpu_layers)
        ? "The split is right, so check that every memory channel is filled, and runs at its rated speed."
        : `Check that every memory channel is filled, and try ${a.command || a.offload?.flag}`,
  },
  {
    title: "Part of the model is running on the CPU",
    term: "cpu-offload",
    weight({ mayOffload, stated, filled, farOff, soundPrefill }) {
      if (!mayOffload || stated.offload === "0") return false;
      if (stated.offload === "1" || stated.backend === "CPU") return CERTAIN;
      return !soundPrefill && (filled > TIGHT || farOff) ? LIKELY + 1 : UNLIKELY + 10;
    },
    why: ({ a: { memory } }) =>
      memory.usable_gib > 0 &&
      `It needs about ${Numfmt.text(memory.needed_gib)} of ${Numfmt.text(memory.usable_gib)} GiB. A larger context or a build without GPU support pushes layers out, and even a tenth of them can halve the speed.`,
    test: WHERE_IT_IS,
    advice: {
      ollama: "Lower OLLAMA_CONTEXT_LENGTH, or set OLLAMA_KV_CACHE_TYPE=q8_0.",
      "lm-studio": "Load it with “lms load --gpu max”, and a shorter context.",
      ggml: "Use -ngl 999, with a smaller -c, no --n-cpu-moe, and a build with GPU support.",
      vllm: "Use --cpu-offload-gb 0, with a smaller --max-model-len.",
      any: "Shorten the context, or take a smaller file.",
    },
  },
  {
    title: "Ollama's default context pushes the model off the card",
    term: "kv-cache",
    weight: ({ managed, stated, filled }) =>
      managed && stated.offload !== "0" && (managed.offload || managed.memory.tight || filled > CROWDED) && LIKELY + 5,
    why: ({ managed }) =>
      `It sizes the context by the card, here at ${Numfmt.count(managed?.case.server_context ?? 0)} tokens, whatever the model needs.`,
    test: "“ollama ps” shows a share on the CPU, and the context.",
    advice: "Start the server with a smaller context, such as OLLAMA_CONTEXT_LENGTH=8192.",
  },
  {
    title: "That cache type has no flash attention on CUDA",
    term: "kv-cache",
    weight: ({ high, backend, runtime, asSet }) =>
      !high &&
      backend === "CUDA" &&
      runtime?.engine === "ggml" &&
      !fastCaches.includes(asSet?.case.kv_cache ?? "f16") &&
      CERTAIN,
    why: () =>
      "Default builds lack it for q5_0, q5_1, q4_1 and mixed types, so attention runs on the CPU. Prefill suffers most.",
    test: "The CPU is busy and the card idle while it reads a long prompt.",
    advice: "Use -ctk q8_0 -ctv q8_0, or q4_0 for both.",
  },
  {
    title: "The flag forces a slow kernel",
    term: "runtime",
    weight: ({ high, runtime, flags }) =>
      !high && runtime?.id === "vllm" && /^(awq|gptq)$/i.test(flags.quantization ?? "") && CERTAIN,
    why: () => "Naming the method keeps vLLM from choosing Marlin, which can be five times as fast.",
    test: "The log should name a Marlin kernel.",
    advice: "Drop --quantization; the checkpoint states its own.",
  },
  {
    title: "CUDA graphs are off",
    term: "runtime",
    weight: ({ slow, unknown }) =>
      slow && unknown.some((flag) => /^--(enforce-eager|disable-cuda-graph)$/.test(flag)) && STATED,
    test: BOTH_WAYS,
    advice: { sglang: "Drop --disable-cuda-graph.", any: "Drop --enforce-eager." },
  },
  {
    title: "The drafts cost more than they gain",
    term: "speculative-decoding",
    weight({ c, a, slow, high, backend }) {
      const isDear = backend === "Metal" || a.offload !== null || c.concurrency > 1;
      return !high && c.speculative !== "" && (isDear ? LIKELY + 2 : slow && FITS + 8);
    },
    why: () =>
      "Checking a draft is dear on Metal, with experts in RAM and for several users, and few drafted tokens of prose are right.",
    test: "Time the same prompt without speculation, and read the acceptance rate in the log.",
    advice: "If it is no slower without, leave speculation off. Deeper drafts lose more.",
  },
  {
    title: "Flash attention is off",
    term: "flash-attention",
    weight: (s) => s.cost("flash_attention"),
    test: BOTH_WAYS,
    advice: {
      ollama: "Set OLLAMA_FLASH_ATTENTION=1.",
      "lm-studio": "Turn it on.",
      ggml: "Use -fa on.",
      any: "Turn it on.",
    },
  },
  {
    title: "The micro-batch is small",
    term: "prefill",
    weight: (s) => s.cost("ubatch"),
    test: BOTH_WAYS,
    advice: LARGER_BATCH,
  },
  {
    title: "The KV cache is quantized",
    term: "kv-cache",
    weight: (s) => s.cost("kv_cache"),
    test: BOTH_WAYS,
    advice: {
      ollama: "Set OLLAMA_KV_CACHE_TYPE=f16.",
      ggml: "Use -ctk f16 -ctv f16, if there is room.",
      server: "Use --kv-cache-dtype auto.",
      any: "Use a 16-bit KV cache.",
    },
  },
  {
    title: "A slower backend",
    term: "runtime",
    weight: (s) => s.cost("backend"),
    test: BOTH_WAYS,
    advice: ({ c }) => `Use a build for ${c.backend}.`,
  },
  {
    title: "An old version",
    term: "runtime",
    weight: (s) => s.cost("runtime_version"),
    test: BOTH_WAYS,
    advice: ({ c }) => `Update ${c.runtime}.`,
  },
  {
    title: "The power limit",
    term: "compute",
    weight: (s) => s.cost("power_limit_w"),
    test: "The card draws its limit while it works.",
    advice: "Raise it.",
  },
];

/** @type {Cause[]} */
const SLOW_MACHINE = [
  {
    title: "Resizable BAR is off",
    term: "memory-bandwidth",
    weight: ({ onCard, stream, slowPrefill, soundPrefill, c, stated, backend }) =>
      onCard &&
      stream &&
      !slowPrefill &&
      stated.rebar !== "on" &&
      (c.device.vendor !== "NVIDIA" || backend === "Vulkan") &&
      (stated.rebar ? CERTAIN : soundPrefill ? STATED : FITS + 6),
    why: () => "Under Vulkan that can cut decode to a third, while prefill stays normal.",
    test: "Run llama.cpp with GGML_VK_DISABLE_HOST_VISIBLE_VIDMEM=1. If that is much faster, this is it.",
    advice: "Turn on Resizable BAR and Above 4G Decoding in the firmware, or keep that variable set.",
  },
  {
    title: "The driver spills the card's memory into RAM",
    term: "cpu-offload",
    weight: ({ onCard, stated, filled }) =>
      onCard &&
      stated.offload !== "1" &&
      (stated.system === "Windows"
        ? filled > CROWDED
          ? STATED
          : FITS + 9
        : !stated.system && filled > TIGHT && FITS + 2),
    why: () =>
      "On Windows a full card gives no error: the rest goes to shared memory, and the log still says that all is on the GPU.",
    test: "Task Manager shows “Shared GPU memory” rising as the model loads.",
    advice: ({ c }) =>
      `Shorten the context or take a smaller file.${c.device.vendor === "NVIDIA" ? " In NVIDIA's control panel, set “CUDA - Sysmem Fallback Policy” to “Prefer No Sysmem Fallback”." : ""}`,
  },
  {
    title: "Other programs hold the card's memory",
    term: "memory-headroom",
    weight: ({ onCard, stated, filled }) =>
      onCard && stated.offload !== "1" && (filled > CROWDED ? FITS + 12 : POSSIBLE - 2),
    why: () => "A desktop and a browser can take several GB, and push weights into RAM.",
    test: "With the server stopped, nvidia-smi or amdgpu_top should show under 1 GB in use.",
    advice: "Close them, or run the desktop on the integrated graphics.",
  },
  {
    title: "The build's flash attention is slow at depth",
    term: "flash-attention",
    weight: ({ slow, backend, runtime, stated }) =>
      slow &&
      backend === "ROCm" &&
      runtime?.engine === "ggml" &&
      (stated.depth || stated.window ? LIKELY + 2 : POSSIBLE + 2),
    why: () => "Some ROCm builds with rocWMMA fall to a quarter in a long context.",
    test: "A short chat is normal, and a Vulkan build is much faster at the same depth.",
    advice: "Update, or build with -DGGML_HIP_ROCWMMA_FATTN=OFF.",
  },
  {
    title: "A slower card holds part of the model",
    term: "memory-bandwidth",
    weight: ({ high, slow, a, c, asSet, settings }) =>
      !high &&
      !(settings.tensor_split && asSet && hasIdleCards(asSet.case)) &&
      (hasIdleCards(c) ? slow : a.changes.some(({ kind }) => kind === "one_card")) &&
      LIKELY + 2,
    why: () => "The model fits on the fastest card, but llama.cpp deals its layers out to them all unless told.",
    test: "While it writes, the slower card's memory should be empty.",
    advice: {
      "llama.cpp": "Give the slower card a 0 in -ts, as in -ts 1,0.",
      any: "Hide the slower card, as with CUDA_VISIBLE_DEVICES.",
    },
  },
  {
    title: "The cards take turns",
    term: "interconnect",
    weight: ({ high, c, asSet, runtime, settings, backend, a }) =>
      !high &&
      (asSet?.case ?? c).count > 1 &&
      runtime?.id === "llama.cpp" &&
      backend === "CUDA" &&
      !a.offload &&
      (settings.tensor_parallel ?? c.tensor_parallel) <= 1 &&
      FITS + 10,
    why: () => "With the layers shared out, decode has one card's bandwidth. That is normal, and no fault.",
    test: "Each card is busy for only its share of the time.",
    advice: "Try -sm tensor, which has the cards work on each layer together. Not every model loads with it.",
  },
  {
    title: "The link between the devices",
    term: "interconnect",
    weight: ({ slow, c, asSet }) => slow && (asSet?.case ?? c).tensor_parallel > 1 && FITS + 10,
    test: "“nvidia-smi topo -m” shows the links. Time one device too, if the model fits.",
    advice: {
      vllm: "Try --pipeline-parallel-size in place of --tensor-parallel-size.",
      any: "Use faster slots, or share out whole layers.",
    },
  },
  {
    title: "Too few or too many threads",
    term: "memory-bandwidth",
    weight: ({ slow, c }) => slow && c.device.kind === "cpu" && FITS - 1,
    test: "Time it with half as many threads, and with twice as many.",
    advice: {
      ollama: "Set num_thread to the number of physical cores.",
      any: "Use one thread for each physical core.",
    },
  },
  {
    title: "Slow kernels",
    term: "runtime",
    weight: ({ stream }) => stream && POSSIBLE + 5,
    test: "Time the newest build, and the device's other backends.",
    advice: "Keep the fastest.",
  },
  {
    title: "Less memory bandwidth than the catalog's",
    term: "memory-bandwidth",
    weight: ({ stream }) => stream && POSSIBLE,
    test: "Watch the clocks and the heat while it writes. Look for a laptop or cut-down version, or empty memory channels.",
    advice: "Plug it in, cool it, fill the channels, and stop other work on it.",
  },
];

/** @type {Cause[]} */
const SLOW_WORK = [
  {
    title: "The clock includes the wait",
    term: "decode",
    weight: ({ stream, wholeRate }) => stream && (wholeRate ? LIKELY + 5 : UNLIKELY - 10),
    why: ({ wholeRate }) =>
      wholeRate > 0 &&
      `Tokens divided by the whole request's time would be about ${Numfmt.text(wholeRate)} tok/s here.`,
    test: "A longer answer gives a higher figure.",
    advice: "Time decode from the first token, as “speedsheet bench” does.",
  },
  {
    title: "The context is deeper than stated",
    term: "kv-cache",
    weight: ({ stream, depth, stated }) =>
      stream && !stated.prompt && !stated.depth && (depth ? FITS + 5 : UNLIKELY + 5),
    why: ({ depth }) =>
      `Every token reads the whole KV cache.${depth ? ` The figure would be normal about ${Numfmt.count(depth)} tokens further into a conversation.` : ""}`,
    test: "Time a new, short conversation.",
    advice: "If that is normal, nothing is wrong. Shorter conversations are faster.",
  },
  {
    title: "A wider quantization is loaded",
    term: "quantization",
    weight: ({ stream, wider, stated }) => stream && !stated.quantization && (wider ? FITS : UNLIKELY),
    why: ({ wider }) => wider && `The figure would be normal at ${wider}.`,
    test: "Check which file was loaded.",
    advice: "Take a 4-bit one.",
  },
  {
    title: "Prefill lacks compute",
    term: "compute",
    weight: ({ slowPrefill, longWait, settings }) =>
      !(Number(settings.ubatch) >= LARGE_BATCH) && (slowPrefill ? LIKELY - 5 : longWait && POSSIBLE - 5),
    test: BOTH_WAYS,
    advice: LARGER_BATCH,
  },
  {
    title: "The prompt was too short to time",
    term: "prefill",
    weight: ({ slowPrefill, stated }) => slowPrefill && !stated.prompt && POSSIBLE + 5,
    why: () => "A few dozen tokens can't fill the device.",
    test: "Time a prompt of 512 tokens or more.",
    advice: "If that is normal, nothing is wrong.",
  },
  {
    title: "Requests are queueing",
    term: "queue-time",
    weight: ({ longWait, c }) => longWait && (c.concurrency > 1 ? LIKELY - 3 : UNLIKELY + 8),
    test: "Time a request while nobody else is using the server.",
    advice: "Give it a slot for each user.",
  },
  {
    title: "The model was still loading",
    term: "cold-start",
    weight: ({ longWait: w }) => w && (w.value - w.high > 2000 && w.value > 3 * w.high ? LIKELY - 7 : POSSIBLE - 7),
    test: "Send a second, different request and time that.",
    advice: {
      ollama: "Keep it loaded, with OLLAMA_KEEP_ALIVE=-1.",
      any: "Keep the runtime from unloading an idle model.",
    },
  },
  {
    title: "The prompt is longer than stated",
    term: "ttft",
    weight: ({ longWait }) => longWait && FITS + 3,
    why: ({ longWait: w }) =>
      w?.range ? `A prompt about ${Numfmt.round(w.value / w.range.value, 2)} times as long would explain it.` : false,
    test: "Read the prompt's length in the server's log: system prompts, tool definitions and history count too.",
    advice: "Send less, or keep its start the same so that it is cached.",
  },
  {
    title: "The prompt cache was cold",
    term: "prompt-cache",
    weight: ({ longWait }) => longWait && POSSIBLE - 8,
    test: "The same prompt, sent again, starts at once.",
    advice: "Keep the start of the prompt the same, or the server reads it all again.",
  },
  {
    title: "Batch size and scheduling",
    term: "continuous-batching",
    weight: ({ slow, c }) => slow && c.concurrency > 1 && FITS + 7,
    why: () => "Larger batches raise the total, and slow each user.",
    test: "Look in the server's log for preempted or evicted requests.",
    advice: "Lower the limit on concurrent sequences.",
  },
  {
    title: "Bursts and evictions",
    term: "statistics",
    weight: ({ stated }) => Boolean(stated.tail) && FITS - 3,
    why: () =>
      "A good mean with a bad p99 points to bursts of arrivals, cache eviction, a noisy neighbour or slow scaling.",
    test: "“speedsheet bench --request-rate 1 --burstiness 0.5” sends bursts.",
    advice: "Leave the server more room, in slots and in cache.",
  },
  {
    title: "Cold starts",
    term: "cold-start",
    weight: ({ stated }) => Boolean(stated.start) && FITS - 4,
    test: "Only a replica's first requests are slow.",
    advice: "Keep weights on local disk, and warm a new replica before it takes traffic.",
  },
];

/** @type {Cause[]} */
const TOO_FAST = [
  {
    title: "A cached prompt",
    term: "prompt-cache",
    weight: ({ high, stated }) =>
      (high?.metric === "prefill" || high?.metric === "ttft") && (stated.cache === "warm" ? CERTAIN : FITS - 1),
    test: "Time a prompt that the server has not seen.",
    advice: "Quote that figure.",
  },
  {
    title: "It is a total over many users",
    term: "aggregate-throughput",
    weight: ({ high, asTotal }) => high && asTotal && (high.value > 3 * high.high ? LIKELY : POSSIBLE + 2),
    why: ({ asTotal }) => `Up to ${asTotal} users could get that in all.`,
    test: "Ask how many requests ran at once.",
    advice: "State the users, to have it judged as a total.",
  },
  {
    title: "It is another figure",
    term: "prefill",
    weight: ({ high }) => high?.metric === "decode" && high.value > 3 * high.high && POSSIBLE + 10,
    test: "Ask whether it is the speed of reading the prompt.",
    advice: "Label it as prefill or as decode.",
  },
  {
    title: "Faster RAM than is usual",
    term: "cpu-offload",
    weight: ({ high, a, stated }) => high && a.offload !== null && !stated.ram_bandwidth_gb_s && POSSIBLE + 8,
    test: "Ask for the kind of RAM, and its channels.",
    advice: "Give them with the machine.",
  },
  {
    title: "Speculative decoding, or a smaller file",
    term: "speculative-decoding",
    weight: ({ high, stated }) =>
      (high?.metric === "decode" || high?.metric === "aggregate") &&
      !(stated.speculative && stated.quantization) &&
      POSSIBLE + 5,
    test: "Check those, and that the model and the device are as stated.",
    advice: "State them, to have it judged with them.",
  },
];

/** The causes that apply, the likeliest first. One that is certain leaves no room for guesses. @param {import("./symptoms.js").Examination} x */
export function causesOf(x) {
  const s = symptomsOf(x);
  /** @param {Wording} wording */
  function worded(wording) {
    if (typeof wording !== "object") return typeof wording === "function" ? wording(s) : wording;
    return wording[s.runtime?.id ?? ""] ?? wording[s.runtime?.engine ?? ""] ?? wording.any;
  }
  const found = [...SLOW_SETTINGS, ...SLOW_MACHINE, ...SLOW_WORK, ...TOO_FAST]
    .flatMap(({ title, term, weight, why, test, advice }) => {
      const likelihood = weight(s);
      if (!likelihood) return [];
      return {
        cause: title,
        term,
        likelihood,
        fits: likelihood >= FITS,
        why: why?.(s) || "",
        test: worded(test),
        advice: worded(advice),
      };
    })
    .sort((a, b) => b.likelihood - a.likelihood);
  return found.filter(({ likelihood }) => found[0].likelihood < CERTAIN || likelihood >= LIKELY).slice(0, MOST_CAUSES);
}
