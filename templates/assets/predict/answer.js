/** Words a prediction for the predictor's page: the sentence first, then the evidence. */
import * as Words from "../estimate/words.js";
import { commandBox } from "../lib/command-box.js";
import { make } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import * as Numfmt from "../lib/numfmt.js";
import { runList } from "../tools/evidence.js";
import { listText, small, strong, term } from "../tools/page.js";
import * as Pictures from "./pictures.js";
import { workingOf } from "./working.js";

/** @type {Record<string, string>} */
const LIMITS = {
  compute: "compute",
  bandwidth: "memory bandwidth",
  overhead: "fixed overhead",
  host: "the system's RAM and CPU",
  interconnect: "the interconnect",
};

/** @param {PredictCase} c */
function titleOf(c) {
  const hasOwnSize = c.memory_gb && c.memory_gb !== c.device.memory_gb && c.device.id && !c.device.members;
  return Words.titleOf(c) + (hasOwnSize ? ` with ${c.memory_gb} GB` : "");
}

/** The lengths and the defaults behind a prediction. @param {Prediction} a */
function conditions({ case: c, assumed }) {
  const { count } = Numfmt;
  const depth = c.context_depth > 0 ? ` after ${count(c.context_depth)} of context` : "";
  const users = c.concurrency > 1 ? `${count(c.concurrency)} users` : "one user";
  const defaults = assumed.length > 0 ? ` Assumed: ${listText(assumed)}.` : "";
  const runtime = assumed.includes(c.runtime) ? "" : `, ${c.runtime}`;
  return small(
    `For ${count(c.prompt_tokens)} tokens in and ${count(c.output_tokens)} out${depth}, ${users}${runtime}.${defaults}`,
  );
}

/** @param {Prediction} a */
function sentence(a) {
  const title = titleOf(a.case);
  const words = (/** @type {PredictRange} */ range) => range.text.replace("~", "about ");
  if (a.kind === "none")
    return `${title} ${a.limit === "capacity" ? "does not fit" : a.changes.length > 0 ? "won't start as stated" : "can't be predicted"}.`;
  const speeds = [
    ...(a.decode_tps ? [`writes ${words(a.decode_tps)}${a.case.concurrency > 1 ? " for each user" : ""}`] : []),
    ...(a.ttft_ms ? [`starts after ${words(a.ttft_ms)}`] : []),
  ];
  return `${Words.queueing(a)} ${title} ${speeds.join(", and ")}.`.trim();
}

