/** Answers a case, as in internal/estimate/prediction.go. No DOM. */
import { nearestCommand } from "go:estimate";
import { maxUsers } from "go:physics";
import { longestContext } from "./allocate.js";
import { check, context, spelt } from "./case.js";
import { changeTo, improvements, remedies, started } from "./changes.js";
import { commandOf } from "./command.js";
import { evidence } from "./evidence.js";
import { workings } from "./explain.js";
import { fits, isRoomy, needed, slotContext, userBytes, weigh } from "./memory.js";
import { obstacle } from "./obstacles.js";
import { GIB } from "./physics.js";
import { fitsRAM, holds, offloadOf, place, withSoldMemory } from "./placement.js";
import { shown } from "./range.js";
import { addSpeeds } from "./speeds.js";
import { assumed, basis, caveats, preparations, titleOf, tooBig } from "./words.js";

/** @typedef {import("./correct.js").Corrected} Corrected */

/**
 * A prediction that holds only the memory. Replicas count together.
 * @type {(asked: OpenCase, m: Corrected) => Prediction}
 */
function unanswered(asked, m) {
  const [q, s] = [m.requests(), m.setup];
  const [h, starts] = [weigh(s, q), holds(m, q)];
  const gib = (/** @type {number} */ bytes) => shown((s.replicas * bytes) / GIB);
  return {
    ...{ case: m.case, asked, kind: "none", command: "", changes: [], unknown_flags: m.case.unknownFlags ?? [] },
    ceilings: {
      prefill_tps: shown(s.replicas * s.system.prefillCeiling()),
      decode_tps: shown(s.system.decodeCeiling((q.depth + q.prompt) / 4, 1)),
    },
    ...{ prefill_tps: null, decode_tps: null, aggregate_tps: null, ttft_ms: null, ttft_p95_ms: null, total_ms: null },
    fits: h.usable > 0 || s.offloaded ? starts && !s.offloaded : null,
    memory: {
      ...{ weights_gib: gib(h.weights), cache_gib: gib(h.cache), overhead_gib: gib(h.overhead) },
      ...{ needed_gib: gib(needed(h)), usable_gib: gib(h.usable), tight: starts && !isRoomy(h) },
      ...{ context: slotContext(s, q), longest_context: 0, most_users: 0 },
    },
    offload: s.offloaded ? offloadOf(s, q) : null,
    ...{ queued: 0, remedies: [], preparations: [], limit: "", prefill_split: null, decode_split: null, basis: "" },
    ...{ assumed: assumed(asked, m), caveats: [...m.case.notes], measured: [], older: [], nearest: [] },
  };
}

/** Says how long a context would fit in these slots, and how many users of this length. @type {(m: Corrected, a: Prediction) => void} */
function addRoom(m, { memory }) {
  const [q, s] = [m.requests(), m.setup];
  const h = weigh(s, q);
  if (!h.usable || !fits(h)) return;
  const room = h.cache + (s.engine === "server" ? 0 : h.spare);
  memory.longest_context = Math.max(longestContext(s, q, fits), memory.context);
  memory.most_users =
    s.replicas * Math.max(Math.min(Math.floor(room / Math.max(userBytes(s, context(q)), 1)), maxUsers), 1);
}

/**
 * @param {Knowledge} known
 * @param {OpenCase} open
 * @param {PredictDetail} detail
 * @returns {PredictAnswer}
 */
export function answer(known, open, detail) {
  const explained = detail !== "figures";
  const worded = spelt(known.names, open);
  const problems = check(known.names, worded);
  if (problems.length > 0) return { prediction: null, problems };
  const asked = withSoldMemory(worded);
  const m = place(known, asked);
  if (!m)
    return {
      prediction: null,
      problems: [{ field: "quantization", message: "is missing, and the catalog has none for this runtime" }],
    };
  const [q, a, [reason, reopen] = []] = [m.requests(), unanswered(asked, m), obstacle(m)];
  const reply = { prediction: a, problems, system: m.setup.system };
  let nearest;
  if (reason) {
    a.basis = reason;
    nearest = explained ? started(known, { ...asked, ...reopen }) : undefined;
  } else if (!holds(m, q) || !fitsRAM(m.setup, q)) {
    const all = explained ? remedies(asked, m) : [];
    [a.limit, a.remedies, nearest] = ["capacity", all.map(({ text }) => text), all.find((r) => r.answer)?.answer];
    if (explained) a.basis = [tooBig(a, m), ...a.caveats].join(" ");
  } else {
    addSpeeds(m, a);
    a.command = commandOf(known, m.setup).line;
    a.preparations = preparations(m, a);
  }
  if (!explained) return reply;
  Object.assign(a, evidence(m));
  if (nearest) a.changes = [changeTo("nearest", `The nearest setup that starts, ${titleOf(nearest.case)},`, nearest)];
  if (nearest?.command) a.basis += nearestCommand + nearest.command;
  if (a.kind === "none") return reply;
  addRoom(m, a);
  a.changes = improvements(m, a);
  a.caveats.push(...a.preparations, ...caveats(m, a));
  a.basis = basis(a);
  if (detail === "working") a.working = workings(m, a);
  return reply;
}
