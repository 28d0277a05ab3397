/** The frame of an answer, and the parts that Predict, Diagnose and Claim word alike. */
import * as Words from "../estimate/words.js";
import { get, make } from "../lib/dom.js";
import { ready } from "../lib/estimator.js";
import { runLink } from "../lib/figure.js";
import { LoadError } from "../lib/load.js";
import * as Numfmt from "../lib/numfmt.js";

/** @typedef {Node | string} Part */
/** @typedef {{ headline: string, more?: Part[], tone?: string, body?: Part[] }} Reply */

const MOST_OFFERS = 6;

/** @type {Reply} */
export const MEND = { headline: "Correct the marked field to get an answer.", tone: "warn" };

export const link = (/** @type {string} */ path, /** @type {string} */ text) => make("a", { href: `../${path}` }, text);
export const term = (/** @type {string} */ text, /** @type {string} */ anchor) =>
  anchor ? link(`glossary/index.html#${anchor}`, text) : text;
const LIST = new Intl.ListFormat("en-GB");
export const listed = (/** @type {string[]} */ items) => LIST.format(items);

/** @param {string} text @param {() => void} action */
export function button(text, action) {
  const element = make("button", { type: "button", class: "plain" }, text);
  element.addEventListener("click", action);
  return element;
}

let questions = 0;
/** @type {Reply | undefined} */
let shown;

/**
 * Shows a reply, unless a later question was asked while its data loaded.
 * @param {() => Reply | Promise<Reply>} work
 */
export async function show(work) {
  const question = ++questions;
  const [verdict, body] = [get("verdict", HTMLElement), get("answer", HTMLElement)];
  body.ariaBusy = "true";
  /** @type {Reply} */
  let reply;
  try {
    reply = await work();
  } catch (error) {
    if (!(error instanceof LoadError)) throw error;
    reply = { headline: "The site's data did not load. Check the connection, and reload.", tone: "bad" };
  }
  if (question !== questions) return;
  body.ariaBusy = "false";
  if (reply === shown) return;
  shown = reply;
  const hadFocus = [verdict, body].some((box) => box.contains(document.activeElement));
  verdict.className = `notice verdict ${reply.tone ?? ""}`;
  verdict.replaceChildren(make("strong", {}, reply.headline), " ", ...(reply.more ?? []));
  body.replaceChildren(...(reply.body ?? []));
  if (hadFocus) verdict.focus();
}

/** Starts a page once the catalog is there, and fills its lists of names. @param {(known: Knowledge) => void} page */
export function start(page) {
  ready().then(
    (known) => {
      const { models, devices, quantizations, runtimes } = known.tables;
      const lists = {
        models: models.map((m) => m.name),
        devices: devices.map((d) => d.short_name),
        quantizations: quantizations.map((q) => q.id),
        runtimes: runtimes.map((r) => r.name),
      };
      for (const [id, names] of Object.entries(lists))
        get("verdict", HTMLElement).before(make("datalist", { id }, ...names.map((name) => new Option(name))));
      page(known);
    },
    (error) => show(() => Promise.reject(error)),
  );
}

/**
 * Asks back about a name that is not one entry of the catalog.
 * @param {Knowledge} known
 * @param {PredictProblem} problem
 * @param {string} typed
 * @param {(name: string) => void} choose
 * @returns {Reply}
 */
export function whichOne(known, { field, candidates = [] }, typed, choose) {
  const kind = field === "device" ? "machine" : field;
  if (!typed) return { headline: `Which ${kind} is it?`, more: ["Name it to get an answer."], tone: "warn" };
  const searched = () => known.names.search(typed).filter((hit) => hit.kind === field);
  const ids = candidates.length > 0 ? candidates : searched().map((hit) => hit.entry.id);
  const { count, memoryGB, ramGB } = known.names.findMachine(field === "device" ? typed : "");
  const offers = ids.slice(0, MOST_OFFERS).map((id) => {
    const name = known.devices.get(id)?.short_name ?? known.models.get(id)?.name ?? id;
    return button(name, () =>
      choose(
        [count > 1 && `${count}x`, name, memoryGB && `${memoryGB} GB`, ramGB && `with ${ramGB} GB RAM`]
          .filter(Boolean)
          .join(" "),
      ),
    );
  });
  const quoted = `“${typed.slice(0, 80)}”`;
  return offers.length > 0
    ? { headline: `Which ${kind} is ${quoted}?`, more: [make("span", { class: "links" }, ...offers)], tone: "warn" }
    : { headline: `The catalog has no ${kind} ${quoted}.`, tone: "warn" };
}

/** @param {PredictCase} c */
export function titleOf(c) {
  const hasOwnSize = c.memory_gb && c.memory_gb !== c.device.memory_gb && c.device.id && !c.device.members;
  return Words.titleOf(c) + (hasOwnSize ? ` with ${c.memory_gb} GB` : "");
}

/** The lengths and the defaults behind a prediction. @param {Prediction} a */
export function conditions({ case: c, assumed }) {
  const { count } = Numfmt;
  const depth = c.context_depth > 0 ? ` after ${count(c.context_depth)} of context` : "";
  const users = c.concurrency > 1 ? `${count(c.concurrency)} users` : "one user";
  const defaults = assumed.length > 0 ? ` Assumed: ${listed(assumed)}.` : "";
  const runtime = assumed.includes(c.runtime) ? "" : `, ${c.runtime}`;
  return make(
    "small",
    {},
    `For ${count(c.prompt_tokens)} tokens in and ${count(c.output_tokens)} out${depth}, ${users}${runtime}.${defaults}`,
  );
}

/** @param {string} id @param {string} heading @param {PredictEvidence[]} runs */
export function runList(id, heading, runs) {
  const reading = (/** @type {string} */ phase, /** @type {PredictReading | null} */ r) =>
    r ? [make("a", { class: phase, href: runLink(r) }, `${phase} ${r.text}`)] : [];
  const item = (/** @type {PredictEvidence} */ e) =>
    make(
      "li",
      {},
      `${e.title} `,
      make("small", {}, [`by ${e.publisher}`, e.version, e.dated].filter(Boolean).join(", ")),
      make("span", { class: "links" }, ...reading("decode", e.decode), ...reading("prefill", e.prefill)),
    );
  return runs.length > 0 ? [make("h2", {}, heading), make("ul", { id, class: "runs" }, ...runs.map(item))] : [];
}

/** @param {Prediction} a */
export const nearestRun = (a) => runList("nearest", "The nearest run", [...a.measured, ...a.nearest].slice(0, 1));