/** @param {Prediction} a */
function grounds(a) {
  if (a.kind === "none")
    return a.basis
      .replace(/^It does not fit: ./, (start) => start.slice(-1).toUpperCase())
      .split(/ Assumed: | The nearest that starts: /)[0];
  const lead = a.decode_tps ?? a.prefill_tps;
  return [
    lead?.basis === "measured"
      ? "That speed is measured."
      : `That is an estimate: ${lead?.range_text} tok/s, four times in five.`,
    a.offload && `It needs ${Numfmt.text(a.offload.ram_gib)} GiB in system RAM, with ${a.offload.flag}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** @param {Prediction} a */
function speeds(a) {
  const several = a.case.concurrency > 1;
  const rows = /** @type {const} */ ([
    ["decode_tps", "Decode per user", "decode", true],
    ["prefill_tps", "Prefill", "prefill", true],
    ["ttft_ms", "First token", "ttft", true],
    ["ttft_p95_ms", "First token, p95", "statistics", several],
    ["aggregate_tps", "All users together", "aggregate-throughput", several],
    ["total_ms", "Whole answer", "end-to-end-latency", true],
  ]).filter(([name, , , shown]) => shown && a[name]);
  const cells = rows.map(([id, label, anchor]) =>
    make("div", {}, make("dt", {}, term(label, anchor)), make("dd", { id }, figure(a[id]))),
  );
  return make("dl", { id: "speeds", class: "speeds" }, ...cells);
}

/** @param {Prediction} a */
function feelLink({ case: c, decode_tps: decode, ttft_ms: wait }) {
  if (!decode) return [];
  const query = new URLSearchParams({
    decode: String(decode.value),
    label: titleOf(c),
    predicted: "1",
    output: String(c.output_tokens),
  });
  if (wait) query.set("ttft", String(wait.value));
  if (wait) query.set("prompt", String(c.prompt_tokens));
  return [make("p", {}, make("a", { id: "simulate", href: `../simulate/index.html?${query}` }, "Feel this speed"))];
}

/** @param {Prediction} a */
function memory({ memory: m, fits, offload, limit, case: c }) {
  const gib = (/** @type {string} */ name, /** @type {number} */ size) => ({
    label: `${name} ${Numfmt.text(size)} GiB`,
    size,
  });
  const [needed, usable] = [m.needed_gib, m.usable_gib].map(Numfmt.text);
  let fit = `Does not fit: needs ${needed === usable ? "just over " : ""}${needed} GiB, and ${usable} is usable`;
  if (fits === null) fit = `Needs ${needed} GiB`;
  else if (limit !== "capacity" && (fits || offload))
    fit = `${fits ? "Fits" : "On the card"}${m.tight ? ", tight" : ""}: ${needed} of ${usable} usable GiB`;
  else if (m.needed_gib < m.usable_gib) fit = "Does not fit";
  const reason = m.longest_context === c.model.max_context ? " (the model’s limit)" : "";
  const room = `Longest context: ${Numfmt.count(m.longest_context)} tokens${reason}. Requests of the asked length that fit at once: ${Numfmt.count(m.most_users)}.`;
  return [
    make("h2", { id: "fit" }, fit),
    ...Pictures.bar(
      [gib("Weights", m.weights_gib), gib("KV cache", m.cache_gib), gib("Overhead", m.overhead_gib)],
      "neutral",
      m.usable_gib,
    ),
    ...(m.longest_context > 0 ? [make("p", { id: "room", class: "muted" }, room)] : []),
  ];
}

/** @param {{name: string, split: PredictSplit}} phase */
function limitOf({ name, split }) {
  const total = split.parts.reduce((sum, { ms }) => sum + ms, 0);
  const shares = split.parts.map(({ label, ms }) => ({
    label: `${label} ${Numfmt.count((100 * ms) / total)}%`,
    size: ms,
  }));
  const ceiling = split.ceiling_tps ? ` The ceiling is ${Numfmt.text(split.ceiling_tps)} tok/s.` : "";
  return make(
    "div",
    { id: `${name}-limit` },
    make(
      "h2",
      { class: name },
      `${name === "decode" ? "Decode" : "Prefill"} is limited by ${LIMITS[split.limit] ?? split.limit}`,
    ),
    ...Pictures.bar(shares, name, 0),
    make("small", {}, `${Numfmt.duration(total)} per token.${ceiling}`),
  );
}

/** @param {Prediction} a @param {NonNullable<PredictAnswer["system"]>} s */
function limits(a, s) {
  const phases = Object.entries({ decode: a.decode_split, prefill: a.prefill_split }).flatMap(([name, split]) =>
    split ? { name, split } : [],
  );
  const roofline = Pictures.roofline(
    phases,
    s.bandwidth() / 1e12,
    s.count * s.device.fp16_dense_tflops,
    s.peakFLOPs() / 1e12,
  );
  return make(
    "div",
    { class: "limits" },
    make("div", {}, ...phases.map(limitOf)),
    make("div", {}, make("h2", {}, term("Roofline", "roofline")), roofline),
  );
}

/**
 * @param {Prediction} a
 * @param {PredictAnswer["system"]} system
 * @returns {Answer}
 */
export function reply(a, system) {
  const runs = a.kind !== "none";
  return {
    verdict: [strong(sentence(a)), " ", grounds(a), conditions(a)],
    tone: runs ? "" : "bad",
    body: [
      ...(runs ? [speeds(a), ...feelLink(a)] : []),
      ...(a.command ? [Object.assign(commandBox(a.command), { id: "command" })] : []),
      ...(a.caveats.length > 0
        ? [make("ul", { id: "caveats", class: "notice warn" }, ...a.caveats.map((text) => make("li", {}, text)))]
        : []),
      ...memory(a),
      ...runList("measured", "Measured on this setup", a.measured),
      ...runList("older", "Old or lone runs, which don't stand as the figure", a.older),
      ...runList("nearest", "No run of this setup; the nearest are", a.nearest),
      ...(runs && system ? [limits(a, system)] : []),
      ...(a.working ? [workingOf(a.working)] : []),
    ],
  };
}
