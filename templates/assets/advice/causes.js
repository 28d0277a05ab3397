/** The one table of reasons why a speed is not normal: when each applies, how well it explains the figure, and what to do. No DOM. */
import * as Numfmt from "../lib/numfmt.js";

/** @typedef {import("./check.js").Finding} Finding */
/**
 * @typedef {object} Examination
 * @property {import("./check.js").Estimates} known
 * @property {import("./check.js").Stated} stated
 * @property {PredictQuestion} question At the usual settings.
 * @property {Partial<Inputs>} settings Those that were stated.
 * @property {Prediction} prediction
 * @property {Finding[]} findings
 * @property {Finding} [lead]
 */
/** @typedef {ReturnType<typeof symptomsOf>} Symptoms */
/**
 * @typedef {object} Cause
 * @property {string} title
 * @property {string} term Its anchor in the glossary.
 * @property {(s: Symptoms) => number | false | undefined} weight Nothing where it does not apply.
 * @property {(s: Symptoms) => string | false | undefined} [why]
 * @property {Record<string, string> | ((s: Symptoms) => string)} advice By the runtime's id or engine, and else under "any".
 */

/** The weights are a judgement. From FITS on, a cause would by itself give the figure. */
const [CERTAIN, STATED, LIKELY, FITS, POSSIBLE, UNLIKELY] = [100, 90, 75, 55, 40, 20];
/** A setting that costs less than this share of the speed is no cause. */
const NOTABLE = 0.05;
const DEPTHS = [4096, 8192, 16384, 32768, 65536, 131072];

/** @param {Examination} x */
function symptomsOf(x) {
  const { known, question, prediction: a, findings, lead } = x;
  const of = (/** @type {string} */ metric) => findings.find((f) => f.metric === metric);
  const [decode, prefill, wait] = ["decode", "prefill", "ttft"].map(of);
  const slow = lead?.verdict === "slower" ? lead : undefined;
  const stream = decode?.verdict === "slower" ? decode : undefined;
  /** @param {Partial<PredictQuestion>} change @param {Finding} f */
  const withChange = (change, f) =>
    known.figures({ ...question, ...change }).prediction?.[
      f.metric === "ttft" ? "ttft_ms" : /** @type {const} */ (`${f.metric}_tps`)
    ];
  const explains = (/** @type {Partial<PredictQuestion>} */ change) => {
    const range = stream && withChange(change, stream);
    return range && stream && range.low <= stream.value && range.value < stream.low;
  };
  const room = (a.case.model.max_context || Infinity) - a.case.context_depth - a.case.prompt_tokens;
  const wholeRate = a.ttft_ms && a.total_ms ? (1000 * a.case.output_tokens) / a.total_ms.value : Infinity;
  return {
    ...{ ...x, a, c: a.case, slow, stream, decode },
    high: lead?.verdict === "faster" || lead?.verdict === "impossible" ? lead : undefined,
    slowPrefill: prefill?.verdict === "slower",
    longWait: wait?.verdict === "slower" ? wait : undefined,
    mayOffload: slow && a.case.device.kind !== "cpu" && !a.offload && decode?.verdict !== "normal",
    depth: DEPTHS.find((d) => d <= room && explains({ context_depth: a.case.context_depth + d })),
    wider: !x.stated.quantization && ["Q8_0", "F16"].find((quantization) => explains({ quantization })),
    wholeRate:
      stream && wholeRate < stream.low && Math.abs(stream.value / wholeRate - 1) <= 3 * NOTABLE ? wholeRate : 0,
    /** The weight of a stated setting, which grows with what it costs. It must account for much of the gap. */
    cost(/** @type {keyof Inputs} */ name) {
      const range = slow && x.settings[name] && withChange({ [name]: x.settings[name] }, slow);
      if (!range || !slow?.range) return false;
      const [kept, reached] =
        slow.metric === "ttft"
          ? [slow.range.value / range.value, range.high / slow.value]
          : [range.value / slow.range.value, slow.value / range.low];
      return kept < 1 - NOTABLE && reached > 1 / 3 && STATED - kept;
    },
  };
}

const ALL_ON_GPU = {
  ollama: "“ollama ps” should say 100% GPU. Lower OLLAMA_CONTEXT_LENGTH, or set num_gpu to 999.",
  "lm-studio": "Load it with “lms load --gpu max”, and a shorter context.",
  ggml: "Use -ngl 999, with a smaller -c, no --n-cpu-moe, and a build with GPU support.",
  vllm: "Use --cpu-offload-gb 0, with a smaller --max-model-len.",
  any: "Check in the runtime's log that every layer is on the GPU.",
};
const LARGER_BATCH = {
  ollama: "Set num_batch to 2048.",
  "lm-studio": "Raise the evaluation batch size.",
  ggml: "Use -ub 2048 -b 2048.",
  vllm: "Use --max-num-batched-tokens 8192.",
  sglang: "Use --chunked-prefill-size 8192.",
  any: "Raise the prefill batch size.",
};

