/** Answers a case, as in internal/estimate/prediction.go. No DOM. */
import { check, spelt } from "./case.js";
import { commandFor } from "./command.js";
import { holds } from "./defaults.js";
import { evidence } from "./evidence.js";
import { workings } from "./explain.js";
import { GIB } from "./physics.js";
import { offloadOf, place, remedies, withSoldMemory } from "./placement.js";
import { shown } from "./range.js";
import { addSpeeds } from "./speeds.js";
import { assumed, basis, caveats, declined, tooBig } from "./words.js";

/**
 * A prediction that holds only the memory fit. Replicas count together.
 * @param {OpenCase} asked
 * @param {import("./correct.js").Corrected} m
 * @returns {Prediction}
 */
function weigh(asked, m) {
  const [q, s] = [m.requests(), m.setup];
  const held = s.memory(q);
  const gib = (/** @type {number} */ bytes) => shown((s.replicas * bytes) / GIB);
  return {
    case: m.case,
    asked,
    kind: "none",
    command: "",
    ceilings: {
      prefill_tps: shown(s.replicas * s.system.prefillCeiling()),
      decode_tps: shown(s.system.decodeCeiling((q.depth + q.prompt) / 4, 1)),
    },
    ...{ prefill_tps: null, decode_tps: null, aggregate_tps: null, ttft_ms: null, ttft_p95_ms: null, total_ms: null },
    fits: held.usable > 0 || s.offloaded ? holds(m, q) && !s.offloaded : null,
    memory: {
      weights_gib: gib(held.weights),
      cache_gib: gib(held.cache),
      overhead_gib: gib(held.overhead),
      needed_gib: gib(held.needed),
      usable_gib: gib(held.usable),
      longest_context: s.system.longestContext(s.usersEach(q)),
      most_users: s.replicas * held.mostUsers,
    },
    offload: s.offloaded ? offloadOf(s, q) : null,
    ...{ queued: 0, remedies: [], limit: "", prefill_split: null, decode_split: null, basis: "" },
    ...{ assumed: assumed(asked, m), caveats: [...m.case.notes], measured: [], older: [], nearest: [] },
  };
}

/**
 * @param {Knowledge} known
 * @param {OpenCase} open
 * @param {"figures" | "words" | "working"} detail
 * @returns {PredictAnswer}
 */
export function answer(known, open, detail) {
  const explained = detail !== "figures";
  const asked = spelt(known.names, open);
  const problems = check(known.names, asked);
  if (problems.length > 0) return { prediction: null, problems };
  const m = place(known, withSoldMemory(asked));
  if (!m)
    return {
      prediction: null,
      problems: [{ field: "quantization", message: "is missing, and the catalog has none for this runtime" }],
    };
  const a = weigh(asked, m);
  a.basis = declined(m);
  if (!a.basis && !holds(m, m.requests()) && !m.setup.offloaded) {
    a.limit = "capacity";
    if (explained) a.remedies = remedies(known, m);
    if (explained) a.basis = [tooBig(a, m), ...a.caveats].join(" ");
  } else if (!a.basis) {
    addSpeeds(m, a);
    a.command = commandFor(a);
  }
  if (explained) Object.assign(a, evidence(m));
  if (explained && a.kind !== "none") {
    a.caveats.push(...caveats(m, a));
    a.basis = basis(a);
  }
  if (detail === "working" && a.kind !== "none") a.working = workings(m, a);
  return { prediction: a, problems, system: m.setup.system };
}
