/** Decides whether a reader's figures are normal for a setup, and orders the likely causes if not. No DOM. */
import * as Numfmt from "../lib/numfmt.js";
import * as Outlook from "../tools/outlook.js";

/** How far another machine's run of the same setup may fall from the runs here and still be normal. */
const MARGIN = 0.15;
/** One normal figure in five falls outside an 80% range, so that is widened too. */
const SLACK = 0.1;
const ROOMY_GB = 1e6;
const RANGES = /** @type {const} */ ({ decode: "decode_tps", prefill: "prefill_tps", ttft: "ttft_ms" });

/** @typedef {keyof typeof RANGES} Metric */
/** @typedef {{ subject: Subject, known: Known }} Peer */
/** @typedef {{ metric: Metric, value: number, low: number, high: number, peers: Peer[], standing: string }} Finding */
/** @typedef {{ weight: number, title: string, term: string, text: string }} Cause */

/**
 * Normal is the runs' range with a margin, or else the predicted range of the setup with room to run.
 * @param {Asked} asked
 * @param {Subject[]} subjects
 * @param {Record<Metric, number>} figures NaN where not given.
 */
export function examine(asked, subjects, figures) {
  const prediction = Outlook.predict(asked);
  const roomy = prediction?.fits === false ? Outlook.predict({ ...asked, memory: ROOMY_GB }) : prediction;
  const measured = Outlook.matching(asked, subjects).map((subject) => ({
    subject,
    speeds: Outlook.measured(subject, asked),
  }));
  const system = prediction && Outlook.systemOf(prediction.case);
  const ceilings = { decode: system?.decodeCeiling(0, asked.users), prefill: system?.prefillCeiling(), ttft: 0 };

  /** @type {Finding[]} */
  const findings = /** @type {Metric[]} */ (["decode", "prefill", "ttft"]).flatMap((metric) => {
    const peers = measured.flatMap(({ subject, speeds }) => {
      const known = speeds[metric];
      return known ? { subject, known } : [];
    });
    const guess = roomy?.[RANGES[metric]];
    const range =
      peers.length > 0
        ? {
            low: (1 - MARGIN) * Math.min(...peers.map((p) => p.known.value)),
            high: (1 + MARGIN) * Math.max(...peers.map((p) => p.known.value)),
          }
        : guess && { low: (1 - SLACK) * guess.low, high: (1 + SLACK) * guess.high };
    if (!range) return [];
    const value = figures[metric];
    let standing = Number.isNaN(value) ? "" : "normal";
    if (value < range.low) standing = metric === "ttft" ? "fast" : "slow";
    if (value > range.high) standing = metric === "ttft" ? "slow" : "fast";
    if (standing === "fast" && value > (ceilings[metric] || Infinity)) standing = "impossible";
    return { metric, value, low: range.low, high: range.high, peers, standing };
  });
  return { asked, prediction, roomy, findings, ceilings };
}

/** @typedef {ReturnType<typeof examine>} Examination */

/** @type {(weight: number, title: string, term: string, text: string) => Cause} */
const cause = (weight, title, term, text) => ({ weight, title, term, text });

/**
 * @param {Examination} x
 * @param {Finding} worst
 */
function offload({ prediction, asked }, worst) {
  const advice = "Check in the runtime's log, or with “ollama ps”, that every layer is on the GPU.";
  const made = (/** @type {number} */ weight, /** @type {string} */ text) =>
    cause(weight, "Part of the model is running on the CPU", "cpu-offload", `${text} ${advice}`.trim());
  if (prediction?.fits === false) return [made(100, prediction.basis)];
  if (prediction?.case.device.kind === "cpu") return [];
  const { needed_gib: needed = 0, usable_gib: usable = 0 } = prediction?.memory ?? {};
  if (usable > 0 && needed > 0.85 * usable) {
    return [
      made(
        85,
        `It needs about ${Numfmt.text(needed)} of ${Numfmt.text(usable)} GiB, so a larger context setting or another program can push layers out.`,
      ),
    ];
  }
  const share = worst.metric === "ttft" ? worst.high / worst.value : worst.value / worst.low;
  if (share > 0.5 || asked.users > 1) return [made(30, "")];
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
function slowStream({ asked, roomy }, { value, peers, low, high }) {
  const explains = (/** @type {Partial<PredictQuestion>} */ changes) => {
    const range = Outlook.predict(asked, undefined, changes)?.decode_tps;
    return range && range.low <= value && range.value < low;
  };
  const limit = roomy?.case.model.max_context || Infinity;
  const depth = [4096, 8192, 16384, 32768, 65536, 131072].find(
    (d) => d + asked.depth + asked.prompt <= limit && explains({ context_depth: asked.depth + d }),
  );
  const wider = ["Q8_0", "F16"].find((quantization) => explains({ quantization }));
  const middle = (low + high) / 2;
  const wholeRate = roomy?.ttft_ms && asked.output / (roomy.ttft_ms.value / 1000 + asked.output / middle);
  const clocked = wholeRate && wholeRate < low && Math.abs(value / wholeRate - 1) <= MARGIN;
  const speeds = peers.map((p) => p.known.value);
  const spread = peers.length > 1 && Math.max(...speeds) > 1.2 * Math.min(...speeds);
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
function longWait({ asked }, wait, prefill) {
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
      asked.users > 1 ? 72 : 28,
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
    if (decode?.standing !== "normal" || x.prediction?.fits === false) list.push(...offload(x, worst));
    if (decode?.standing === "slow") list.push(...slowStream(x, decode));
    if (prefill?.standing === "slow" || wait?.standing === "slow") list.push(...longWait(x, wait, prefill));
    if (x.asked.count > 1)
      list.push(
        cause(
          65,
          "The link between the devices",
          "interconnect",
          "Devices wait for each other at each split. Try one device if the model fits, another way to split it, or faster slots.",
        ),
      );
    if (x.asked.users > 1)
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
