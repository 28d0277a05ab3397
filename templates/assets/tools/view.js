/** The parts that the tools' pages share: figures, tables, lists to choose from and the answer's frame. */
import * as Dom from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import * as Measured from "./measured.js";
import * as Outlook from "./outlook.js";
import * as Records from "./records.js";

const { make } = Dom;

/** @type {Record<MetricName, [label: string, term: string]>} */
export const METRICS = {
  prefill: ["Prefill", "prefill"],
  decode: ["Decode per user", "decode"],
  aggregate: ["Aggregate", "aggregate-throughput"],
  ttft: ["First token", "ttft"],
  tpot: ["TPOT", "tpot"],
  itl: ["ITL", "itl"],
  e2e: ["Whole answer", "end-to-end-latency"],
  decode_aggregate: ["Decode total", "decode-total"],
};

/**
 * @param {string} path From the site's top.
 * @param {...Content} content
 */
export const link = (path, ...content) => make("a", { href: `../${path}` }, ...content);

/**
 * @param {string} page Such as "plan".
 * @param {Record<string, string | number | undefined>} query
 */
export function address(page, query) {
  const pairs = Object.entries(query).filter(([, value]) => value !== undefined && value !== "");
  return `${page}/index.html?${new URLSearchParams(pairs.map(([name, value]) => [name, String(value)]))}`;
}

/**
 * @param {string} text
 * @param {string} anchor In the glossary; empty for none.
 */
export const term = (text, anchor) => (anchor ? link(`glossary/index.html#${anchor}`, text) : text);

export const small = (/** @type {Content[]} */ ...content) => make("small", {}, ...content);
export const note = (/** @type {Content[]} */ ...content) => make("p", { class: "muted" }, ...content);
export const tag = (/** @type {string} */ text, tone = "") => make("span", { class: `tag ${tone}` }, text);
export const links = (/** @type {Content[]} */ ...content) => make("p", { class: "links" }, ...content);

/**
 * @param {string} text
 * @param {() => void} action
 * @param {string} [label] Its name, where the text alone would be unclear.
 */
export function button(text, action, label) {
  const element = make("button", { type: "button", class: "plain", ...(label && { "aria-label": label }) }, text);
  element.addEventListener("click", action);
  return element;
}

/** A metric's name as a head, with its unit. @param {MetricName} metric */
export function metricHead(metric) {
  const name = make("span", { class: metric }, term(...METRICS[metric]));
  return Measured.isRate(metric) ? [name, small("tok/s")] : [name];
}

/**
 * @param {number} value
 * @param {MetricName} metric
 */
export const amount = (value, metric) => (Measured.isRate(metric) ? Numfmt.text(value) : Numfmt.duration(value));

/** @param {{ run: string, result: number }} figure @param {...Content} content */
export const runLink = (figure, ...content) => link(`runs/${figure.run}.html#r${figure.result}`, ...content);

/**
 * A measured value is a link to its run. A predicted one is plain italics, and says so.
 * @param {Known} known
 * @param {MetricName} metric
 */
export function value(known, metric) {
  const text = amount(known.value, metric);
  if (!known.figure) return make("span", { class: "predicted" }, `~${text}`);
  const element = runLink(known.figure, known.derived ? `≈${text}` : text);
  if (known.derived) Object.assign(element, { className: "derived", title: "Derived from other figures" });
  return element;
}

/**
 * A value with its conditions or its range beneath.
 * @param {Known | undefined} known
 * @param {MetricName} metric
 * @param {boolean} [withConditions]
 * @returns {Content[]}
 */
