/** The planner's page. One form serves its questions: each keeps the fields whose data-questions names it. */
import * as Dom from "../lib/dom.js";
import * as Form from "../lib/form.js";
import * as Records from "../tools/records.js";
import * as ToolView from "../tools/view.js";
import * as PlanCost from "./cost.js";
import * as PlanRanking from "./ranking.js";
import * as PlanTeam from "./team.js";

const { get } = Dom;
/** @type {Record<string, { answer: typeof PlanTeam.answer, defaults: Record<string, string> }>} */
const QUESTIONS = {
  team: {
    answer: PlanTeam.answer,
    defaults: { device: "gb10", users: "8", prompt: "1024", output: "256", speed: "30" },
  },
  buy: { answer: PlanRanking.buy, defaults: { model: "gpt-oss-20b" } },
  machine: { answer: PlanRanking.machine, defaults: { device: "rtx-3090", min_speed: "15", order: "size" } },
  cost: { answer: PlanCost.answer, defaults: { device: "gb10", users: "8", prompt: "1024", output: "256" } },
};

const asked = new URLSearchParams(location.search).get("question")?.trim().toLowerCase() ?? "team";
const question = Object.hasOwn(QUESTIONS, asked) ? asked : "team";
if (question !== asked) {
  Form.notice("Part of this link could not be used (question), so a default stands in for it.");
  Form.remember({ question: null });
}
const tab = get(`${question}-tab`, HTMLAnchorElement);
tab.setAttribute("aria-current", "page");
document.title = document.title.replace("Plan", tab.text);

const form = get("plan", HTMLFormElement);
for (const part of form.querySelectorAll("[data-questions]")) {
  if (!part.getAttribute("data-questions")?.split(" ").includes(question)) part.remove();
}
ToolView.fillLists(form);
const control = (/** @type {string} */ name) =>
  /** @type {HTMLInputElement | HTMLSelectElement | null} */ (form.elements.namedItem(name));
for (const [name, value] of Object.entries(QUESTIONS[question].defaults)) {
  const field = control(name);
  if (field instanceof HTMLInputElement || (field && [...field.options].some((o) => o.value === value)))
    field.value = value;
}
// A site without that device's sweeps opens on the device that has the most.
const [busiest] = Records.index.devices.toSorted((a, b) => b.loaded - a.loaded);
const device = control("device");
if (
  device &&
  question !== "machine" &&
  busiest?.loaded &&
  !Records.index.devices.some((d) => d.id === device.value && d.loaded)
) {
  device.value = busiest.id;
}
form.hidden = false;

/** @param {FormState} state */
async function answer(state) {
  const text = (/** @type {string} */ name) => (control(name) ? state.text(name) : "");
  const number = (/** @type {string} */ name) => (control(name) && state.number(name)) || undefined;
  /** @type {Asked} */
  const setup = {
    model: text("model"),
    quantization: text("quantization"),
    device: text("device"),
    runtime: text("runtime"),
    count: state.number("count"),
    memory: number("memory"),
    prompt: state.number("prompt"),
    output: state.number("output"),
    depth: 0,
    users: state.number("users"),
  };
  const found = await Records.of(setup);
  const subjects = found.subjects.filter(
    (s) =>
      (question === "buy" || s.count === setup.count) &&
      (!setup.quantization || s.conditions.quantization === setup.quantization) &&
      (!setup.runtime || s.conditions.runtime === setup.runtime),
  );
  return QUESTIONS[question].answer(state, setup, { ...found, subjects });
}

Form.bind(form, {
  others: ["question"],
  checks: { setup: (key) => (/^[a-z0-9-]+$/.test(key) ? "" : "Not a configuration.") },
  change(state, edited) {
    if (control("setup")?.value && ["model", "device", "quantization", "count", "runtime"].includes(edited)) {
      state.set({ setup: "" });
      return;
    }
    if (control("watts") && state.number("idle_watts") > state.number("watts")) {
      state.fail("idle_watts", "Idle power can't be above the power while busy.");
    }
    ToolView.answer(() => (state.valid ? answer(state) : ToolView.UNANSWERED));
  },
});
ToolView.unfold(form);
