/** Decides what differs between runs, whether comparing them is fair, and which figures line up. No DOM. */
import * as Numfmt from "../lib/numfmt.js";
import * as Measured from "./measured.js";

/** @type {MetricName[]} */
const ORDER = ["ttft", "prefill", "decode", "tpot", "itl", "e2e", "aggregate", "decode_aggregate"];

/** Spellings of one value: case, spaces, and the names of a 16-bit cache. */
const folded = (/** @type {string} */ text) =>
  text
    .toLowerCase()
    .replace(/\s+/g, "")
    .replace(/^(auto|b?f(p|loat)?16|f16\/f16)$/, "f16");

/** Tools round a size or a power differently. @param {string[]} amounts */
function areNear(amounts) {
  const numbers = amounts.map((text) => Number(text.replaceAll(",", "")));
  return Math.max(...numbers) <= 1.02 * Math.min(...numbers);
}

/**
 * Sorts the conditions. One that only comes with another's change, as a version does with a runtime, is carried
 * and does not count as a change of its own. One that differs among a configuration's own runs is varied.
 * @param {Condition[]} conditions
 * @param {Subject[]} subjects
 * @param {(subject: Subject) => string} ownBackend The backend of the maker of a subject's device.
 */
export function sortConditions(conditions, subjects, ownBackend) {
  const values = (/** @type {string} */ key) => subjects.map((s) => s.conditions[key]);
  const differs = (/** @type {string} */ key) => {
    const stated = values(key).flatMap((text) => (text ? folded(text) : []));
    const isAmount = conditions.some((c) => c.key === key && c.unit);
    return new Set(stated).size > 1 && !(isAmount && areNear(stated));
  };
  const backendFollows =
    differs("hardware") && subjects.every((s) => !s.conditions.backend || s.conditions.backend === ownBackend(s));
  /** @type {Record<"changed" | "varied" | "carried" | "unsure" | "unstated" | "equal", Condition[]>} */
  const sorted = { changed: [], varied: [], carried: [], unsure: [], unstated: [], equal: [] };
  for (const condition of conditions) {
    const { key, follows } = condition;
    const carried = key === "backend" ? backendFollows : follows?.some(differs);
    if (differs(key)) sorted[carried ? "carried" : "changed"].push(condition);
    else if (values(key).includes(null)) sorted[carried ? "carried" : "varied"].push(condition);
    else if (values(key).every(Boolean)) sorted.equal.push(condition);
    else sorted[values(key).every((text) => text === undefined) ? "unstated" : "unsure"].push(condition);
  }
  return sorted;
}

/** Orders figures from the simplest workload: typical, few users, no depth, a prompt near 512. */
const simplest = (/** @type {MeasuredFigure} */ a, /** @type {MeasuredFigure} */ b) =>
  Number(b.counts) - Number(a.counts) ||
  Number(!Measured.isCentral(a)) - Number(!Measured.isCentral(b)) ||
  a.users - b.users ||
  a.depth - b.depth ||
  Number(a.derived) - Number(b.derived) ||
  Math.abs(a.prompt - 512) - Math.abs(b.prompt - 512) ||
  b.runs - a.runs;

/** @typedef {{ metric: MetricName, alike: boolean, figures: (MeasuredFigure | undefined)[] }} Row */

/**
 * A metric's rows: one for each band of like workloads that two subjects share, the fullest first. With none, one
 * row of unlike figures, which get no ratio.
 * @param {Subject[]} subjects
 * @param {MetricName} metric
 * @returns {Row[]}
 */
function rowsOf(subjects, metric) {
  const lists = subjects.map((s) => s.figures.filter((f) => f.metric === metric).sort(simplest));
  /** @type {Map<number, Row>} */
  const bands = new Map();
  for (const first of lists.flat().sort(simplest)) {
    if (!first.counts || bands.has(first.band)) continue;
    const far = (/** @type {MeasuredFigure} */ f) => Measured.distance(first, f);
    const figures = lists.map(
      (list) => list.filter((f) => f.band === first.band && f.counts).sort((a, b) => far(a) - far(b))[0],
    );
    bands.set(first.band, { metric, alike: true, figures });
  }
  const filled = (/** @type {Row} */ row) => row.figures.filter(Boolean).length;
  const shared = [...bands.values()].filter((row) => filled(row) > 1).sort((a, b) => filled(b) - filled(a));
  if (shared.length > 0 || lists.flat().length === 0) return shared;
  return [{ metric, alike: false, figures: lists.map((list) => list[0]) }];
}

/**
 * Each metric's first row, the others, the metrics that nobody measured, and whether some workload is shared by every subject.
 * @param {Subject[]} subjects
 */
export function lineUp(subjects) {
  const all = ORDER.map((metric) => rowsOf(subjects, metric));
  return {
    first: all.flatMap((rows) => rows.slice(0, 1)),
    others: all.flatMap((rows) => rows.slice(1)),
    absent: ORDER.filter((metric, i) => all[i].length === 0 && metric !== "tpot" && metric !== "decode_aggregate"),
    shared: all.flat().some((row) => row.alike && row.figures.every(Boolean)),
  };
}

/**
 * A subject's sweep over users, at the same lengths as another's where it has those.
 * @param {Subject[]} subjects
 */
export function loadSweeps(subjects) {
  const all = subjects.map(Measured.sweeps);
  /** @param {Workload} lengths */
  const pick = (lengths) => all.map((own) => own.find((s) => Measured.distance(s.lengths, lengths) <= Measured.SAME));
  const [best = []] = all
    .flat()
    .map((sweep) => pick(sweep.lengths))
    .sort((a, b) => b.filter(Boolean).length - a.filter(Boolean).length);
  return all.map((own, i) => best[i] ?? own.at(0));
}

/**
 * One user's longest curve of a metric over the context: by depth, or else by prompt length.
 * @param {Subject} subject
 * @param {MetricName} metric
 */
export function contextCurve(subject, metric) {
  const figures = subject.figures.filter(
    (f) => f.metric === metric && f.users === 1 && Measured.isUsable(f) && Measured.isCentral(f),
  );
  /** @type {Map<string, MeasuredFigure[]>} */
  const curves = new Map();
  for (const f of figures) {
    const names = [`${Numfmt.count(f.prompt)} in, by depth · ${f.statistic}`];
    if (f.depth === 0) names.push(`by prompt length · ${f.statistic}`);
    for (const name of names) curves.set(name, [...(curves.get(name) ?? []), f]);
  }
  const points = (/** @type {MeasuredFigure[]} */ list) => new Set(list.map((f) => f.depth + f.prompt)).size;
  const [longest] = [...curves].sort((a, b) => points(b[1]) - points(a[1]));
  return longest && points(longest[1]) > 1 ? { name: longest[0], figures: longest[1] } : undefined;
}