export function cell(known, metric, withConditions = true) {
  if (!known) return [make("span", { class: "muted" }, "–")];
  const { figure } = known;
  const span = (/** @type {number} */ low, /** @type {number} */ high) =>
    `${amount(low, metric)} to ${amount(high, metric)}`;
  if (!figure) return [value(known, metric), small(`predicted, ${span(known.low, known.high)}`)];
  const content = [value(known, metric), ...(figure.counts ? [] : [" ", tag(Measured.markOf(figure), "warn")])];
  if (figure.metric !== metric) return [...content, small("derived")];
  if (withConditions) content.push(small(Measured.conditionsText(figure)));
  if (known.value !== figure.value) return content;
  if (figure.runs > 1) content.push(small(`median of ${figure.runs} runs, ${span(figure.low, figure.high)}`));
  else if (figure.stddev > 0)
    content.splice(
      1,
      0,
      make("span", { class: "muted" }, ` ±${Numfmt.round((100 * figure.stddev) / figure.value, 2)}%`),
    );
  return content;
}

/** @param {Subject} subject */
const pageOf = ({ id }) => (/^[0-9a-f]{12}$/.test(id) ? `runs/${id}.html` : `configs/${id}.html`);

/**
 * @param {Subject} subject
 * @param {string} [title]
 * @returns {Content[]}
 */
export function name(subject, title = subject.title) {
  const marks = [subject.status === "current" ? "" : subject.status, subject.standing].filter(Boolean);
  const tags = marks.flatMap((mark) => [" ", tag(mark, mark === "reproduced" ? "good" : "warn")]);
  return [link(pageOf(subject), title), ...tags, small(subject.detail)];
}

/**
 * The first cell of each row is its head. A row that is one cell heads those below it.
 * @param {string} label
 * @param {(Content | Content[])[]} heads
 * @param {(Content | Content[])[][]} rows
 */
export function table(label, heads, rows) {
  const head = make("tr", {}, ...heads.map((content) => make("th", { scope: "col" }, ...[content].flat())));
  const body = rows.map(([first, ...cells]) => {
    if (cells.length === 0) {
      return make("tr", { class: "band" }, make("th", { colspan: String(heads.length) }, ...[first].flat()));
    }
    const data = cells.map((content) => make("td", {}, ...[content].flat()));
    return make("tr", {}, make("th", { scope: "row" }, ...[first].flat()), ...data);
  });
  const grid = make("table", {}, make("thead", {}, head), make("tbody", {}, ...body));
  return make("div", { class: "scroll answer-table", role: "region", "aria-label": label, tabindex: "0" }, grid);
}

/** @param {{ low: number, high: number }} range @param {MetricName} metric */
export const rangeText = (range, metric) => `${amount(range.low, metric)} to ${amount(range.high, metric)}`;

/** What a case holds against what there is, which is always an estimate. @param {Prediction | null} prediction */
export function memory(prediction) {
  if (!prediction || prediction.fits === null) return [make("span", { class: "muted" }, "unknown")];
  const { needed_gib: needed, usable_gib: usable } = prediction.memory;
  const text = `~${Numfmt.text(Math.abs(usable - needed))} GiB ${prediction.fits ? "free" : "short"}`;
  return [
    make("span", { class: "predicted" }, text),
    small(`estimated, ${Numfmt.text(needed)} of ${Numfmt.text(usable)} GiB`),
  ];
}

/** The runs that a prediction names as its own, or as the nearest. @param {Prediction | null} prediction */
export function nearestRuns(prediction) {
  const runs = [...(prediction?.measured ?? []), ...(prediction?.nearest ?? [])];
  if (runs.length === 0) return [];
  const reading = (/** @type {PredictReading | null} */ r) =>
    r ? [runLink(r, Numfmt.text(r.tps)), small(r.text.replace(/^.*? at /, ""))] : "–";
  const rows = runs.map((run) => [[run.title, small(run.publisher)], reading(run.prefill), reading(run.decode)]);
  const heads = ["Configuration", metricHead("prefill"), metricHead("decode")];
  return [make("h2", {}, "The nearest runs"), table("The nearest runs", heads, rows)];
}

/** @param {"models" | "devices"} kind @param {string} id */
export const label = (kind, id) => Records.index[kind].find((group) => group.id === id)?.label ?? id;

/** @param {Pick<Asked, "device" | "count">} asked */
export const hardware = ({ device, count }) => (count > 1 ? `${count}× ` : "") + label("devices", device);

