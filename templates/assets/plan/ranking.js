/** The planner's two rankings: devices for a model, and models for a device. */
import * as Dom from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Measured from "../tools/measured.js";
import * as Outlook from "../tools/outlook.js";
import * as Records from "../tools/records.js";
import * as ToolView from "../tools/view.js";

const { make } = Dom;
const { small, strong, note, link } = ToolView;
const { predictor } = Outlook;
const LISTED = 100;

/** @typedef {{ asked: Asked, speeds: Speeds }} Candidate */

const decodeOf = (/** @type {Candidate} */ c) => c.speeds.decode?.value ?? 0;
const sizeOf = (/** @type {Candidate} */ c) => predictor.model(c.asked.model)?.total_params_b ?? 0;
const timeOf = (/** @type {Known | undefined} */ known) => known?.value ?? Number.MAX_VALUE;

/** @type {Record<string, (a: Candidate, b: Candidate) => number>} */
const ORDERS = {
  decode: (a, b) => decodeOf(b) - decodeOf(a),
  wait: (a, b) => timeOf(a.speeds.ttft) - timeOf(b.speeds.ttft),
  total: (a, b) => timeOf(a.speeds.e2e) - timeOf(b.speeds.e2e),
  size: (a, b) => sizeOf(b) - sizeOf(a) || decodeOf(b) - decodeOf(a),
};

/**
 * Keeps what fits and is fast enough. A row is measured when what it is ranked on is.
 * @param {Candidate[]} candidates
 * @param {FormState} state
 */
function rank(candidates, state) {
  const order = state.text("order");
  const isMeasured = (/** @type {Candidate} */ { speeds }) =>
    Boolean(speeds.decode?.figure && (!["wait", "total"].includes(order) || speeds.ttft?.figure));
  // A run shows that a model fits, whatever the estimate says, unless the reader has less memory than it had.
  const isProven = (/** @type {Candidate} */ { asked, speeds }) =>
    speeds.decode?.figure && !(Number(asked.memory) < Number(speeds.subject?.conditions.memory ?? Infinity));
  const isTooLong = (/** @type {Candidate} */ { asked }) =>
    asked.prompt + asked.output > (predictor.model(asked.model)?.max_context || Infinity);
  const allowed = candidates.filter((c) => !isTooLong(c) || c.speeds.decode?.figure);
  const fitting = allowed.filter((c) => c.speeds.prediction?.fits !== false || isProven(c));
  const running = fitting.filter((c) => c.speeds.decode);
  const fast = running.filter((c) => !(decodeOf(c) < state.number("min_speed"))).sort(ORDERS[order] ?? ORDERS.decode);
  const left = [
    [candidates.length - allowed.length, "past the model's longest context"],
    [allowed.length - fitting.length, "that would not fit"],
    [running.length - fast.length, `under ${state.text("min_speed")} tok/s`],
    [fitting.length - running.length, "with no run and nothing to predict from"],
  ];
  return {
    measured: fast.filter(isMeasured),
    predicted: fast.filter((c) => !isMeasured(c)),
    leftOut: ToolView.listText(left.filter(([count]) => count).map((words) => words.join(" "))),
  };
}

/**
 * @param {ReturnType<typeof rank>} ranking
 * @param {string} thing What is ranked, as a column head.
 * @param {(asked: Asked) => [text: string, path: string]} nameOf
 * @param {string} purpose
 * @param {number} omitted
 * @returns {Answer}
 */
