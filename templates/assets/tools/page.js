/** What the tools' answers are made of, and the frame that shows the latest one. */
import { get, make } from "../lib/dom.js";
import { LoadError } from "../lib/load.js";

/** Milliseconds of work after which the page takes input again. */
const SLICE = 30;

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

export const strong = (/** @type {Content[]} */ ...content) => make("strong", {}, ...content);
export const small = (/** @type {Content[]} */ ...content) => make("small", {}, ...content);
export const muted = (/** @type {string} */ text) => make("span", { class: "muted" }, text);
export const note = (/** @type {Content[]} */ ...content) => make("p", { class: "muted" }, ...content);
export const heading = (/** @type {string} */ text) => make("h2", {}, text);
export const tag = (/** @type {string} */ text, tone = "") => make("span", { class: `tag ${tone}` }, text);
export const links = (/** @type {Content[]} */ ...content) => make("p", { class: "links" }, ...content);

/** What an answer took for granted, under its verdict. @param {string[]} items */
export const assumed = (items) => small(`Assumed: ${items.filter(Boolean).join("; ")}.`);

export { listText } from "../advice/words.js";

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

/**
 * The first cell of each row is its head. A row that is one cell heads those below it.
 * @param {string} label
 * @param {Cell[]} heads
 * @param {Cell[][]} rows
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
  const parts = [make("thead", {}, head), make("tbody", {}, ...body)];
  return make("table", { class: "answer-table", "aria-label": label }, ...parts);
}

/** Ends the work on an answer, and says why there is none. */
export class Unanswerable extends Error {
  /** @param {...Content} verdict */
  constructor(...verdict) {
    super();
    this.verdict = verdict;
  }
}

/** @type {Answer} */
export const UNANSWERED = { verdict: [strong("Correct the marked field to get an answer.")], tone: "warn" };

let questions = 0;
/** @type {Answer | undefined} */
let onPage;

/**
 * A map that lets the reader go on typing, and gives up once there is a later question.
 * @template T, R
 * @param {T[]} items
 * @param {(item: T) => R | Promise<R>} work
 */
export async function inSlices(items, work) {
  const question = questions;
  const results = [];
  let since = performance.now();
  for (const item of items) {
    results.push(await work(item));
    if (performance.now() - since < SLICE) continue;
    await new Promise((resume) => setTimeout(resume));
    if (question !== questions) throw new Unanswerable();
    since = performance.now();
  }
  return results;
}

/** @param {unknown} error @returns {Answer} */
function explain(error) {
  if (error instanceof Unanswerable) return { verdict: error.verdict, tone: "warn" };
  if (!(error instanceof LoadError)) throw error;
  return { verdict: ["The site's data did not load. Check the connection, and reload."], tone: "bad" };
}

/**
 * Shows an answer, unless a later question was asked meanwhile. Focus stays on a control that has an id.
 * @param {() => Answer | Promise<Answer>} work
 */
export async function answer(work) {
  const question = ++questions;
  const [verdict, body] = [get("verdict", HTMLElement), get("answer", HTMLElement)];
  body.setAttribute("aria-busy", "true");
  const found = await (async () => work())().catch(explain);
  if (question !== questions) return;
  if (found !== onPage) {
    onPage = found;
    const focused = document.activeElement;
    verdict.className = `notice verdict ${found.tone ?? ""}`;
    verdict.replaceChildren(...found.verdict);
    body.replaceChildren(...(found.body ?? []));
    if (focused && !focused.isConnected) (document.getElementById(focused.id) ?? verdict).focus();
    await found.shown?.();
  }
  if (question === questions) body.setAttribute("aria-busy", "false");
}

/**
 * Runs a page's start. What stops it is shown in place of an answer.
 * @param {() => Promise<void>} begin
 */
export function start(begin) {
  begin().catch((error) => answer(() => explain(error)));
}
