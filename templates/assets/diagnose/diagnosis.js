/** Orders the likely causes of a figure that is slower than normal. No DOM. */
import * as Numfmt from "../lib/numfmt.js";

/** How near a figure must come to the whole request's rate to be taken for it. */
const MARGIN = 0.15;

/** @typedef {import("../check/expectation.js").Finding} Finding */
/** @typedef {{ known: Knowledge, question: PredictQuestion, prediction: Prediction, findings: Finding[] }} Examination */
/** @typedef {{ weight: number, title: string, term: string, text: string }} Cause */

/** @type {(weight: number, title: string, term: string, text: string) => Cause} */
const cause = (weight, title, term, text) => ({ weight, title, term, text });

/**
 * @param {Examination} x
 * @param {Finding} worst
 */
function offload({ prediction }, worst) {
  const advice = "Check in the runtime's log, or with “ollama ps”, that every layer is on the GPU.";
  const made = (/** @type {number} */ weight, /** @type {string} */ text) =>
    cause(weight, "Part of the model is running on the CPU", "cpu-offload", `${text} ${advice}`.trim());
  if (prediction.offload) {
    const text = `The model does not fit, so its speed hangs on the split and on the RAM. Try ${prediction.offload.flag}, and check that every memory channel is filled.`;
    return [cause(100, "Too much of the model is in RAM", "cpu-offload", text)];
  }
  if (prediction.case.device.kind === "cpu") return [];
  const { needed_gib: needed, usable_gib: usable } = prediction.memory;
  if (usable > 0 && needed > 0.85 * usable) {
    return [
      made(
        85,
        `It needs about ${Numfmt.text(needed)} of ${Numfmt.text(usable)} GiB, so a larger context setting or another program can push layers out.`,
      ),
    ];
  }
  const share = worst.metric === "ttft" ? worst.high / worst.value : worst.value / worst.low;
  if (share > 0.5 || prediction.case.concurrency > 1) return [made(30, "")];
  return [
    made(
      75,
      "A gap this wide usually means system memory is in use: a build without GPU support, a missing driver, or a context setting too large for the card.",
    ),
  ];
}

/**
 * A cause that would by itself produce the reader's figure comes before one that is only possible.
 * @param {Examination} x
 * @param {Finding} found
 */
function slowStream({ known, question, prediction }, { value, low, range: usual }) {
  const c = prediction.case;
  const explains = (/** @type {Partial<PredictQuestion>} */ changes) => {
    const range = known.figures({ ...question, ...changes }).prediction?.decode_tps;
    return range && range.low <= value && range.value < low;
  };
  const limit = c.model.max_context || Infinity;
  const depth = [4096, 8192, 16384, 32768, 65536, 131072].find(
    (d) => d + c.context_depth + c.prompt_tokens <= limit && explains({ context_depth: c.context_depth + d }),
  );
  const wider = ["Q8_0", "F16"].find((quantization) => explains({ quantization }));
  const middle = usual?.value ?? low;
  const wholeRate =
    prediction.ttft_ms && c.output_tokens / (prediction.ttft_ms.value / 1000 + c.output_tokens / middle);
  const clocked = wholeRate && wholeRate < low && Math.abs(value / wholeRate - 1) <= MARGIN;
  const speeds = prediction.measured.flatMap((run) => run.decode?.tps ?? []);
  const spread = speeds.length > 1 && Math.max(...speeds) > 1.2 * Math.min(...speeds);
  return [
    cause(
      clocked ? 80 : 10,
      "The clock includes the wait",
      "decode",
      clocked
        ? `Tokens divided by the whole request's time would be about ${Numfmt.text(wholeRate)} tok/s here. Decode is timed from the first token.`
        : "Decode is timed from the first token. Tokens divided by the whole request's time is lower.",
    ),
    cause(
      depth ? 60 : 25,
      "The context is deeper than you entered",
      "kv-cache",
      `Every token reads the whole KV cache.${depth ? ` Your figure would be normal about ${Numfmt.count(depth)} tokens further into a conversation.` : ""} Try a new, short one.`,
    ),
    cause(
      wider ? 55 : 20,
      "A wider quantization is loaded",
      "quantization",
      wider
        ? `Your figure would be normal at ${wider}. Check which file was loaded.`
        : "Check which file was loaded. Some narrow formats also have slow kernels.",
    ),
    cause(
      spread ? 50 : 45,
      "Slow kernels",
      "runtime",
      `${spread ? "The runs of this setup differ by backend and settings. " : ""}Update the runtime, use the maker's own backend, and turn flash attention on.`,
    ),
    cause(
      40,
      "Less memory bandwidth than the catalog's",
      "memory-bandwidth",
      "A laptop or cut-down version, empty memory channels, a power limit, heat, or another program on the device all lower it.",
    ),
  ];
}

