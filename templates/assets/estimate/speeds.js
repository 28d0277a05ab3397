/** Fills a prediction's figures in, as in internal/predict/speeds.go. No DOM. */
import { forms } from "go:predict";
import { isTail } from "./anchors.js";
import { decodeContext } from "./case.js";
import { DECODE, PREFILL, WAIT } from "./estimate.js";
import { attentionFLOPs } from "./physics.js";
import { rangeOf, rateRange, shown, timeRange } from "./range.js";
import { passTokens } from "./terms.js";

/**
 * @param {number} phase
 * @param {import("./machine.js").Timing} t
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
  for (const [k, { label, limit }] of forms[phase].terms.entries()) {
    const seconds = (t.form.terms[k] * t.value) / t.form.seconds;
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
    ceiling_tps: shown(t.form.ceiling),
    flops_per_byte: shown(flops / bytes),
    tflops: shown(flops / t.value / 1e12),
  };
}

/**
 * @param {import("./machine.js").Machine} m
 * @param {Prediction} a
 */
export function addSpeeds(m, a) {
  const [q, w] = [m.requests(), m.setup.system];
  let wait = { value: 0, low: 0, high: 0 };
  if (q.prompt >= 1) {
    const prefill = m.time(PREFILL, q);
    const tokens = passTokens(m.setup, q.prompt);
    const flops = w.promptFLOPs() + attentionFLOPs(m.case.model, q.depth, q.depth + q.prompt);
    a.prefill_tps = rangeOf(prefill, PREFILL);
    a.prefill_split = splitOf(PREFILL, prefill, flops, w.stepBytes(tokens) / tokens);
    a.limit = a.prefill_split.limit;
    const typical = m.time(WAIT, q);
    const [tail, mean] = ["p95", "mean"].map((statistic) =>
      q.users > 1 ? m.time(WAIT, { ...q, statistic }) : typical,
    );
    a.ttft_ms = rangeOf(typical, WAIT);
    a.ttft_p95_ms = rangeOf(tail.value < typical.value && !isTail(q.statistic) ? typical : tail, WAIT);
    wait = mean;
  }
  if (q.output >= 1) addDecode(m, a, wait);
  a.kind = (a.decode_tps ?? a.prefill_tps)?.basis === "measured" ? "measured" : "estimated";
  if (m.setup.offloaded) a.kind = "offload";
}

/**
 * @param {import("./machine.js").Machine} m
 * @param {Prediction} a
 * @param {import("./machine.js").Span} wait
 */
function addDecode(m, a, wait) {
  const [q, s] = [m.requests(), m.setup];
  const [decode, users, context] = [m.time(DECODE, q), s.admitted(q), decodeContext(q)];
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
  const busy = Math.max(1, ((s.usersEach(q) / users) * streamed * decode.value) / total.value) / (q.users * q.output);
  const basis = decode.basis === "estimated" ? "estimated" : "anchored";
  a.total_ms = timeRange(total, basis);
  a.aggregate_tps = rateRange({ value: total.value * busy, low: total.low * busy, high: total.high * busy }, basis);
}
