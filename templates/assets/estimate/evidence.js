/** Finds the runs nearest to a case, as internal/predict's evidence.go does. No DOM. */

import * as Numfmt from "../lib/numfmt.js";
import * as Cases from "./case.js";
import * as Physics from "./physics.js";
import * as Terms from "./terms.js";

const MOST_NEAREST = 3;
const SHORT = 1000;

const gap = (/** @type {number} */ a, /** @type {number} */ b) => Math.abs(a - b) / (a + b);
const unless = (/** @type {boolean} */ same, /** @type {number} */ cost) => (same ? 0 : cost);
const settled = (/** @type {number} */ value) => Math.round(value * 1e6) / 1e6;

/** @typedef {Pick<PredictCase, "model" | "quantization" | "device">} Facts */

/**
 * 0 for the case's own configuration.
 * @param {PredictCase} c
 * @param {PredictMeasured} m
 * @param {Facts} facts
 */
function setupDistance(c, m, { model, quantization, device }) {
  return (
    unless(device.id === c.device.id, 2 + 2 * gap(device.bandwidth_gb_s, c.device.bandwidth_gb_s)) +
    unless(device.family === c.device.family, 1) +
    unless(device.kind === c.device.kind, 2) +
    unless(model.id === c.model.id, 1 + 4 * gap(model.active_params_b, c.model.active_params_b)) +
    unless(Physics.isMoE(model) === Physics.isMoE(c.model), 1) +
    unless(
      quantization.id === c.quantization.id,
      0.3 + 2 * gap(quantization.bits_per_weight, c.quantization.bits_per_weight),
    ) +
    unless(m.runtime === c.runtime, 1) +
    unless(m.backend === c.backend, 1) +
    unless(m.count === c.count, 1) +
    unless(m.kv_bits === Physics.kvBits(c.kv_cache), 0.2) +
    unless(m.flash_attention === c.flash_attention || !m.flash_attention || !c.flash_attention, 0.2)
  );
}

/**
 * The figure of a phase whose workload is most like the case's.
 * @param {PredictCase} c
 * @param {PredictMeasured} m
 * @param {number} phase
 */
function nearestFigure(c, m, phase) {
  /** @type {PredictFigure | undefined} */
  let figure;
  let distance = 1;
  for (const f of m.figures) {
    if (f.phase !== phase) continue;
    const { depth = 0, prompt = 0, output = 0 } = f;
    const apart = settled(
      phase === Terms.DECODE
        ? (gap(SHORT + depth + prompt + output / 2, SHORT + Cases.decodeContext(c)) + 2 * gap(f.users, c.concurrency)) /
            3
        : gap(SHORT + depth + prompt / 2, SHORT + c.context_depth + c.prompt_tokens / 2),
    );
    if (!figure || apart < distance) [figure, distance] = [f, apart];
  }
  return { figure, distance };
}

/**
 * @param {PredictFigure | undefined} f
 * @returns {PredictReading | null}
 */
function reading(f) {
  if (!f) return null;
  let text = `${Numfmt.text(f.tps)} tok/s at ${Numfmt.count(f.prompt ?? 0)} in, ${Numfmt.count(f.output ?? 0)} out`;
  if (f.depth) text += `, depth ${Numfmt.count(f.depth)}`;
  if (f.users > 1) text += `, ${Numfmt.count(f.users)} users`;
  return { run: f.run, result: f.result, tps: f.tps, text };
}

/**
 * The runs of the case's own configuration, or else the nearest others.
 * @param {PredictCase} c
 * @param {{measured: PredictMeasured, facts: Facts}[]} all
 */
export function find(c, all) {
  const apart = all.map(({ measured, facts }) => setupDistance(c, measured, facts));
  const own = apart.includes(0);
  // A workload adds at most 1.5, so only setups near the third best can place.
  const reach = own ? 0 : (Float64Array.from(apart).sort()[MOST_NEAREST - 1] ?? Infinity) + 1.6;
  const best = all
    .flatMap(({ measured }, i) => {
      if (apart[i] > reach) return [];
      const prefill = nearestFigure(c, measured, Terms.PREFILL);
      const decode = nearestFigure(c, measured, Terms.DECODE);
      return { measured, prefill, decode, distance: settled(apart[i] + prefill.distance / 2 + decode.distance) };
    })
    .sort((a, b) => a.distance - b.distance)
    .slice(0, MOST_NEAREST)
    .map(({ measured: { title, publisher }, prefill, decode }) => ({
      title,
      publisher,
      prefill: reading(prefill.figure),
      decode: reading(decode.figure),
    }));
  return { measured: own ? best : [], nearest: own ? [] : best };
}
