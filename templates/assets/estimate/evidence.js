/** Finds the runs behind and beside a case, as in internal/estimate/evidence.go. No DOM. */
import { limits } from "go:estimate";
import * as Numfmt from "../lib/numfmt.js";
import { context, DECODE, isOffloaded, PREFILL, requestsFor } from "./case.js";
import { logRatio } from "./correct.js";
import { isMoE } from "./physics.js";
import { shown } from "./range.js";
import { roundTo } from "./round.js";
import { familyOf } from "./setup.js";

const gap = (/** @type {number} */ a, /** @type {number} */ b) => Math.abs(a - b) / (a + b);

/**
 * @param {PredictCase} c
 * @param {PredictCase} o
 */
function setupDistance(c, o) {
  /** @type {(of: (side: PredictCase) => unknown, cost?: number) => number} */
  const differs = (of, cost = 1) => (of(c) === of(o) ? 0 : cost);
  return (
    differs((s) => s.device.id, 2 + 4 * gap(o.device.bandwidth_gb_s, c.device.bandwidth_gb_s)) +
    differs((s) => s.device.family) +
    differs((s) => s.device.kind, 2) +
    differs((s) => s.model.id, 1 + 4 * gap(o.model.active_params_b, c.model.active_params_b)) +
    differs((s) => isMoE(s.model)) +
    differs((s) => s.quantization.id, 0.3 + 2 * gap(o.quantization.bits_per_weight, c.quantization.bits_per_weight)) +
    differs((s) => s.runtime) +
    differs((s) => s.backend) +
    differs((s) => s.count) +
    differs((s) => s.power_limit_w) +
    differs(isOffloaded, 2) +
    differs((s) => s.speculative, 2)
  );
}

/**
 * The stated figure of a phase whose requests are most like these.
 * @param {Series} series
 * @param {number} phase
 * @param {Requests} asked
 */
function nearestFigure(series, phase, asked) {
  const q = phase === PREFILL ? { ...asked, users: 1 } : asked;
  let figure;
  let apart = 3;
  for (const f of series.figures) {
    if (f.phase !== phase || f.from_wait) continue;
    const d = roundTo(
      logRatio(q.users, f.users) +
        logRatio(context(requestsFor(q, phase)) + limits.shortContext, context(f) + limits.shortContext),
      1e6,
    );
    if (!figure || d < apart) [figure, apart] = [f, d];
  }
  return { figure, apart };
}

/** Words the lengths and users: "512 in, 128 out, 4 users". @param {Requests} q */
export function workloadText({ prompt, output, depth, users }) {
  const { count } = Numfmt;
  return [
    `${count(prompt)} in`,
    output > 0 && `${count(output)} out`,
    depth > 0 && `depth ${count(depth)}`,
    users > 1 && `${count(users)} users`,
  ]
    .filter(Boolean)
    .join(", ");
}

/**
 * @param {SeriesFigure | undefined} f
 * @returns {PredictReading | null}
 */
const reading = (f) =>
  f
    ? { run: f.run, result: f.result, tps: shown(f.value), text: `${Numfmt.text(f.value)} tok/s at ${workloadText(f)}` }
    : null;

/**
 * @param {import("./correct.js").Corrected} m
 * @param {Series[]} all
 * @returns {PredictEvidence[]}
 */
function listed(m, all) {
  const named = new Set();
  const isNew = (/** @type {Series} */ s) =>
    named.size < named.add([s.title, s.publisher, s.case.runtime_version].join("\n")).size;
  return all
    .map((s) => {
      const [prefill, decode] = [PREFILL, DECODE].map((phase) => nearestFigure(s, phase, m.requests()));
      const far = roundTo(setupDistance(m.case, s.case) + prefill.apart / 6 + decode.apart / 3 + s.age / 2, 1e6);
      return { s, prefill: prefill.figure, decode: decode.figure, far };
    })
    .filter(({ prefill, decode }) => prefill || decode)
    .sort((a, b) => a.far - b.far)
    .filter(({ s }) => isNew(s))
    .slice(0, limits.mostListed)
    .map(({ s, prefill, decode }) => ({
      title: s.title,
      publisher: s.publisher,
      version: s.case.runtime_version,
      dated: s.dated,
      prefill: reading(prefill),
      decode: reading(decode),
    }));
}

/** @param {import("./correct.js").Corrected} m */
export function evidence(m) {
  const { model, device, runtime_version: version } = m.case;
  /** @type {Series[][]} */
  const [current, apart] = [[], []];
  for (const s of m.ownRuns()) {
    const { figure } = nearestFigure(s, DECODE, m.requests());
    const isRecent = Math.abs(s.age - m.setup.age) <= limits.staleAge - limits.currentAge + 1e-9;
    if ((version && s.case.runtime_version === version) || (isRecent && !figure?.aside)) current.push(s);
    else if (figure) apart.push(s);
  }
  const ofModel = m.known.seriesOf("model", model.id);
  const others = () =>
    ofModel.length > 0
      ? ofModel.filter((s) => !apart.some(({ figures }) => figures[0].run === s.figures[0].run))
      : m.known.seriesOf("family", familyOf(device)).filter((s) => s.case.device.id === device.id);
  return {
    measured: listed(m, current),
    older: listed(m, apart),
    nearest: current.length > 0 ? [] : listed(m, others()),
  };
}
