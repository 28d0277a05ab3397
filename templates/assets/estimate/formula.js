/** A setup under the fit's factors, before any run corrects it, as in internal/estimate/formula.go. No DOM. */
import { maxTerms, terms } from "go:estimate";
import { DECODE, decodeContext, PREFILL, requestsFor } from "./case.js";
import { admitted, sharing } from "./memory.js";
import { decodeBases, passTokens, prefillBases, waitBases } from "./terms.js";
import { measuresOf, traitsOf } from "./traits.js";

/** @typedef {{terms: number[], seconds: number, deviation: number, ceiling: number}} Sum */

export class Formula {
  /** @type {{scales: number[], variances: Float64Array}[]} */
  #scalings;
  /** @type {Map<string, Sum>} */
  #sums = new Map();

  /**
   * @param {import("./setup.js").Setup} setup
   * @param {PredictTables} tables
   * @param {Formula} [like] One whose setup has the same traits, and so the same factors.
   */
  constructor(setup, tables, like) {
    this.#scalings = like ? like.#scalings : [];
    this.setup = setup;
    this.tables = tables;
  }

  /** The factors that bear on a phase: each scales its term by exp(mean × x). @param {number} phase */
  factors(phase) {
    const [traits, measures] = [traitsOf(this.setup), measuresOf(this.setup)];
    const { effects, coefficients } = this.tables.forms[phase];
    const factors = [];
    for (const { term, traits: names, measure, deviation } of effects) {
      const x = measure ? measures[measure] : 1;
      if (!x || !names.every((name) => traits[name])) continue;
      let key = term === maxTerms ? "all" : terms[phase][term].name;
      for (const name of names) key += ` ${name}=${traits[name]}`;
      if (measure) key += ` *${measure}`;
      const [mean, variance] = coefficients[key] ?? [0, deviation * deviation];
      factors.push({ key, term, x, mean, variance });
    }
    return factors;
  }

  /** @param {number} phase */
  #scaling(phase) {
    if (this.#scalings[phase]) return this.#scalings[phase];
    const [exponents, variances] = [new Float64Array(maxTerms + 1), new Float64Array(maxTerms + 1)];
    for (const { term, x, mean, variance } of this.factors(phase)) {
      exponents[term] += mean * x;
      variances[term] += variance * x * x;
    }
    const scales = terms[phase].map((_, k) => Math.exp(exponents[k] + exponents[maxTerms]));
    this.#scalings[phase] = { scales, variances };
    return this.#scalings[phase];
  }

  /**
   * A phase's terms before their own factors.
   * @param {number} phase
   * @param {Requests} q
   * @returns {import("./terms.js").Bases}
   */
  bases(phase, q) {
    const s = this.setup;
    if (phase === PREFILL) return prefillBases(s, q, passTokens(s, q.prompt));
    const users = s.usersEach(q);
    const token =
      q.users > 1 ? this.#scaled(PREFILL, prefillBases(s, q, passTokens(s, q.prompt * Math.sqrt(users)))).seconds : 0;
    if (phase === DECODE) return decodeBases(s, q, sharing(s, q), token);
    const served = admitted(s, q);
    const step = this.#scaled(DECODE, decodeBases(s, q, served, token)).seconds;
    const prompt = q.prompt * this.time(PREFILL, requestsFor(q, PREFILL)).seconds;
    return waitBases(q, { users, admitted: served, prompt, shared: token * q.prompt, step });
  }

  /**
   * @param {number} phase
   * @param {import("./terms.js").Bases} bases
   */
  #scaled(phase, bases) {
    const { scales } = this.#scaling(phase);
    const scaled = terms[phase].map(({ name }, k) => (bases[name] ?? 0) * scales[k]);
    return { terms: scaled, seconds: scaled.reduce((sum, term) => sum + term) };
  }

  /**
   * @param {number} phase
   * @param {Requests} q
   * @returns {Sum}
   */
  time(phase, q) {
    const key = `${phase} ${q.prompt} ${q.output} ${q.depth} ${q.users} ${q.batch} ${q.statistic}`;
    const known = this.#sums.get(key);
    if (known) return known;
    const sum = this.#scaled(phase, this.bases(phase, q));
    const { variances } = this.#scaling(phase);
    const variance = sum.terms.reduce(
      (all, term, k) => all + 2 * (term / sum.seconds) ** 2 * variances[k],
      this.tables.forms[phase].noise ** 2 + 2 * variances[maxTerms],
    );
    const found = { ...sum, deviation: Math.sqrt(variance), ceiling: this.#ceiling(phase, q) };
    this.#sums.set(key, found);
    return found;
  }

  /**
   * @param {number} phase
   * @param {Requests} q
   */
  #ceiling(phase, q) {
    const s = this.setup;
    if (phase === DECODE) return (1 + s.drafted) * s.system.decodeCeiling(decodeContext(q), admitted(s, q));
    if (phase !== PREFILL) return 0;
    const tokens = passTokens(s, q.prompt);
    return Math.min(s.system.prefillCeiling(), (s.system.bandwidth() * tokens) / s.system.stepBytes(tokens));
  }
}

/** The part of a phase's time that one limit accounts for. @type {(sum: Sum, phase: number, limit: string) => number} */
export const shareOf = (sum, phase, limit) =>
  sum.terms.reduce((share, term, k) => share + (terms[phase][k].limit === limit ? term / sum.seconds : 0), 0);
