/** Fills a prediction's figures in, as in internal/estimate/speeds.go. No DOM. */
import { terms } from "go:estimate";
import { DECODE, decodeContext, PREFILL, WAIT } from "./case.js";
import { admitted } from "./memory.js";
import { attentionFLOPs } from "./physics.js";
import { rangeOf, rateRange, shown, timeRange } from "./range.js";
import { passTokens } from "./terms.js";
import { time } from "./timing.js";

/**
 * @param {number} phase
 * @param {import("./timing.js").Timing} t
 * @param {number} flops
 * @param {number} bytes
 * @returns {PredictSplit}
 */
function splitOf(phase, t, flops, bytes) {
  /** @type {PredictSplit["parts"]} */
  const parts = [];
  /** @type {Record<string, number>} */
  const byLimit = {};
  let binding = "";
  for (const [k, { label, limit }] of terms[phase].entries()) {
    const seconds = (t.formula.terms[k] * t.value) / t.formula.seconds;
    if (seconds <= 0) continue;
    const part = parts.find((p) => p.label === label);
    if (part) part.ms += 1000 * seconds;
    else parts.push({ label, limit, ms: 1000 * seconds });
    byLimit[limit] = (byLimit[limit] ?? 0) + seconds;
    if (byLimit[limit] >= (byLimit[binding] ?? 0)) binding = limit;
  }
  for (const part of parts) part.ms = shown(part.ms);
  return {
    limit: binding,
    parts,
    ceiling_tps: shown(t.formula.ceiling),
    flops_per_byte: shown(flops / bytes),
    tflops: shown(flops / t.value / 1e12),
  };
}

/**
 * @param {import("./correct.js").Corrected} m
 * @param {Prediction} a
 */
export function addSpeeds(m, a) {
  const [q, w] = [m.requests(), m.setup.system];
  let wait = { value: 0, low: 0, high: 0 };
  if (q.prompt >= 1) {
    const prefill = time(m, PREFILL, q);
    const tokens = passTokens(m.setup, q.prompt);
    const flops = w.promptFLOPs() + attentionFLOPs(m.case.model, q.depth, q.depth + q.prompt);
    a.prefill_tps = rangeOf(prefill, PREFILL);
    a.prefill_split = splitOf(PREFILL, prefill, flops, w.stepBytes(tokens) / tokens);
    a.limit = a.prefill_split.limit;
    const typical = time(m, WAIT, q);
    const [tail, mean] = ["p95", "mean"].map((statistic) =>
      q.users > 1 ? time(m, WAIT, { ...q, statistic }) : typical,
    );
    a.ttft_ms = rangeOf(typical, WAIT);
    a.ttft_p95_ms = rangeOf(tail, WAIT);
    wait = mean;
  }
  if (q.output >= 1) addDecode(m, a, wait);
  a.kind = (a.decode_tps ?? a.prefill_tps)?.basis === "measured" ? "measured" : "estimated";
  if (m.setup.offloaded) a.kind = "offload";
}

/**
 * @param {import("./correct.js").Corrected} m
 * @param {Prediction} a
 * @param {import("./timing.js").Span} wait
 */
function addDecode(m, a, wait) {
  const [q, s] = [m.requests(), m.setup];
  const [decode, users, context] = [time(m, DECODE, q), admitted(s, q), decodeContext(q)];
  const flops = users * (s.system.tokenFLOPs() + attentionFLOPs(m.case.model, context, context));
  a.decode_tps = rangeOf(decode, DECODE);
  a.decode_split = splitOf(DECODE, decode, flops, s.system.stepBytes(users) + users * s.system.kvBytes(context));
  a.limit = a.decode_split.limit;
  a.queued = Math.max(q.users - s.replicas * Math.floor(users), 0);
  const streamed = q.prompt >= 1 ? q.output - 1 : q.output;
  const total = {
    value: wait.value + streamed * decode.value,
    low: wait.low + streamed * decode.low,
    high: wait.high + streamed * decode.high,
  };
  const all = q.users * q.output;
  const basis = decode.basis === "estimated" ? "estimated" : "anchored";
  a.total_ms = timeRange(total, basis);
  a.aggregate_tps = rateRange({ value: total.value / all, low: total.low / all, high: total.high / all }, basis);
}
