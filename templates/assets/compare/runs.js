/** Compare's answer for measured runs and configurations. */

import { usersText } from "../advice/words.js";
import { usualBackend } from "../estimate/backends.js";
import { make } from "../lib/dom.js";
import { withRuns } from "../lib/estimator.js";
import * as Numfmt from "../lib/numfmt.js";
import { headroom } from "../tools/cases.js";
import { machineText } from "../tools/fields.js";
import {
  address,
  heading,
  link,
  links,
  listText,
  muted,
  note,
  small,
  strong,
  table,
  tag,
  term,
} from "../tools/page.js";
import * as Records from "../tools/records.js";
import { cell, metricHead, name, runLink } from "./cells.js";
import * as CompareCurves from "./curves.js";
import * as Measured from "./measured.js";
import * as Comparison from "./rules.js";

export const LETTERS = ["A", "B", "C", "D"];

const unstated = (text = "not stated") => muted(text);

/**
 * Words a ratio: "1.52× faster than A", with its spread.
 * @param {ReturnType<typeof Measured.ratio>} ratio
 * @param {string} other
 * @returns {Content[]}
 */
function ratioText({ value, low, high, tie }, other) {
  const [times, from, to] = value >= 1 ? [value, low, high] : [1 / value, 1 / high, 1 / low];
  const spread = `${Numfmt.text(from)} to ${Numfmt.text(to)}×`;
  if (tie) return [tag(`tie with ${other}`), ` ${Numfmt.text(low)} to ${Numfmt.text(high)}×`];
  return [strong(`${Numfmt.text(times)}× ${value > 1 ? "faster" : "slower"}`), ` than ${other}, ${spread}`];
}

/** @param {ReturnType<typeof Comparison.lineUp>["first"][number]} row */
function figureRow({ metric, alike, figures }) {
  const base = figures.findIndex(Boolean);
  const cells = figures.map((figure, i) => {
    if (!figure) return unstated(alike ? "not measured at this workload" : "not measured");
    const content = cell(figure);
    const first = figures[base];
    if (i === base || !first) return content;
    const ratio = Measured.ratio(figure, first);
    const doubted = [figure, first].find((f) => !f.counts);
    const why = `${doubted ? Measured.markOf(doubted) : "unlike workload"}, so no ratio`;
    return [...content, make("small", { class: "ratio" }, ...(alike ? ratioText(ratio, LETTERS[base]) : [why]))];
  });
  return [metricHead(metric), ...cells];
}

/**
 * What a subject's heaviest workload leaves free, by the estimate.
 * @param {Knowledge} known
 * @param {Subject} subject
 */
function memoryCell(known, { model, device, count, conditions, figures }) {
  const held = (/** @type {Workload} */ w) => w.users * (w.depth + w.prompt + w.output);
  const [largest] = figures.toSorted((a, b) => held(b) - held(a));
  if (conditions.offload?.startsWith("yes")) return unstated("offloaded to the CPU");
  const memory_gb = Number(conditions.memory?.replaceAll(",", ""));
  if (!largest || !memory_gb || !known.models.has(model) || !known.devices.has(device)) return unstated("unknown");
  const { prediction } = known.figures({
    ...{ model, device, count, quantization: conditions.quantization ?? "", runtime: conditions.runtime ?? "" },
    memory_gb,
    kv_cache: conditions.kv && known.names.kvBits(conditions.kv) > 0 ? conditions.kv : "",
    ...{ prompt_tokens: largest.prompt, output_tokens: largest.output, context_depth: largest.depth },
    concurrency: largest.users,
  });
  if (!prediction) return unstated("unknown");
  return [headroom(prediction), small(`at ${Measured.lengthsText(largest)} · ${usersText(largest.users)}`)].flat();
}

/**
 * The axes that are no speed.
 * @param {Knowledge} known
 * @param {Subject[]} subjects
 */
