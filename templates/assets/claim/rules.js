/** Scores a claim's disclosure, and sets its figures against the ceiling and the predicted range. No DOM. */

import * as Amount from "../lib/amount.js";
import * as Outlook from "../tools/outlook.js";
import * as ClaimNames from "./names.js";

/** The claim form's fields, as typed; empty where not stated. @typedef {Record<string, string>} Claim */
/** @typedef {"prefill" | "decode" | "aggregate"} Phase */
/** @typedef {{ phase: Phase, value: number, labelled: boolean }} Reading */

/** A figure this far outside the 80% range still counts as inside it. */
const SLACK = 1.1;
/** An unstated prompt may be as long as this, and so slower. */
export const LONG_PROMPT = 16384;
const { names } = ClaimNames;
const ASSUMED = { prompt: 512, output: 128 };
const BY_BITS = new Map([
  [2, "Q2_K"],
  [3, "Q3_K_M"],
  [4, "Q4_K_M"],
  [5, "Q5_K_M"],
  [6, "Q6_K"],
  [8, "Q8_0"],
  [16, "F16"],
]);

/** @param {Claim} claim */
const bitsOf = (claim) => Number(/^(?:q|int)?(\d+)(?:[ -]?bits?|_k)?$/i.exec(claim.quantization)?.[1]);

/**
 * The ten items of a full disclosure. Each has parts, with the question to ask where one is not stated.
 * @param {Claim} c
 */
export function score(c) {
  const format = names.quantization(c.quantization) || (c.quantization && !bitsOf(c));
  const labelled = !c.speed && (c.prefill || c.decode || c.aggregate);
  /** @type {[name: string, term: string, ...parts: [stated: unknown, question: string][]][]} */
  const items = [
    ["Model", "", [c.model, "Which model exactly, at which size and revision?"]],
    ["Hardware", "", [c.device, "On which device, how many of them, and with any CPU offload?"]],
    [
      "Quantization",
      "quantization",
      [c.quantization, "At how many bits are the weights stored?"],
      [format, "In which format?"],
    ],
    ["Serving engine", "runtime", [c.runtime, "Which runtime and version, and with speculative decoding or without?"]],
    [
      "Prompt length and cache",
      "prompt-cache",
      [c.prompt, "How long was the prompt?"],
      [c.cache, "Was any of it cached?"],
    ],
    ["Output length", "", [c.output, "How many tokens came out?"]],
    ["Sampling", "sampling", [c.sampling, "With which sampling settings?"]],
    [
      "Concurrency",
      "concurrency",
      [c.users, "How many requests ran at once?"],
      [!c.users || labelled || c.users === "1", "Is the figure per user, or the total?"],
    ],
    ["Warm-up", "warm-up", [c.warmup, "Was the server warmed up first?"]],
    [
      "Statistic, samples and window",
      "statistics",
      [c.statistic, "Is it a mean, a median or the best run?"],
      [c.samples, "Of how many requests, over how long?"],
    ],
  ];
  return items.map(([name, term, ...parts]) => {
    const questions = parts.filter(([stated]) => !stated).map(([, question]) => question);
    const some = name === "Concurrency" ? c.users : questions.length < parts.length;
    return { name, term, questions, standing: questions.length === 0 ? "stated" : some ? "partly" : "missing" };
  });
}

/** What a run file must state and the claim does not. @param {Claim} c */
export function missingForRun(c) {
  const lengths = c.prompt || c.output ? { "prompt length": c.prompt, "output length": c.output } : { lengths: "" };
  const needed = {
    model: c.model,
    hardware: c.device,
    quantization: c.quantization,
    runtime: c.runtime,
    ...lengths,
    concurrency: c.users,
    statistic: c.statistic !== "best" && c.statistic,
  };
  return Object.entries(needed).flatMap(([name, stated]) => (stated ? [] : name));
}

/**
 * The setups that the claim may mean: its own, or one each at 4, 8 and 16 bits. None if the catalog lacks a name.
 * @param {Claim} c
 * @returns {{ label: string, asked: Asked }[]}
 */
export function setups(c) {
  const [model, { device, memoryGB }] = [names.model(c.model), names.deviceWithMemory(c.device)];
  if (!model || !device) return [];
  const named = names.quantization(c.quantization)?.id;
  const widths = BY_BITS.has(bitsOf(c)) ? [bitsOf(c)] : [4, 8, 16];
  const number = (/** @type {string} */ name, /** @type {number} */ otherwise) => Amount.parse(c[name]) || otherwise;
  const asked = {
    model: model.id,
    device: device.id,
    count: number("count", 1),
    memory: memoryGB,
    runtime: PredictorData.runtimes
      .map((r) => r.name)
      .find((name) => c.runtime.toLowerCase().startsWith(name.toLowerCase())),
    prompt: number("prompt", ASSUMED.prompt),
    output: number("output", ASSUMED.output),
    depth: 0,
    users: number("users", 1),
  };
  return (named ? [[named, named]] : widths.map((bits) => [`${bits} bits`, BY_BITS.get(bits) ?? ""]))
    .filter(([, quantization]) => Outlook.predictor.quantization(quantization))
    .map(([label, quantization]) => ({ label, asked: { ...asked, quantization } }));
}