function present({ measured, predicted, leftOut }, thing, nameOf, purpose, omitted) {
  /** @param {Candidate} candidate @param {number} place */
  const row = ({ asked, speeds }, place) => {
    const [text, path] = nameOf(asked);
    const c = speeds.prediction?.case;
    const name = speeds.subject
      ? ToolView.name(speeds.subject, text)
      : [link(path, text), small(c ? `${c.runtime} ${c.backend}` : "")];
    const figures = /** @type {const} */ (["decode", "ttft", "e2e"]).map((metric) =>
      ToolView.cell(speeds[metric], metric),
    );
    return [
      [make("span", { class: "muted" }, `${place + 1}. `), ...name],
      ...figures,
      speeds.prediction?.fits === false ? "it ran" : ToolView.memory(speeds.prediction),
    ];
  };
  /** @param {string} title @param {Candidate[]} list */
  const section = (title, list) =>
    list.length > 0
      ? [
          [`${title}: ${list.length > LISTED ? `the first ${LISTED} of ` : ""}${list.length}`],
          ...list.slice(0, LISTED).map(row),
        ]
      : [];
  const heads = [
    thing,
    .../** @type {const} */ (["decode", "ttft", "e2e"]).map(ToolView.metricHead),
    ToolView.term("Memory headroom", "memory-headroom"),
  ];
  const rows = [...section("Measured", measured), ...section("Predicted", predicted)];
  /** @param {Candidate[]} list @param {string} opening @returns {Content[]} */
  const best = ([first], opening) =>
    first?.speeds.decode
      ? [` ${opening} ${nameOf(first.asked)[0]}, at `, ToolView.value(first.speeds.decode, "decode"), " tok/s."]
      : [];
  const count = new Set([...measured, ...predicted].map(({ asked }) => `${asked.model} ${asked.device}`)).size;
  const noun = thing === "Model" ? "model" : "device";
  return {
    tone: count > 0 ? "" : "warn",
    verdict: [
      strong(`${count || "No"} ${noun}${count > 1 ? "s" : ""} ${purpose}.`),
      ...best(measured, "First of the measured:"),
      ...best(predicted, "First of the predicted:"),
      leftOut ? ` Left out: ${leftOut}.` : "",
      count > 0 ? "" : " Try a narrower quantization, shorter lengths, a lower speed or more devices.",
    ],
    body: [
      ...(count > 0 ? [ToolView.table("Ranking", heads, rows)] : []),
      note(
        "A measured row shows the fastest configuration without speculation or CPU offload, from runs within 25% of your lengths, or for decode at any context under 1,024 tokens. Its conditions stand under each figure. One marked ~ is predicted, with an ",
        link("accuracy/index.html", "80% range"),
        omitted > 0
          ? `. ${Numfmt.count(omitted)} less-backed configurations were not considered; the cheatsheet has them.`
          : ".",
      ),
    ],
  };
}

/** @param {Asked} asked @param {Subject[]} subjects */
const candidate = (asked, subjects) => ({ asked, speeds: Outlook.of(asked, subjects) });

/**
 * Every device at the asked count, and the other counts that were measured.
 * @param {FormState} state
 * @param {Asked} asked
 * @param {{ subjects: Subject[], omitted: number }} found
 */
export function buy(state, asked, { subjects, omitted }) {
  const base = Outlook.settled(asked, subjects);
  const kind = state.text("kind");
  const candidates = Records.index.devices
    .filter(({ id }) => !kind || predictor.device(id)?.kind === kind)
    .flatMap(({ id: device }) => {
      const counts = new Set(subjects.filter((s) => s.device === device && s.count !== base.count).map((s) => s.count));
      const others = [...counts].map((count) => candidate({ ...base, device, count }, subjects));
      return [candidate({ ...base, device }, subjects), ...others.filter((c) => c.speeds.decode?.figure)];
    });
  const purpose = `can run ${ToolView.label("models", base.model)} ${base.quantization} at ${Measured.lengthsText(base)}`;
  const ranking = rank(candidates, state);
  const answer = present(
    ranking,
    "Hardware",
    (a) => [ToolView.hardware(a), `hardware/${a.device}.html`],
    purpose,
    omitted,
  );
  const leaders = [...ranking.measured, ...ranking.predicted].slice(0, 4).map((c) => c.asked);
  if (leaders.length > 1)
    answer.body?.push(ToolView.links(link(ToolView.sideBySide(base, leaders), "Set the first ones side by side")));
  return answer;
}

/**
 * Every model in the asked quantization. With none asked: in each that is measured here, or else its usual one.
 * @param {FormState} state
 * @param {Asked} asked
 * @param {{ subjects: Subject[], omitted: number }} found
 */
export function machine(state, asked, { subjects, omitted }) {
  const candidates = Records.index.models.flatMap(({ id: model }) => {
    const own = subjects.filter((s) => s.model === model);
    const names = new Set(asked.quantization ? [] : own.map((s) => s.conditions.quantization ?? ""));
    const measured = [...names]
      .map((quantization) => candidate({ ...asked, model, quantization }, own))
      .filter((c) => c.speeds.decode?.figure);
    const usual = Outlook.settled({ ...asked, model }, own);
    const covered = measured.some(
      (c) =>
        c.asked.quantization === usual.quantization ||
        (predictor.quantization(c.asked.quantization)?.bits_per_weight ?? 0) < 5.5,
    );
    return covered ? measured : [...measured, candidate(usual, own)];
  });
  const purpose = `can run on ${ToolView.hardware(asked)} at ${Measured.lengthsText(asked)}`;
  return present(
    rank(candidates, state),
    "Model",
    (a) => [`${ToolView.label("models", a.model)} ${a.quantization}`, `models/${a.model}.html`],
    purpose,
    omitted,
  );
}
