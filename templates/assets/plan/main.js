/** The planner's page. One form serves its four questions, so what is typed for one is kept for the others. */
import { get } from "../lib/dom.js";
import { ready } from "../lib/estimator.js";
import * as Form from "../lib/form.js";
import { rememberMachine } from "../lib/machine.js";
import * as Fields from "../tools/fields.js";
import * as Page from "../tools/page.js";
import * as Records from "../tools/records.js";
import * as Buy from "./buy.js";
import * as Cost from "./cost.js";
import * as Machine from "./machine.js";
import { checkPrices } from "./prices.js";
import { WORKS } from "./question.js";
import * as Team from "./team.js";

/** @type {Record<string, typeof Team.answer>} */
const ANSWERS = { team: Team.answer, buy: Buy.answer, machine: Machine.answer, cost: Cost.answer };
/** What was typed for one machine or job says nothing of the next. @type {Record<string, string[]>} */
const OUTDATES = {
  device: ["price", "hourly", "watts", "idle_watts", "throughput", "backend", "tensor_parallel"],
  model: ["throughput", "speculative", "tensor_parallel"],
  users: ["throughput"],
  work: ["prompt", "output", "throughput"],
  requests: ["busy"],
};

const query = () => new URLSearchParams(location.search);
const asked = query().get("question")?.trim().toLowerCase() ?? "team";
const question = Object.hasOwn(ANSWERS, asked) ? asked : "team";
const form = get("plan", HTMLFormElement);

/** Shows this question's fields. Each has its default for the question in a data attribute of that name. */
function layOut() {
  const tab = get(`${question}-tab`, HTMLAnchorElement);
  tab.setAttribute("aria-current", "page");
  document.title = document.title.replace("Plan", tab.text);
  Fields.control(form, "work").append(...[...WORKS].map(([id, { label }]) => new Option(label, id)));
  for (const part of form.querySelectorAll("[data-questions]"))
    part.toggleAttribute("hidden", !part.getAttribute("data-questions")?.split(" ").includes(question));
  for (const field of form.querySelectorAll(`[data-${question}]`))
    Object.assign(field, { value: field.getAttribute(`data-${question}`) });
}

/** Spells out, in the form's own fields, an address that names a configuration or a number of cards to buy. */
async function translate() {
  if (question !== asked) {
    Form.notice("Part of this link could not be used (question), so a default stands in for it.");
    Form.remember({ question: null });
  }
  if (question === "buy" && query().has("count")) Form.remember({ cards: query().get("count"), count: null });
  const subject = await Records.find(query().get("setup") ?? "");
  if (!subject) return;
  const { quantization = null, runtime = null, backend = null, speculative } = subject.conditions;
  const { model, device, count } = subject;
  const method = speculative && speculative !== "none" ? speculative : null;
  Form.remember({
    setup: null,
    model,
    device,
    count: String(count),
    quantization,
    runtime,
    backend,
    speculative: method,
  });
}

/**
 * Gives each tab's link all that the reader chose, even where that is this question's default.
 * @param {FormState} state
 * @param {Set<string>} chosen
 */
function carry(state, chosen) {
  for (const name of Object.keys(ANSWERS)) {
    const carried = query();
    for (const field of chosen) carried.set(field, state.text(field));
    for (const [field, value] of [...carried])
      if (!value && (field === "device" || !query().has(field))) carried.delete(field);
    carried.delete("all");
    carried.set("question", name);
    get(`${name}-tab`, HTMLAnchorElement).search = String(carried);
  }
}

Page.start(async () => {
  layOut();
  const known = await ready();
  Fields.fillLists(form, known);
  Fields.defaultToYourMachine(form);
  await translate();
  Fields.respell(known, form, [""]);
  form.hidden = false;
  Fields.reveal(form);
  const chosen = new Set(["prices", ...query().keys()].filter((name) => Fields.control(form, name)));
  let isYours = false;
  Form.bind(form, {
    others: ["question", "machine"],
    checks: { prices: checkPrices },
    change(state, edited) {
      if (edited) chosen.add(edited);
      const machine = state.text("device");
      isYours ||= question === "machine" && edited === "device";
      if (isYours && known.names.findMachine(machine).device) rememberMachine(machine);
      const outdated = OUTDATES[edited]?.filter(state.text) ?? [];
      if (outdated.length > 0) return state.set(Object.fromEntries(outdated.map((name) => [name, ""])));
      if (question === "cost" && state.number("idle_watts") > state.number("watts"))
        state.fail("idle_watts", "Idle power can't be above the power while busy.");
      carry(state, chosen);
      Page.answer(() => (state.valid ? ANSWERS[question](known, state) : Page.UNANSWERED));
    },
  });
});
