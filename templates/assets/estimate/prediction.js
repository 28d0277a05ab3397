/** Answers a case, as in internal/predict/prediction.go. No DOM. */
import { check, spelt } from "./case.js";
import { evidence } from "./evidence.js";
import { GIB } from "./physics.js";
import { offloadOf, place, remedies, withSoldMemory } from "./placement.js";
import { shown } from "./range.js";
import { addSpeeds } from "./speeds.js";
import { assumed, basis, caveats, declined, tooBig } from "./support.js";

/**
 * A prediction that holds only the memory fit. Replicas count together.
 * @param {OpenCase} asked
 * @param {import("./machine.js").Machine} m
 * @returns {Prediction}
 */
function weigh(asked, m) {
  const [q, s] = [m.requests(), m.setup];
  const held = s.memory(q);
  const gib = (/** @type {number} */ bytes) => shown((s.replicas * bytes) / GIB);
  return {
    case: m.case,
    kind: "none",
    ...{ prefill_tps: null, decode_tps: null, aggregate_tps: null, ttft_ms: null, ttft_p95_ms: null, total_ms: null },
    fits: held.usable > 0 || s.offloaded ? m.holds(q) && !s.offloaded : null,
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
 * @param {boolean} explained
 * @returns {PredictAnswer}
 */
export function answer(known, open, explained) {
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
  a.basis = declined(known, m.setup);
  if (!a.basis && !m.holds(m.requests()) && !m.setup.offloaded) {
    a.limit = "capacity";
    if (explained) a.remedies = remedies(known, m);
    if (explained) a.basis = [tooBig(a, m), ...a.caveats].join(" ");
  } else if (!a.basis) addSpeeds(m, a);
  if (explained) Object.assign(a, evidence(m));
  if (explained && a.kind !== "none") {
    a.caveats.push(...caveats(m, a));
    a.basis = basis(a);
  }
  return { prediction: a, problems, system: m.setup.system };
}