function otherRows(known, subjects) {
  const sweeps = Comparison.loadSweeps(subjects);
  /** @param {(stated: NonNullable<Subject["stated"]>) => (string | 0 | undefined)[]} words */
  const stated = (words) =>
    subjects.map(({ stated }) => {
      const text = stated ? words(stated).filter(Boolean).join(", ") : "";
      return stated && text ? link(`runs/${stated.run}.html`, text) : unstated();
    });
  const saturation = sweeps.map((sweep) => {
    const found = sweep && Measured.saturation(sweep.figures);
    if (!found) return unstated("not measured");
    const users = usersText(found.figure.users);
    return [
      runLink(found.figure, found.reached ? users : `not reached by ${users}`),
      small(Measured.lengthsText(found.figure)),
    ];
  });
  const energy = subjects.map(({ stated, figures }) => {
    const [busiest] = figures.filter((f) => f.metric === "aggregate" && f.counts).sort((a, b) => b.value - a.value);
    if (!stated?.watts || !busiest) return unstated(stated?.watts ? "no aggregate figure" : undefined);
    const kWh = runLink(busiest, `≈${Numfmt.text(stated.watts / (3.6 * busiest.value))} kWh`);
    return [Object.assign(kWh, { className: "derived" }), small(Measured.conditionsText(busiest))];
  });
  const time = (/** @type {string} */ name, /** @type {number | undefined} */ ms) =>
    ms && `${name} ${Numfmt.duration(ms)}`;
  return [
    [term("Saturation", "saturation"), ...saturation],
    [term("Memory headroom", "memory-headroom"), ...subjects.map((subject) => memoryCell(known, subject))],
    [
      "Memory use",
      ...stated((s) => [s.size && `weights ${Numfmt.text(s.size)} GiB`, s.peak && `peak ${Numfmt.text(s.peak)} GB`]),
    ],
    [
      term("Start-up", "cold-start"),
      ...stated((s) => [
        time("download", s.download),
        time("load", s.load),
        time("initialisation", s.init),
        time("first token", s.first),
      ]),
    ],
    [
      "Power and price",
      ...stated((s) => [
        s.watts && `${s.watts} W`,
        s.price && `${s.price} ${s.currency}`,
        s.hourly && `${s.hourly} ${s.currency} an hour`,
      ]),
    ],
    ["Energy per million tokens", ...energy],
    [
      term("Evidence", "evidence-kinds"),
      ...subjects.map((s) => {
        const kinds = [...new Set(s.figures.flatMap((f) => f.kinds))].join(", ") || s.status;
        return [kinds, small(`${s.publisher} · ${s.runs} ${s.runs === 1 ? "run" : "runs"}`)];
      }),
    ],
  ];
}

/**
 * @param {ReturnType<typeof Comparison.sortConditions>} sorted
 * @param {boolean} shared
 */
function fairness({ changed, varied, carried, unsure, unstated }, shared) {
  const names = (/** @type {Condition[]} */ list) =>
    list.map(({ label }) => label.replace(/^[A-Z](?![A-Z])/, (c) => c.toLowerCase()));
  const things = [...names(changed), ...(shared ? [] : ["workload"])];
  const along =
    carried.length > 0 ? ` With it ${carried.length === 1 ? "comes" : "come"} the ${listText(names(carried))}.` : "";
  const caveat = unstated.length > 0 ? ` No run states ${unstated.length} of the conditions.` : "";
  const apart = things.length > 0 ? `The ${things[0]} changed` : "No other condition changed";
  if (varied.length > 0 && things.length < 2) {
    return {
      tone: "warn",
      verdict: [
        strong(
          `Not a fair test: the ${listText(names(varied))} ${varied.length > 1 ? "vary" : "varies"} among the pooled runs.`,
        ),
        `${apart}, but a gap may come from that mix. For a fair test, compare single runs from the configurations' pages.`,
      ],
    };
  }
  if (unsure.length > 0 && things.length < 2) {
    return {
      tone: "warn",
      verdict: [
        strong(`Not a fair test: not every run states the ${listText(names(unsure))}.`),
        `${apart}, but a gap may come from what is left unsaid.`,
      ],
    };
  }
  if (!shared && changed.length === 0) {
    return {
      tone: "warn",
      verdict: [
        strong("Only the workload differs."),
        ` No figure was measured under like lengths, load and statistic, so there are no ratios.${caveat}`,
      ],
    };
  }
  if (things.length === 0) {
    return {
      tone: "",
      verdict: [strong("A repeat: no stated condition differs."), ` Any gap is noise, or something unstated.${caveat}`],
    };
  }
  if (things.length === 1) {
    return { tone: "good", verdict: [strong(`Fair: only the ${things[0]} changed.`), along + caveat] };
  }
  return {
    tone: "warn",
    verdict: [
      strong(`Not a fair test: ${things.length} things changed.`),
      ` They are the ${listText(things)}, so a gap can't be put down to any one of them.`,
    ],
  };
}