/**
 * @param {Examination} x
 * @param {Finding | undefined} wait
 * @param {Finding | undefined} prefill
 */
function longWait({ prediction }, wait, prefill) {
  const computeSlow = prefill?.standing === "slow";
  const compute = cause(
    computeSlow ? 70 : 35,
    "Prefill lacks compute",
    "compute",
    "Turn flash attention on, raise the micro-batch size, and check for a power limit.",
  );
  if (wait?.standing !== "slow")
    return [
      compute,
      cause(
        45,
        "The prompt was too short to time",
        "prefill",
        "A prompt of a few dozen tokens can't fill the device. Time one of 512 tokens or more.",
      ),
    ];
  const times = wait.value / ((wait.low + wait.high) / 2);
  const excess = wait.value - wait.high;
  return [
    cause(
      prediction.case.concurrency > 1 ? 72 : 28,
      "Requests are queueing",
      "queue-time",
      "Check that the server has a slot for each user, and that nobody else is using it.",
    ),
    cause(
      excess > 2000 && times > 3 ? 68 : 33,
      "The model was still loading",
      "cold-start",
      "Some runtimes unload an idle model. Send a second, different request and time that.",
    ),
    cause(
      58,
      "The prompt is longer than you entered",
      "ttft",
      `A prompt about ${Numfmt.round(times, 2)} times as long would explain it. System prompts, tool definitions and history all count.`,
    ),
    ...(prefill?.standing === "normal" ? [] : [compute]),
    cause(
      32,
      "The prompt cache was cold",
      "prompt-cache",
      "If waits are usually shorter, a changed start of the prompt made the server read it all again.",
    ),
  ];
}

/**
 * @param {Examination} x
 * @param {{ tail: boolean, start: boolean }} symptoms
 */
export function causes(x, symptoms) {
  const [decode, prefill, wait] = ["decode", "prefill", "ttft"].map((metric) =>
    x.findings.find((f) => f.metric === metric),
  );
  const worst = x.findings.find((f) => f.standing === "slow");
  const list = [];
  if (worst) {
    // Offloaded layers slow the stream too, so a normal one clears them.
    if (decode?.standing !== "normal" || x.prediction.fits === false) list.push(...offload(x, worst));
    if (decode?.standing === "slow") list.push(...slowStream(x, decode));
    if (prefill?.standing === "slow" || wait?.standing === "slow") list.push(...longWait(x, wait, prefill));
    if (x.prediction.case.count > 1)
      list.push(
        cause(
          65,
          "The link between the devices",
          "interconnect",
          "Devices wait for each other at each split. Try one device if the model fits, another way to split it, or faster slots.",
        ),
      );
    if (x.prediction.case.concurrency > 1)
      list.push(
        cause(
          62,
          "Batch size and scheduling",
          "continuous-batching",
          "Larger batches raise the total, and slow each user. Lower the limit on concurrent sequences, and check for KV-cache evictions.",
        ),
      );
  }
  if (symptoms.tail)
    list.push(
      cause(
        52,
        "Bursts and evictions",
        "statistics",
        "A good mean with a bad p99 points to bursts of arrivals, batch formation, cache eviction, a noisy neighbour or slow scaling.",
      ),
    );
  if (symptoms.start)
    list.push(
      cause(
        51,
        "Cold starts",
        "cold-start",
        "A new replica must fetch its image and weights, fill its caches and initialise. Keep weights on local disk, and warm it before it takes traffic.",
      ),
    );
  return list.sort((a, b) => b.weight - a.weight);
}
