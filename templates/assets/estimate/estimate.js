/** A setup under the fit, without its own runs, as in internal/predict/estimate.go. No DOM. */
import { allTerms, forms } from "go:predict";
import { decodeContext } from "./case.js";
import { decodeBases, passTokens, prefillBases, waitBases } from "./terms.js";
import { measuresOf, traitsOf } from "./traits.js";

export const PREFILL = 0;
export const DECODE = 1;
export const WAIT = 2;

/** @typedef {{terms: number[], seconds: number, deviation: number, ceiling: number}} Estimate */

export class Fitted {
  /** @type {{scales: number[], variances: Float64Array}[]} */
  #phases = [];

  /**
   * @param {import("./setup.js").Setup} setup
   * @param {PredictTables["coefficients"]} known
   */
  constructor(setup, known) {
    this.setup = setup;
    this.known = known;
  }

  /** A phase's factors are multiplied out when first needed. @param {number} phase */
  #scaled(phase) {
    if (this.#phases[phase]) return this.#phases[phase];
    const { terms, effects } = forms[phase];
    const traits = traitsOf(this.setup);
    const measures = measuresOf(this.setup);
    const exponents = new Float64Array(allTerms + 1);
    const variances = new Float64Array(allTerms + 1);
    for (const { term, traits: names, measure, deviation } of effects) {
      const x = measure ? measures[measure] : 1;
      if (!x || !names.every((name) => traits[name])) continue;
      let key = term === allTerms ? "all" : terms[term].name;
      for (const name of names) key += ` ${name}=${traits[name]}`;
      const [mean, variance] = this.known[phase][measure ? `${key} *${measure}` : key] ?? [0, deviation * deviation];
      exponents[term] += mean * x;
      variances[term] += variance * x * x;
    }
    this.#phases[phase] = { scales: terms.map((_, k) => Math.exp(exponents[k] + exponents[allTerms])), variances };
    return this.#phases[phase];
  }

  /**
   * @param {number} phase
   * @param {Requests} q
   * @returns {import("./terms.js").Bases}
   */
  #bases(phase, q) {
    const s = this.setup;
    if (phase === PREFILL) return prefillBases(s, q, passTokens(s, q.prompt));
    const admitted = q.users > 1 ? s.admitted(q) : 1;
    const token =
      q.users > 1 ? this.#sum(PREFILL, prefillBases(s, q, passTokens(s, q.prompt * Math.sqrt(admitted)))).seconds : 0;
    const decode = decodeBases(s, q, admitted, token);
    if (phase === DECODE) return decode;
    const prompt = q.prompt * this.estimate(PREFILL, q).seconds;
    return waitBases(q, {
      users: s.usersEach(q),
      admitted,
      prompt,
      shared: token * q.prompt,
      step: this.#sum(DECODE, decode).seconds,
    });
  }

  /**
   * @param {number} phase
   * @param {import("./terms.js").Bases} bases
   */
  #sum(phase, bases) {
    const { scales } = this.#scaled(phase);
    const terms = forms[phase].terms.map(({ name }, k) => (bases[name] ?? 0) * scales[k]);
    return { terms, seconds: terms.reduce((sum, term) => sum + term) };
  }

  /**
   * One phase's seconds by the form, held at the ceiling.
   * @param {number} phase
   * @param {Requests} q
   * @returns {Estimate}
   */
  estimate(phase, q) {
    const s = this.setup;
    if (phase === WAIT && q.users === 1) {
      const { seconds, deviation } = this.estimate(PREFILL, q);
      return { terms: [], seconds: q.prompt * seconds, deviation, ceiling: 0 };
    }
    let { terms, seconds } = this.#sum(phase, this.#bases(phase, q));
    if (phase === DECODE && q.users > 1 && s.admitted(q) < s.usersEach(q)) {
      for (const shorter of [s.filling(q), { ...q, depth: 0 }]) {
        const other = this.#sum(phase, this.#bases(phase, shorter));
        if (other.seconds > seconds) ({ terms, seconds } = other);
      }
    }
    const { variances } = this.#scaled(phase);
    let variance = forms[phase].noise ** 2 + 2 * variances[allTerms];
    for (const [k, term] of terms.entries()) variance += 2 * (term / seconds) ** 2 * variances[k];
    const ceiling = this.#ceiling(phase, q);
    const over = ceiling > 0 ? Math.min(seconds * ceiling, 1) : 1;
    return {
      terms: terms.map((term) => term / over),
      seconds: seconds / over,
      deviation: Math.sqrt(variance),
      ceiling,
    };
  }

  /**
   * @param {number} phase
   * @param {Requests} q
   */
  #ceiling(phase, q) {
    const s = this.setup;
    if (phase === DECODE) return s.system.decodeCeiling(decodeContext(q), s.admitted(q));
    const tokens = passTokens(s, q.prompt);
    return phase === WAIT
      ? 0
      : Math.min(s.system.prefillCeiling(), (s.system.bandwidth() * tokens) / s.system.stepBytes(tokens));
  }
}