/**
 * Where the users are not stated, a total is judged at the fewest, by doubling, that could reach it.
 * @param {Asked} asked
 * @param {number} total
 */
function usersFor(asked, total) {
  let users = 1;
  const reach = (/** @type {number} */ load) => Outlook.predict({ ...asked, users: load })?.aggregate_tps?.high;
  while (users < 1024 && Number(reach(users)) < total && reach(2 * users)) users *= 2;
  return users;
}

/**
 * The ceiling takes an empty context, so that it errs toward the claim.
 * @param {Claim} c
 * @param {Asked} setup
 * @param {Phase} phase
 * @param {number} value
 */
export function judge(c, setup, phase, value) {
  const open = phase === "aggregate" && !c.users;
  const asked = open ? { ...setup, users: usersFor(setup, value) } : setup;
  const prediction = Outlook.predict(asked);
  if (!prediction) return { standing: "unknown", ceiling: 0, users: asked.users, range: null };
  const system = Outlook.systemOf(prediction.case);
  const each = system.decodeCeiling(0, asked.users);
  const ceiling = {
    prefill: system.prefillCeiling(),
    decode: each,
    aggregate: open ? system.prefillCeiling() : asked.users * each,
  }[phase];
  const short = prediction[`${phase}_tps`];
  const long =
    c.prompt || phase === "aggregate" ? null : Outlook.predict({ ...asked, prompt: LONG_PROMPT })?.[`${phase}_tps`];
  const range = short && {
    low: Math.min(short.low, long?.low ?? Infinity),
    high: Math.max(short.high, long?.high ?? 0),
  };
  // The predictor and the ceiling know nothing of speculation, or of a cached prompt.
  const excused = phase === "prefill" ? c.cache === "warm" : c.speculative === "1";
  let standing = "plausible";
  if (ceiling > 0 && value > ceiling && !excused) standing = "impossible";
  else if (prediction.fits === false) standing = "does not fit";
  else if (!range) standing = "unknown";
  else if (value > SLACK * range.high) standing = excused ? "not ruled out" : "high";
  else if (value < range.low / SLACK) standing = "low";
  return { standing, ceiling, users: asked.users, range };
}

/**
 * A setup bears the claim out if every labelled figure, and some reading of an unlabelled one, is within reach.
 * @param {Reading[]} readings
 * @param {{ label: string, judged: ReturnType<typeof judge>[] }[]} setups
 * @returns {[words: string, tone: string]}
 */
export function headline(readings, setups) {
  /** @param {string[]} standings */
  const bearing = (...standings) =>
    setups.flatMap(({ label, judged }) => {
      const holds = (/** @type {Reading} */ r) => standings.includes(judged[readings.indexOf(r)].standing);
      const open = readings.filter((r) => !r.labelled);
      const ways = open.filter(holds).map((r) => r.phase);
      return readings.every((r) => !r.labelled || holds(r)) && (open.length === 0 || ways.length > 0)
        ? { label, ways }
        : [];
    });
  /** @param {ReturnType<typeof bearing>} found */
  const where = (found) => {
    const [first] = found;
    const labels = found.filter(({ ways }) => ways.join() === first.ways.join()).map(({ label }) => label);
    const how = first.ways.length > 0 && first.ways.length < 3 ? `, read as ${first.ways.join(" or ")}` : "";
    return `at ${new Intl.ListFormat("en-GB").format(labels).replace(/ bits(?=,| and)/g, "")}${how}`;
  };
  const bare = readings.findIndex((r) => !r.labelled && r.phase === "decode");
  const [plausible, modest] = [bearing("plausible"), bearing("plausible", "low")];
  // A bare figure is usually meant as one user's speed, so that reading failing is the news.
  if (bare >= 0 && setups.every(({ judged }) => ["impossible", "high"].includes(judged[bare].standing))) {
    const beyond = setups.every(({ judged }) => judged[bare].standing === "impossible");
    return [
      `${beyond ? "Impossible" : "Higher than expected"} as one user's decode speed${modest.length > 0 ? `; possible ${where(modest)}` : ""}`,
      beyond ? "bad" : "warn",
    ];
  }
  const streaming = plausible.filter(({ ways }) => ways.includes("decode"));
  if (plausible.length > 0) return [`Plausible ${where(streaming.length > 0 ? streaming : plausible)}`, "good"];
  if (modest.length > 0) return [`Believable, and lower than expected ${where(modest)}`, "good"];
  const reachable = ["plausible", "low", "not ruled out"];
  if (bearing(...reachable).length > 0)
    return ["Above what plain inference gives, which speculation or a cached prompt may explain", "warn"];
  const high = bearing(...reachable, "high");
  if (high.length > 0) return [`Higher than expected, though under the ceiling ${where(high)}`, "warn"];
  if (bearing(...reachable, "high", "unknown").length > 0)
    return ["Under the ceiling, with no prediction to set it against", "warn"];
  if (bearing(...reachable, "high", "unknown", "does not fit").length > 0)
    return ["It would not fit in that memory, so it needs CPU offload or a narrower quantization", "warn"];
  return ["Beyond the physical ceiling, unless speculation or a cached prompt went unmentioned", "bad"];
}
