/** Shows a plan: its answer, its command, its chart and its table. */
import { purchaseText } from "../advice/buy.js";
import { figuresOf } from "../advice/plan.js";
import { speedOf } from "../advice/question.js";
import { originOf } from "../advice/quotes.js";
import { dollars, hardwareText, rough } from "../advice/words.js";
import { commandBox, howToStart } from "../lib/command-box.js";
import { make } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import { HEADS, headroom, legend, setupLink } from "../tools/cases.js";
import { assumed, button, link, links, note, small, strong, table, tag } from "../tools/page.js";
import { frontierChart } from "./frontier.js";
import { billCell, quoteBox } from "./quote.js";

/** The rows of the first band that has any, and of each other, until the reader asks for all. */
const [LISTED, ALSO_LISTED] = [8, 5];
const TAGS = { pass: ["pass", "good"], likely: ["likely", "warn"], unsure: ["measure", "warn"], fail: ["fail", "bad"] };

/** @typedef {Option | Way} Row */
/** @typedef {[head: Cell, cell: (option: Row, id: string) => Cell]} Column */

/** @param {Row} option */
function verdictTags({ verdict, why }) {
  const [text, tone] = TAGS[verdict ?? "pass"];
  return [" ", tag(why ? `${text}: ${why}` : text, tone)];
}

/** @param {Row} option */
const nameOf = (option) =>
  "name" in option
    ? option.name.replace(/^./, (letter) => letter.toUpperCase())
    : (option.label ?? purchaseText(option));

/**
 * @param {string} question
 * @param {FormState} state
 * @returns {Column[]}
 */
function columnsOf(question, state) {
  const isJudged = question === "team" || question === "cost";
  const at = (/** @type {string} */ name) =>
    isJudged && state.text(name) !== "typical" ? [` (${state.text(name)})`] : [];
  /** @type {(head: Content, key: "decode_tps" | "ttft_ms" | "total_ms", statistic: string) => Column} */
  const figures = (head, key, statistic) => [[head, ...at(statistic)], (o) => figure(figuresOf(o)?.[key] ?? null)];
  const speed = figures(HEADS.decode(), "decode_tps", "speed_at");
  const wantsTotal = isJudged ? state.text("total") : state.text("order") === "total";
  const waits = [
    figures(HEADS.wait(), "ttft_ms", "wait_at"),
    ...(wantsTotal ? [figures(HEADS.total(), "total_ms", "total_at")] : []),
  ];
  /** @type {Column} */
  const price = ["Price", (o, id) => billCell(state, o, id, nameOf(o))];
  /** @param {Row} o */
  function machine(o) {
    const p = o.prediction;
    const name =
      p && !o.label ? link(`hardware/${(p.case.device.members?.[0] ?? p.case.device).id}.html`, nameOf(o)) : nameOf(o);
    return [name, ...(isJudged && p ? verdictTags(o) : []), ...(p ? [setupLink(p)] : [])];
  }
  if (question === "cost") return [["Way", machine], ["A month", monthCell], speed, ...waits, price];
  if (question !== "machine") return [["Machine", machine], speed, ...waits, price];
  return [
    [
      "Model",
      ({ prediction: p }) => (p ? [link(`models/${p.case.model.id}.html`, p.case.model.name), setupLink(p)] : []),
    ],
    [
      "Score",
      ({ score }, id) =>
        score ? [...quoteBox(state, score, id, `Score of ${score.label}`, ""), small(originOf(score))] : [],
    ],
    speed,
    ...waits,
    [HEADS.headroom(), ({ prediction: p }) => (p ? headroom(p) : [])],
  ];
}

/** @param {Row} option */
function monthCell(option) {
  if (!("usd_per_month" in option) || !(option.usd_per_month >= 0)) return "needs a price";
  const from = option.break_even ?? Number.NaN;
  const even = from === Infinity ? "never beats the API" : `beats the API from ${rough(from)} a day`;
  return [dollars(option.usd_per_month), ...(from >= 0 && option.verdict !== "fail" ? [small(even)] : [])];
}

/** @param {string} question @param {Row[]} options */
function chartOf(question, options) {
  /** @param {(p: Prediction, option: Row) => import("./frontier.js").Point} pointOf */
  const points = (pointOf) =>
    options
      .flatMap((o) => (o.prediction ? pointOf(o.prediction, o) : []))
      .filter(({ value }) => value.every((n) => n > 0));
  if (question === "machine") {
    const scored = points((p, { score }) => ({ name: p.case.model.name, value: [speedOf(p), Number(score?.value)] }));
    return frontierChart("Score against speed", "tok/s", scored, 1);
  }
  const priced = points((p, { bill }) => ({ name: hardwareText(p), value: [Number(bill?.total), speedOf(p)] }));
  return question === "buy" ? frontierChart("Speed, tok/s, against price", "price, $", priced, -1) : [];
}

/** @param {string} [line] */
const commandOf = (line) => (line ? [commandBox(line)] : []);

/**
 * @param {string} question
 * @param {FormState} state
 * @param {Plan} plan
 * @param {Content[]} next Links to what the reader may ask next.
 * @returns {Answer}
 */
export function view(
  question,
  state,
  { answer, more, assumed: assumptions, notes, bands, pick, measure, tips = [] },
  next,
) {
  const [all, columns] = [state.checked("all"), columnsOf(question, state)];
  const isEdited = (/** @type {Row} */ o) => (o.score ?? o.bill?.items[0].quote)?.source === "your figure";
  const rows = bands
    .filter(({ options }) => options.length > 0)
    .flatMap(({ title, options }, band) => {
      const shown = options.filter(
        (o, place) => all || place < (band === 0 ? LISTED : ALSO_LISTED) || o === pick || isEdited(o),
      );
      const cells = shown.map((o) =>
        columns.map(([, cell]) => cell(o, `${o.way ?? "row"}-${o.prediction?.case.count ?? 1}`)),
      );
      return [[shown.length < options.length ? `${title}: ${shown.length} of ${options.length}` : title], ...cells];
    });
  const options = bands.flatMap((band) => band.options);
  const every = question === "machine" ? "model" : "machine";
  const toggle = button(all ? "Show only the best" : `Show every ${every}`, () => state.set({ all: !all }));
  const isDoubtful = !pick || (question === "team" && pick.verdict !== "pass");
  return {
    tone: isDoubtful ? "warn" : "",
    verdict: [strong(answer), " ", more.filter(Boolean).join(" "), assumed(assumptions)],
    body: [
      ...howToStart(pick?.prediction),
      ...commandOf(measure),
      ...tips.flatMap(({ text, command }) => [make("p", {}, text), ...commandOf(command)]),
      ...(next.length > 0 ? [links(...next)] : []),
      ...(rows.length > 0
        ? [
            table(
              "Options",
              columns.map(([head]) => head),
              rows,
            ),
          ]
        : []),
      note(...legend(options.flatMap((o) => o.prediction ?? [])), " ", notes.filter(Boolean).join(" ")),
      ...(question === "cost" ? [] : [links(toggle)]),
      ...chartOf(question, question === "buy" && !all ? (bands[0]?.options ?? []) : options),
    ],
  };
}
