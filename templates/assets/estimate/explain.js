/** How each figure came about, as in internal/estimate/explain.go. No DOM. */
import { limits, maxTerms, terms } from "go:estimate";
import { PHASES, requestsFor } from "./case.js";
import { shown } from "./range.js";
import { time } from "./timing.js";

/** @type {(m: import("./correct.js").Corrected, phase: number) => PredictWorking} */
function working(m, phase) {
  const q = requestsFor(m.requests(), phase);
  const [t, bases, factors] = [time(m, phase, q), m.formula.bases(phase, q), m.formula.factors(phase)];
  const factorsOf = (/** @type {number} */ k) =>
    factors
      .filter(({ term }) => term === k)
      .map(({ key, mean, x }) => ({ key, factor: shown(Math.exp(mean * x)) }))
      .filter(({ factor }) => factor !== 1);
  const total = t.pulls.reduce((sum, { weight }) => sum + weight, limits.formulaWeight);
  return {
    phase: PHASES[phase],
    terms: terms[phase].flatMap(({ name, label }, k) =>
      bases[name] > 0
        ? {
            name,
            label,
            base_ms: shown(1000 * bases[name]),
            factors: factorsOf(k),
            ms: shown(1000 * t.formula.terms[k]),
          }
        : [],
    ),
    whole: factorsOf(maxTerms),
    formula_ms: shown(1000 * t.formula.seconds),
    runs: t.pulls.map(({ series: { title, publisher }, figure, departure, weight }) => ({
      title,
      publisher,
      run: figure.run,
      ratio: shown(Math.exp(departure)),
      share: shown(weight / total),
    })),
    correction: shown(Math.exp(t.correction)),
    floor_ms: shown(1000 * t.floor),
    ms: shown(1000 * t.value),
    basis: t.basis,
  };
}

/** @type {(m: import("./correct.js").Corrected, a: Prediction) => PredictWorking[]} */
export const workings = (m, a) =>
  [a.prefill_tps, a.decode_tps, a.case.concurrency > 1 && a.ttft_ms].flatMap((given, phase) =>
    given ? working(m, phase) : [],
  );
