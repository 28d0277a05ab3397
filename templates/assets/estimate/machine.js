/** The one place from which every figure comes, as in internal/predict/machine.go. No DOM. */
import { priorReach, shortContext } from "go:predict";
import { anchorsOf, ownRuns } from "./anchors.js";
import { context, hostLayers, requestsOf } from "./case.js";
import { DECODE, Fitted, PREFILL, WAIT } from "./estimate.js";
import { byCloseness, decodeAmong, nearest } from "./interpolate.js";
import { Setup } from "./setup.js";

/** @typedef {{value: number, low: number, high: number}} Span */
/** @typedef {Span & {form: import("./estimate.js").Estimate, basis: PredictRange["basis"], anchor?: import("./anchors.js").Anchor}} Timing */

export class Machine {
  /**
   * @param {Knowledge} known
   * @param {Setup} setup
   */
  constructor(known, setup) {
    this.known = known;
    this.setup = setup;
    this.case = setup.case;
    this.fitted = new Fitted(setup, known.tables.coefficients);
    this.own = ownRuns(
      setup,
      known.pairOf(setup.case),
      Boolean(known.names.buildDate(this.case.runtime, this.case.runtime_version)),
    );
  }

  requests() {
    return requestsOf(this.case);
  }

  /** Whether the devices have room for one user, by the arithmetic or by a run. @param {Requests} q */
  holds(q) {
    return (
      this.setup.fits(q) ||
      this.own.exact.some(
        (s) =>
          s.case.memory_gb <= this.case.memory_gb && s.figures.some((f) => context(f) + shortContext >= context(q)),
      )
    );
  }

  /**
   * @param {number} phase
   * @param {Requests} q
   */
  #classOf(phase, q) {
    if (phase === DECODE && this.setup.offloaded) {
      if (!this.setup.case.ram_bandwidth_gb_s) return "offload unstated";
      return hostLayers(this.setup.case) > 0 ? "offload layers" : "offload";
    }
    if (q.users > 1) return phase === DECODE ? "decode many" : "wait many";
    return phase === DECODE ? "decode" : "prefill";
  }

  /**
   * A phase's seconds with their 80% range.
   * @param {number} phase
   * @param {Requests} asked
   * @returns {Timing}
   */
  time(phase, asked) {
    let q = phase === DECODE || asked.users === 1 || asked.batch ? { ...asked, statistic: "" } : asked;
    if (phase === PREFILL) q = { ...q, output: 0, users: 1, batch: false, statistic: "" };
    const form = this.fitted.estimate(phase, q);
    const anchors = anchorsOf(this.fitted, this.own, phase, q);
    if (anchors.length > 0) return this.#anchored(phase, q, form, anchors);
    if (phase === DECODE && this.case.speculative) return this.#speculate(q);
    let value = form.seconds;
    if (phase === WAIT) {
      const prefill = this.time(PREFILL, q);
      if (q.users === 1)
        return {
          ...prefill,
          value: q.prompt * prefill.value,
          low: q.prompt * prefill.low,
          high: q.prompt * prefill.high,
        };
      value *= prefill.value / prefill.form.seconds;
    }
    return {
      ...this.#sized(value, form, this.#extent(this.#classOf(phase, q), form.deviation)),
      form,
      basis: "estimated",
    };
  }

  /**
   * @param {number} phase
   * @param {Requests} q
   * @param {import("./estimate.js").Estimate} form
   * @param {import("./anchors.js").Anchor[]} anchors
   * @returns {Timing}
   */
  #anchored(phase, q, form, anchors) {
    const { best, gap, same } = nearest(phase, anchors, q);
    let time = best.time;
    if (!same)
      time =
        phase === DECODE
          ? decodeAmong(this.fitted, anchors, q)
          : byCloseness(phase, anchors, q, Math.log(form.seconds));
    const kind = this.#classOf(phase, q);
    const own = this.#extent(`${kind} own`, form.deviation * (0.5 + (same ? 0 : gap)));
    const extent = this.#extent(kind, form.deviation).map((wide, side) =>
      best.exact ? Math.max(Math.min(own[side], wide), best.spread) : wide,
    );
    return { ...this.#sized(Math.exp(time), form, extent), form, basis: same ? "measured" : "anchored", anchor: best };
  }

  /**
   * @param {string} kind
   * @param {number} width
   */
  #extent(kind, width) {
    return (this.known.tables.reach[kind] ?? [priorReach, priorReach]).map((reach) => reach * width);
  }

  /**
   * @param {number} value
   * @param {import("./estimate.js").Estimate} form
   * @param {number[]} extent
   */
  #sized(value, form, [below, above]) {
    const floor = form.ceiling > 0 && !this.case.speculative ? 1 / form.ceiling : 0;
    return { value, low: Math.min(Math.max(value * Math.exp(-below), floor), value), high: value * Math.exp(above) };
  }

  /**
   * @param {Requests} q
   * @returns {Timing}
   */
  #speculate(q) {
    const plain = new Setup(this.known.names, { ...this.case, speculative: "" }, this.setup.age);
    const { value, low, high, form } = new Machine(this.known, plain).time(DECODE, q);
    const [least, typical, most] = this.known.tables.speculation.map((gain) =>
      Math.exp(-gain / (1 + (q.users - 1) / 32)),
    );
    return { value: value * typical, low: low * most, high: high * least, form, basis: "estimated" };
  }
}