/** @type {Cause[]} */
const CAUSES = [
  {
    title: "Too much of the model is in RAM",
    term: "cpu-offload",
    weight: ({ slow, a }) => slow && a.offload !== null && CERTAIN,
    why: () => "The model does not fit, so its speed hangs on the split and on the RAM.",
    advice: ({ a }) => `With llama.cpp, try ${a.offload?.flag}, and check that every memory channel is filled.`,
  },
  {
    title: "Part of the model is running on the CPU",
    term: "cpu-offload",
    weight({ mayOffload, slow, stated, a: { memory }, c }) {
      if (!mayOffload || !slow || stated.offload === "0") return false;
      if (stated.offload === "1" || stated.backend === "CPU") return CERTAIN;
      const isTight = memory.usable_gib > 0 && memory.needed_gib > 0.85 * memory.usable_gib;
      const isWide =
        c.concurrency === 1 && (slow.metric === "ttft" ? slow.high / slow.value : slow.value / slow.low) <= 0.5;
      return isTight || isWide ? LIKELY + 1 : UNLIKELY + 10;
    },
    why: ({ a: { memory } }) =>
      memory.usable_gib > 0 &&
      `It needs about ${Numfmt.text(memory.needed_gib)} of ${Numfmt.text(memory.usable_gib)} GiB. A larger context setting, another program or a build without GPU support pushes layers out.`,
    advice: ALL_ON_GPU,
  },
  {
    title: "Flash attention is off",
    term: "flash-attention",
    weight: (s) => s.cost("flash_attention"),
    advice: {
      ollama: "Set OLLAMA_FLASH_ATTENTION=1.",
      "lm-studio": "Turn it on.",
      ggml: "Use -fa on.",
      any: "Turn it on.",
    },
  },
  { title: "The micro-batch is small", term: "prefill", weight: (s) => s.cost("ubatch"), advice: LARGER_BATCH },
  {
    title: "The KV cache is quantized",
    term: "kv-cache",
    weight: (s) => s.cost("kv_cache"),
    advice: {
      ollama: "Set OLLAMA_KV_CACHE_TYPE=f16.",
      ggml: "Use -ctk f16 -ctv f16.",
      server: "Use --kv-cache-dtype auto.",
      any: "Use a 16-bit KV cache.",
    },
  },
  {
    title: "A slower backend",
    term: "runtime",
    weight: (s) => s.cost("backend"),
    advice: ({ c }) => `Use a build for ${c.backend}.`,
  },
  {
    title: "An old version",
    term: "runtime",
    weight: (s) => s.cost("runtime_version"),
    advice: ({ c }) => `Update ${c.runtime}.`,
  },
  { title: "The power limit", term: "compute", weight: (s) => s.cost("power_limit_w"), advice: { any: "Raise it." } },
  {
    title: "The clock includes the wait",
    term: "decode",
    weight: ({ stream, wholeRate }) => stream && (wholeRate ? LIKELY + 5 : UNLIKELY - 10),
    why: ({ wholeRate }) =>
      wholeRate > 0 &&
      `Tokens divided by the whole request's time would be about ${Numfmt.text(wholeRate)} tok/s here.`,
    advice: { any: "Time decode from the first token." },
  },
  {
    title: "The context is deeper than stated",
    term: "kv-cache",
    weight: ({ stream, depth, stated }) => stream && !stated.prompt && (depth ? FITS + 5 : UNLIKELY + 5),
    why: ({ depth }) =>
      `Every token reads the whole KV cache.${depth ? ` The figure would be normal about ${Numfmt.count(depth)} tokens further into a conversation.` : ""}`,
    advice: { any: "Try a new, short conversation." },
  },
  {
    title: "A wider quantization is loaded",
    term: "quantization",
    weight: ({ stream, wider }) => stream && (wider ? FITS : UNLIKELY),
    why: ({ wider }) => wider && `The figure would be normal at ${wider}.`,
    advice: { any: "Check which file was loaded." },
  },
  {
    title: "Too few or too many threads",
    term: "memory-bandwidth",
    weight: ({ slow, c }) => slow && c.device.kind === "cpu" && FITS - 1,
    advice: {
      ollama: "Set num_thread to the number of physical cores.",
      ggml: "Give -t the number of physical cores.",
      any: "Use one thread for each physical core.",
    },
  },
  {
    title: "Slow kernels",
    term: "runtime",
    weight: ({ stream }) => stream && POSSIBLE + 5,
    advice: {
      vllm: "Update, and drop any --enforce-eager.",
      sglang: "Update, and drop any --disable-cuda-graph.",
      any: "Update the runtime, and try the device's other backends.",
    },
  },
  {
    title: "Less memory bandwidth than the catalog's",
    term: "memory-bandwidth",
    weight: ({ stream }) => stream && POSSIBLE,
    advice: {
      any: "Look for a laptop or cut-down version, empty memory channels, a power limit, heat, or another program on the device.",
    },
  },
  {
    title: "Prefill lacks compute",
    term: "compute",
    weight: ({ slowPrefill, longWait }) => (slowPrefill ? LIKELY - 5 : longWait && POSSIBLE - 5),
    advice: LARGER_BATCH,
  },
  {
    title: "The prompt was too short to time",
    term: "prefill",
    weight: ({ slowPrefill, stated }) => slowPrefill && !stated.prompt && POSSIBLE + 5,
    advice: { any: "A few dozen tokens can't fill the device. Time a prompt of 512 tokens or more." },
  },
  {
    title: "Requests are queueing",
    term: "queue-time",
    weight: ({ longWait, c }) => longWait && (c.concurrency > 1 ? LIKELY - 3 : UNLIKELY + 8),
    advice: { any: "Check that the server has a slot for each user, and that nobody else is using it." },
  },
  {
    title: "The model was still loading",
    term: "cold-start",
    weight: ({ longWait: w }) => w && (w.value - w.high > 2000 && w.value > 3 * w.high ? LIKELY - 7 : POSSIBLE - 7),
    advice: { any: "Some runtimes unload an idle model. Send a second, different request and time that." },
  },
  {
    title: "The prompt is longer than stated",
    term: "ttft",
    weight: ({ longWait }) => longWait && FITS + 3,
    why: ({ longWait: w }) =>
      w?.range ? `A prompt about ${Numfmt.round(w.value / w.range.value, 2)} times as long would explain it.` : false,
    advice: { any: "Count system prompts, tool definitions and history too." },
  },
  {
    title: "The prompt cache was cold",
    term: "prompt-cache",
    weight: ({ longWait }) => longWait && POSSIBLE - 8,
    advice: { any: "Keep the start of the prompt the same, or the server reads it all again." },
  },
  {
    title: "The link between the devices",
    term: "interconnect",
    weight: ({ slow, c }) => slow && c.count > 1 && FITS + 10,
    advice: {
      vllm: "Try --pipeline-parallel-size in place of --tensor-parallel-size.",
      any: "Try one device if the model fits, another way to split it, or faster slots.",
    },
  },
  {
    title: "Batch size and scheduling",
    term: "continuous-batching",
    weight: ({ slow, c }) => slow && c.concurrency > 1 && FITS + 7,
    advice: {
      any: "Larger batches raise the total, and slow each user. Lower the limit on concurrent sequences, and check for KV-cache evictions.",
    },
  },
  {
    title: "Bursts and evictions",
    term: "statistics",
    weight: ({ stated }) => Boolean(stated.tail) && FITS - 3,
    advice: {
      any: "A good mean with a bad p99 points to bursts of arrivals, cache eviction, a noisy neighbour or slow scaling.",
    },
  },
  {
    title: "Cold starts",
    term: "cold-start",
    weight: ({ stated }) => Boolean(stated.start) && FITS - 4,
    advice: { any: "Keep weights on local disk, and warm a new replica before it takes traffic." },
  },
  {
    title: "A cached prompt",
    term: "prompt-cache",
    weight: ({ high, stated }) =>
      (high?.metric === "prefill" || high?.metric === "ttft") && (stated.cache === "warm" ? CERTAIN : FITS - 1),
    advice: { any: "Time a prompt that the server has not seen." },
  },
  {
    title: "The context was only set to that size",
    term: "context-depth",
    weight: ({ high, stated }) => high?.metric === "decode" && Boolean(stated.depth) && FITS - 1,
    advice: { any: "Only a context that is filled slows decode." },
  },
  {
    title: "It is another figure",
    term: "aggregate-throughput",
    weight: ({ high }) => high?.verdict === "impossible" && high.metric === "decode" && POSSIBLE + 10,
    advice: { any: "It could be the prefill speed, or a total over many users." },
  },
  {
    title: "Faster RAM than is usual",
    term: "cpu-offload",
    weight: ({ high, a, stated }) => high && a.offload !== null && !stated.ram_bandwidth_gb_s && POSSIBLE + 8,
    advice: { any: "State the RAM's speed." },
  },
  {
    title: "Speculative decoding, or a smaller file",
    term: "speculative-decoding",
    weight: ({ high }) => (high?.metric === "decode" || high?.metric === "aggregate") && POSSIBLE + 5,
    advice: { any: "Check those, and that the model and the device are as stated." },
  },
];

/** The causes that apply, the likeliest first. @param {Examination} x */
export function causesOf(x) {
  const s = symptomsOf(x);
  const runtime = x.known.tables.runtimes.find(({ name }) => name === s.c.runtime);
  return CAUSES.flatMap(({ title, term, weight, why, advice }) => {
    const likelihood = weight(s);
    if (!likelihood) return [];
    const remedy =
      typeof advice === "function"
        ? advice(s)
        : (advice[runtime?.id ?? ""] ?? advice[runtime?.engine ?? ""] ?? advice.any);
    return { cause: title, term, likelihood, fits: likelihood >= FITS, why: why?.(s) || "", advice: remedy };
  }).sort((a, b) => b.likelihood - a.likelihood);
}