/** @param {Asked} asked */
export const title = (asked) => `${label("models", asked.model)} ${asked.quantization} on ${hardware(asked)}`;

/** @param {Asked} asked */
export function predictLink(
  { model, quantization, device, count, prompt, output, depth, users, runtime, memory },
  text = "Open in the predictor",
) {
  return link(
    address("predict", {
      model,
      quantization,
      device,
      count,
      prompt,
      output,
      depth,
      runtime,
      concurrency: users,
      memory_gb: memory || undefined,
    }),
    text,
  );
}

/**
 * The address of Compare for one model on up to four devices.
 * @param {Partial<Asked>} asked
 * @param {Pick<Asked, "device" | "count">[]} sides
 */
export function sideBySide({ model, quantization = "", prompt, output, users }, sides) {
  const devices = sides.flatMap(({ device, count }, i) => [
    [`device${i ? i + 1 : ""}`, device],
    [`count${i ? i + 1 : ""}`, count > 1 ? count : ""],
  ]);
  const known = Outlook.predictor.quantization(quantization)?.id;
  return address("compare", { model, quantization: known, ...Object.fromEntries(devices), prompt, output, users });
}

/**
 * Fills each select that has a data-options. Its data-usual is its default, if the site has that.
 * @param {HTMLFormElement} form
 */
export function fillLists(form) {
  const byLabel = new Intl.Collator("en", { numeric: true }).compare;
  /** @type {Record<string, { id: string, label: string }[]>} */
  const lists = {
    models: Records.index.models.toSorted((a, b) => byLabel(a.label, b.label)),
    devices: Records.index.devices.toSorted((a, b) => byLabel(a.label, b.label)),
    quantizations: PredictorData.quantizations.map(({ id }) => ({ id, label: id })),
    runtimes: PredictorData.runtimes.map((r) => r.name).map((id) => ({ id, label: id })),
  };
  for (const select of form.querySelectorAll("select")) {
    const list = lists[select.dataset.options ?? ""] ?? [];
    select.append(...list.map(({ id, label }) => new Option(label, id)));
    if (list.some(({ id }) => id === select.dataset.usual)) select.value = select.dataset.usual ?? "";
  }
}

/** Opens each folded part of a form that the address gives a value. @param {HTMLFormElement} form */
export function unfold(form) {
  const query = new URLSearchParams(location.search);
  for (const details of form.querySelectorAll("details")) {
    details.open ||= [...details.querySelectorAll("[name]")].some((c) => query.has(c.getAttribute("name") ?? ""));
  }
}

let questions = 0;

/**
 * Shows an answer, unless a later question was asked while its data loaded.
 * @param {() => Answer | Promise<Answer>} work
 */
export async function answer(work) {
  const question = ++questions;
  const [verdict, body] = [Dom.get("verdict", HTMLElement), Dom.get("answer", HTMLElement)];
  body.setAttribute("aria-busy", "true");
  /** @type {Answer} */
  let found;
  try {
    found = await work();
  } catch (error) {
    if (!(error instanceof Records.LoadError)) throw error;
    found = { verdict: ["The site's data did not load. Check the connection, and reload."], tone: "bad" };
  }
  if (question !== questions) return;
  const hadFocus = body.contains(document.activeElement);
  verdict.className = `notice verdict ${found.tone ?? ""}`;
  verdict.replaceChildren(...found.verdict);
  body.replaceChildren(...(found.body ?? []));
  if (hadFocus) verdict.focus();
  await found.shown?.();
  if (question === questions) body.setAttribute("aria-busy", "false");
}

/** @type {Answer} */
export const UNANSWERED = { verdict: ["Correct the marked field to get an answer."], tone: "warn" };

export const strong = (/** @type {Content[]} */ ...content) => make("strong", {}, ...content);

/** "a, b and c" @param {string[]} items */
export const listText = (items) =>
  items.length < 2 ? items.join("") : `${items.slice(0, -1).join(", ")} and ${items.at(-1)}`;
