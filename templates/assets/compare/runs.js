/** Compare's answer for measured runs and configurations. */
import { usualBackend } from "../estimate/backends.js";

import * as Dom from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Cost from "../tools/cost.js";
import * as Measured from "../tools/measured.js";
import * as Outlook from "../tools/outlook.js";
import * as Records from "../tools/records.js";
import * as ToolView from "../tools/view.js";
import * as CompareCurves from "./curves.js";
import * as Comparison from "./rules.js";

const { make } = Dom;
const { small, strong, term, tag, note, table, listText } = ToolView;
export const LETTERS = ["A", "B", "C", "D"];

const unstated = (text = "not stated") => make("span", { class: "muted" }, text);

/**
 * Words a ratio: "1.52× faster than A", with its spread.
 * @param {ReturnType<typeof Measured.ratio>} ratio
 * @param {string} other
 * @param {string} [tie]
 * @returns {Content[]}
 */
export function ratioText({ value, low, high, tie: tied }, other, tie = "tie") {
  const [times, from, to] = value >= 1 ? [value, low, high] : [1 / value, 1 / high, 1 / low];
  const spread = `${Numfmt.text(from)} to ${Numfmt.text(to)}×`;
  if (tied) return [tag(`${tie} with ${other}`), ` ${Numfmt.text(low)} to ${Numfmt.text(high)}×`];
  return [strong(`${Numfmt.text(times)}× ${value > 1 ? "faster" : "slower"}`), ` than ${other}, ${spread}`];
}

/** @param {ReturnType<typeof Comparison.lineUp>["first"][number]} row */
function figureRow({ metric, alike, figures }) {
  const base = figures.findIndex(Boolean);
  const cells = figures.map((figure, i) => {
    if (!figure) return unstated(alike ? "not measured at this workload" : "not measured");
    const content = ToolView.cell(Measured.known(figure), metric);
    const first = figures[base];
    if (i === base || !first) return content;
    const ratio = Measured.ratio(Measured.known(figure), Measured.known(first), metric);
    const why = figure.flagged || first.flagged ? "flagged, so no ratio" : "unlike workload, so no ratio";
    return [...content, make("small", { class: "ratio" }, ...(alike ? ratioText(ratio, LETTERS[base]) : [why]))];
  });
  return [ToolView.metricHead(metric), ...cells];
}

/**
 * The axes that are no speed.
 * @param {Subject[]} subjects
 */
