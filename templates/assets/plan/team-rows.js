/** The rows that back the planner's verdict on a team: objectives, memory, saturation and each measured load. */
import * as Dom from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Measured from "../tools/measured.js";
import * as ToolView from "../tools/view.js";
import * as Service from "./service.js";

const { make } = Dom;
const { small, tag, term, table } = ToolView;
const { usersText } = Measured;
const LISTED = 40;
/** @type {Record<string, string>} */
export const TONES = { pass: "good", fail: "bad", "not measured": "warn" };

/** @typedef {Parameters<typeof Service.judge>[2]} Objective */

export const verdictTag = (/** @type {string} */ verdict) => tag(verdict, TONES[verdict]);

/**
 * @param {Objective[]} objectives
 * @param {ReturnType<typeof Service.judge>[]} judged
 * @param {Prediction | null} prediction Null where one must not be shown.
 */
export function objectiveRows(objectives, judged, prediction) {
  return objectives.map((objective, i) => {
    const { metric, target, statistic } = objective;
    const { verdict, readings } = judged[i];
    const wanted =
      metric === "decode" ? `at least ${Numfmt.round(target, 6)} tok/s` : `within ${Numfmt.duration(target)}`;
    /** @type {Content[]} */
    const evidence = readings.map(({ known, users }) =>
      make(
        "div",
        {},
        ToolView.value(known, metric),
        ` at ${usersText(users)}`,
        make(
          "span",
          { class: "muted" },
          `, ${known.figure?.statistic}${known.figure?.metric === "tpot" ? " of TPOT" : ""}`,
        ),
      ),
    );
    const guess = verdict === "not measured" && readings.length < 2 && Service.predicted(prediction, objective);
    if (guess) {
      const outlook = ["likely missed", "too close to call", "likely met"][guess.ends];
      evidence.push(
        ToolView.value(guess.range, metric),
        small(`predicted, ${ToolView.rangeText(guess.range, metric)}: ${outlook}`),
      );
    } else if (readings.length === 0) {
      evidence.push(
        Service.isPredictable(objective)
          ? "No run states it."
          : `No run states the ${statistic}, and a prediction can't stand in for a percentile.`,
      );
    }
    return [[term(...ToolView.METRICS[metric]), small(`${wanted}, ${statistic}`)], verdictTag(verdict), evidence];
  });
}

/** @param {Prediction | null} prediction */
export function memoryRow(prediction) {
  const most = prediction?.fits === null ? undefined : prediction?.memory.most_users;
  const room = most === undefined ? [] : [small(`room for ${usersText(most)} at these lengths`)];
  return [
    term("Memory headroom", "memory-headroom"),
    prediction?.fits === false ? tag("does not fit", "bad") : "",
    [...ToolView.memory(prediction), ...room],
  ];
}

/** @param {MeasuredFigure[]} figures */
export function saturationRow(figures) {
  const found = Measured.saturation(figures);
  if (!found) return [term("Saturation", "saturation"), "", "Not measured."];
  const { figure, reached } = found;
  const words = reached ? `At ${usersText(figure.users)}, with ` : `Not reached by ${usersText(figure.users)}, at `;
  return [
    term("Saturation", "saturation"),
    "",
    [words, ToolView.value(Measured.known(figure), "aggregate"), " tok/s in all."],
  ];
}

/**
 * @param {{ figures: MeasuredFigure[], loads: number[] }} measured
 * @param {Objective[]} objectives
 */
export function loadTable({ figures, loads }, objectives) {
  const columns = /** @type {const} */ (["decode", "ttft", "e2e"])
    .map((metric) => objectives.find((o) => o.metric === metric) ?? { metric, statistic: "typical" })
    .filter((column) => loads.some((users) => Service.reading(figures, users, column)));
  const rows = loads.slice(0, LISTED).map((users) => {
    const aggregate = figures.find((f) => f.users === users && f.metric === "aggregate");
    const serves = Service.serves(figures, users, objectives);
    return [
      Numfmt.count(users),
      ...columns.map((column) => {
        const known = Service.reading(figures, users, column);
        return known
          ? [ToolView.value(known, column.metric), make("span", { class: "muted" }, ` ${known.figure?.statistic}`)]
          : "–";
      }),
      aggregate ? ToolView.value(Measured.known(aggregate), "aggregate") : "–",
      verdictTag(serves === undefined ? "not measured" : serves ? "pass" : "fail"),
    ];
  });
  return table(
    "Measured loads",
    ["Users", ...columns.map((c) => ToolView.metricHead(c.metric)), ToolView.metricHead("aggregate"), "Objective"],
    rows,
  );
}