/** There is no verdict on a subject that has no figure that counts. @param {Subject[]} subjects */
function flaggedVerdict(subjects) {
  const flagged = subjects.flatMap((s, i) => (s.figures.every((f) => !f.counts) ? LETTERS[i] : []));
  if (flagged.length === 0) return undefined;
  const why = ` Every figure of ${listText(flagged)} is flagged or unconfirmed. The run's page says why.`;
  return { tone: "bad", verdict: [strong("No verdict."), why] };
}

/** @param {CatalogNames} names @param {Subject} subject */
function ownBackend(names, subject) {
  const device = names.device(subject.device);
  return device ? usualBackend(device, names.runtime(subject.conditions.runtime ?? "")?.engine ?? "") : "";
}

/**
 * Leads to the same machines in the other view, if the catalog has them all.
 * @param {Knowledge} known
 * @param {Subject[]} subjects
 */
function atOwnLengths(known, subjects) {
  const [{ model, conditions }] = subjects;
  const sides = subjects.flatMap((s, i) => {
    const device = s.model === model && known.models.has(model) && known.devices.get(s.device);
    return device ? [[`device${i ? i + 1 : ""}`, machineText(known, device, s.count)]] : [];
  });
  if (sides.length < subjects.length) return [];
  const quantization = known.names.quantization(conditions.quantization ?? "")?.id;
  const path = address("compare", { model, quantization, ...Object.fromEntries(sides) });
  return [links(link(path, "Set these machines side by side at your own lengths"))];
}

/**
 * @param {Subject[]} chosen
 * @returns {Promise<Answer>}
 */
export async function answer(chosen) {
  const subjects = chosen.filter((s) => s.status === "current");
  const gone = chosen
    .filter((s) => s.status !== "current")
    .map((s) => note(...name(s), " is left out of the comparison."));
  if (subjects.length === 0) {
    return {
      verdict: ["Choose two to four configurations above, or tick them in any table of the site."],
      body: gone,
    };
  }
  const known = await withRuns({ models: subjects.map(({ model }) => model) });
  const heads = () => ["Axis", ...subjects.map((s, i) => [`${LETTERS[i]} · `, ...name(s), small(s.detail)])];
  const { first, others, absent, shared } = Comparison.lineUp(subjects);
  const sorted = Comparison.sortConditions(Records.index.conditions, subjects, (s) => ownBackend(known.names, s));
  /** @param {string} title @param {Condition[]} list */
  const conditionRows = (title, list) =>
    list.length === 0
      ? []
      : [
          [title],
          ...list.map(({ key, label, unit, term: anchor }) => [
            [term(label, anchor), small(unit ?? "")],
            ...subjects.map(
              ({ conditions }) =>
                conditions[key] ?? unstated(conditions[key] === null ? "varies between its runs" : undefined),
            ),
          ]),
        ];
  const main = [
    ...conditionRows("What differs", [...sorted.changed, ...sorted.varied, ...sorted.carried]),
    ...conditionRows("Not stated by every run", sorted.unsure),
    ["Speed"],
    ...first.map(figureRow),
    ...absent.map((metric) => [metricHead(metric), ...subjects.map(() => unstated("not measured"))]),
    ["Capacity, start-up and cost"],
    ...otherRows(known, subjects),
    ...conditionRows(subjects.length > 1 ? "The same in all" : "Conditions", sorted.equal),
  ];
  const silent = sorted.unstated.flatMap(({ label, term: anchor }, i) => [i > 0 ? ", " : "", term(label, anchor)]);
  const curves = CompareCurves.section(
    subjects,
    subjects.map((_, i) => LETTERS[i]),
  );
  return {
    ...(subjects.length > 1
      ? (flaggedVerdict(subjects) ?? fairness(sorted, shared))
      : { verdict: ["Add another configuration to compare this one with."] }),
    body: [
      ...gone,
      ...(silent.length > 0 ? [make("p", { class: "muted legend" }, "Stated by none: ", ...silent, ".")] : []),
      table("Comparison", heads(), main),
      note(
        "A ratio's spread comes from the range of the runs, or a lone run's standard deviation, and is never under ±2% a side. Where the two overlap, it is a tie.",
      ),
      ...(subjects.some((s) => s.omitted)
        ? [note("A configuration with very many workloads is compared on those that the most runs back.")]
        : []),
      ...(sorted.changed.some(({ key }) => key === "hardware") ? atOwnLengths(known, subjects) : []),
      ...curves,
      ...(others.length > 0
        ? [heading("Other shared workloads"), table("Other shared workloads", heads(), others.map(figureRow))]
        : []),
    ],
  };
}