function otherRows(subjects) {
  const sweeps = Comparison.loadSweeps(subjects);
  /** @param {(stated: NonNullable<Subject["stated"]>) => (string | 0 | undefined)[]} words */
  const stated = (words) =>
    subjects.map(({ stated }) => {
      const text = stated ? words(stated).filter(Boolean).join(", ") : "";
      return stated && text ? ToolView.link(`runs/${stated.run}.html`, text) : unstated();
    });
  const saturation = sweeps.map((sweep) => {
    const found = sweep && Measured.saturation(sweep.figures);
    if (!found) return unstated("not measured");
    const users = Measured.usersText(found.figure.users);
    return [
      ToolView.runLink(found.figure, found.reached ? users : `not reached by ${users}`),
      small(Measured.lengthsText(found.figure)),
    ];
  });
  const headroom = subjects.map((subject) => {
    const held = (/** @type {Workload} */ w) => w.users * (w.depth + w.prompt + w.output);
    const [largest] = subject.figures.toSorted((a, b) => held(b) - held(a));
    if (subject.conditions.offload?.startsWith("yes")) return unstated("offloaded to the CPU");
    const prediction = largest ? Outlook.predict(Outlook.askedOf(subject, largest), subject) : null;
    if (!prediction) return unstated("unknown");
    return [
      ...ToolView.memory(prediction),
      small(`at ${Measured.lengthsText(largest)} · ${Measured.usersText(largest.users)}`),
    ];
  });
  const energy = subjects.map(({ stated, figures }) => {
    const [busiest] = figures.filter((f) => f.metric === "aggregate" && !f.flagged).sort((a, b) => b.value - a.value);
    if (!stated?.watts || !busiest) return unstated(stated?.watts ? "no aggregate figure" : undefined);
    const link = ToolView.runLink(busiest, `≈${Numfmt.text(Cost.energyPerMillion(stated.watts, busiest.value))} kWh`);
    return [Object.assign(link, { className: "derived" }), small(Measured.conditionsText(busiest))];
  });
  const time = (/** @type {string} */ name, /** @type {number | undefined} */ ms) =>
    ms && `${name} ${Numfmt.duration(ms)}`;
  return [
    [term("Saturation", "saturation"), ...saturation],
    [term("Memory headroom", "memory-headroom"), ...headroom],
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
function fairness({ changed, carried, unsure, unstated }, shared) {
  const names = (/** @type {Condition[]} */ list) =>
    list.map(({ label }) => label.replace(/^[A-Z](?![A-Z])/, (c) => c.toLowerCase()).replace(", GB", ""));
  const things = [...names(changed), ...(shared ? [] : ["workload"])];
  const along =
    carried.length > 0 ? ` With it ${carried.length === 1 ? "comes" : "come"} the ${listText(names(carried))}.` : "";
  const partial = unsure.length > 0 ? ` The ${listText(names(unsure))} may differ too: not every run says.` : "";
  const caveat = partial + (unstated.length > 0 ? ` No run states ${unstated.length} of the conditions.` : "");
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

/** There is no verdict on a subject that has only implausible figures. @param {Subject[]} subjects */
function flaggedVerdict(subjects) {
  const flagged = subjects.flatMap((s, i) => (s.figures.every((f) => f.flagged) ? LETTERS[i] : []));
  if (flagged.length === 0) return undefined;
  const why = ` Every figure of ${listText(flagged)} is flagged as implausible. The run's page says why.`;
  return { tone: "bad", verdict: [strong("No verdict."), why] };
}

/** @param {Subject} subject */
function ownBackend(subject) {
  const device = Outlook.predictor.device(subject.device);
  return device ? usualBackend(device, Outlook.predictor.runtime(subject.conditions.runtime ?? "")?.engine ?? "") : "";
}

/**
 * @param {Subject[]} chosen
 * @returns {Answer}
 */
export function answer(chosen) {
  const subjects = chosen.filter((s) => s.status === "current");
  const gone = chosen
    .filter((s) => s.status !== "current")
    .map((s) => note(...ToolView.name(s).slice(0, -1), " is left out of the comparison."));
  if (subjects.length === 0) {
    return {
      verdict: ["Choose two to four configurations above, or tick them in any table of the site."],
      body: gone,
    };
  }
  const heads = () => ["Axis", ...subjects.map((s, i) => [`${LETTERS[i]} · `, ...ToolView.name(s)])];
  const { first, others, absent, shared } = Comparison.lineUp(subjects);
  const sorted = Comparison.sortConditions(Records.index.conditions, subjects, ownBackend);
  /** @param {string} title @param {Condition[]} list */
  const conditionRows = (title, list) =>
    list.length === 0
      ? []
      : [
          [title],
          ...list.map(({ key, label, term: anchor }) => [
            term(label, anchor),
            ...subjects.map(
              ({ conditions }) =>
                conditions[key] ?? unstated(conditions[key] === null ? "varies between its runs" : undefined),
            ),
          ]),
        ];
  const main = [
    ...conditionRows("What differs", [...sorted.changed, ...sorted.carried]),
    ...conditionRows("Not stated by every run", sorted.unsure),
    ["Speed"],
    ...first.map(figureRow),
    ...absent.map((metric) => [ToolView.metricHead(metric), ...subjects.map(() => unstated("not measured"))]),
    ["Capacity, start-up and cost"],
    ...otherRows(subjects),
    ...conditionRows(subjects.length > 1 ? "The same in all" : "Conditions", sorted.equal),
  ];
  const silent = sorted.unstated.flatMap(({ label, term: anchor }, i) => [i > 0 ? ", " : "", term(label, anchor)]);
  const curves = CompareCurves.section(
    subjects,
    subjects.map((_, i) => LETTERS[i]),
  );
  const sides = { model: subjects[0].model, quantization: subjects[0].conditions.quantization ?? "" };
  const offered =
    sorted.changed.some(({ key }) => key === "hardware") &&
    subjects.every(
      (s) => s.model === sides.model && Outlook.predictor.device(s.device) && Outlook.predictor.model(s.model),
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
      ...(offered
        ? [
            ToolView.links(
              ToolView.link(ToolView.sideBySide(sides, subjects), "Set these devices side by side at your own lengths"),
            ),
          ]
        : []),
      ...curves.content,
      ...(others.length > 0
        ? [make("h2", {}, "Other shared workloads"), table("Other shared workloads", heads(), others.map(figureRow))]
        : []),
    ],
    shown: curves.draw,
  };
}
