/** The planner's page. One form serves its four questions, so what is typed for one is kept for the others. */
import { PLANNERS } from "../advice/plan.js";
import { Unclear } from "../advice/question.js";
import { checkEdits } from "../advice/quotes.js";
import { get } from "../lib/dom.js";
import { ready, withRuns } from "../lib/estimator.js";
import * as Form from "../lib/form.js";
import { rememberMachine } from "../lib/machine.js";
import * as Fields from "../tools/fields.js";
import * as Page from "../tools/page.js";
import * as Records from "../tools/records.js";
import { view } from "./view.js";

/** What was typed for one machine or job says nothing of the next. @type {Record<string, string[]>} */
const OUTDATES = {
  device: ["price", "hourly", "watts", "idle_watts", "throughput", "backend", "tensor_parallel"],
  model: ["throughput", "speculative", "tensor_parallel", "api_input", "api_cached", "api_output"],
  users: ["throughput", "rate"],
  work: ["prompt", "output", "cached", "throughput"],
  requests: ["busy"],
};

const query = () => new URLSearchParams(location.search);
const asked = query().get("question")?.trim().toLowerCase() ?? "team";
const question = Object.hasOwn(PLANNERS, asked) ? asked : "team";
const form = get("plan", HTMLFormElement);

/** Shows this question's fields. Each has its default for the question in a data attribute of that name. */
function layOut() {
  const tab = get(`${question}-tab`, HTMLAnchorElement);
  tab.setAttribute("aria-current", "page");
  document.title = document.title.replace("Plan", tab.text);
  for (const field of form.querySelectorAll(".field"))
    field.toggleAttribute("hidden", !field.querySelector(`[data-${question}]`));
  for (const control of form.querySelectorAll(`[data-${question}]`))
    Object.assign(control, { value: control.getAttribute(`data-${question}`) });
  if (question === "machine") Object.assign(Fields.control(form, "device"), { value: form.dataset.example });
  if (question === "buy") Fields.control(form, "min_speed").setAttribute("placeholder", "any");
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
  for (const name of Object.keys(PLANNERS)) {
    const carried = query();
    for (const field of chosen) carried.set(field, state.text(field));
    for (const [field, value] of [...carried])
      if (!value && (field === "device" || !query().has(field))) carried.delete(field);
    carried.delete("all");
    carried.set("question", name);
    get(`${name}-tab`, HTMLAnchorElement).search = String(carried);
  }
}

/**
 * Links that ask the next question of the very setup that was picked.
 * @param {Knowledge} known
 * @param {Plan} plan
 */
function nextQuestions(known, { pick }) {
  const c = pick?.prediction?.case;
  if (!c || question === "cost" || question === "machine") return [];
  const next = new URLSearchParams(get("cost-tab", HTMLAnchorElement).search);
  for (const name of OUTDATES.device) next.delete(name);
  next.set("device", Fields.caseText(known, c));
  // The team's own defaults hold for its cost too.
  for (const name of question === "team" ? ["users", "speed", "wait"] : [])
    next.set(name, Fields.control(form, name).value);
  return [Page.link(`plan/index.html?${next}`, "Own that, rent, or use an API?")];
}

/** @param {Knowledge} known @param {FormState} state */
async function answer(known, state) {
  const names = [...form.querySelectorAll(`[data-${question}]`)].map((control) => control.getAttribute("name") ?? "");
  const stated = Object.fromEntries([...names, "prices", "all"].map((name) => [name, state.text(name)]));
  // These say so, and offer a choice, where a name is not one entry of the catalog.
  if (stated.model) Fields.readModel(known, state);
  if (stated.device || question === "machine") Fields.readMachine(known, state);
  try {
    const plan = await PLANNERS[question]({ known, market: MarketData, each: Page.inSlices, withRuns }, stated);
    return view(question, state, plan, nextQuestions(known, plan));
  } catch (error) {
    if (!(error instanceof Unclear)) throw error;
    throw new Page.Unanswerable(Page.strong(`The ${error.problem.field.replaceAll("_", " ")} ${error.message}.`));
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
    checks: { prices: checkEdits },
    change(state, edited) {
      if (edited) chosen.add(edited);
      const machine = state.text("device");
      isYours ||= question === "machine" && edited === "device";
      if (isYours && known.names.findMachine(machine).device) rememberMachine(machine);
      const outdated = OUTDATES[edited]?.filter(state.text) ?? [];
      if (outdated.length > 0) return state.set(Object.fromEntries(outdated.map((name) => [name, ""])));
      carry(state, chosen);
      Page.answer(() => (state.valid ? answer(known, state) : Page.UNANSWERED));
    },
  });
});
