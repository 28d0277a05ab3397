/** The front page. It comes with its default view; the predictor is loaded when the reader asks for another. */
import { metrics, works } from "go:grid";
import { data, get, make } from "../lib/dom.js";
import { ready, withRuns } from "../lib/estimator.js";
import * as Form from "../lib/form.js";
import { LoadError, script } from "../lib/load.js";
import { rememberMachine, yourMachine } from "../lib/machine.js";
import { downloadButton } from "../lib/picture.js";
import { opened, sentenceOn, sentenceOnAdvice } from "./answer.js";
import { advise, cellOf, figuresOf } from "./cell.js";
import { showGrid } from "./grid.js";
import { ledBy, readMachine } from "./machines.js";
import { pictureOf } from "./picture.js";
import * as Table from "./table.js";

const PARAMETERS = ["machine", "row", "metric", "work", "bits", "cell"];
const MOST_OFFERED = 5;
const SETTLE_MS = 400;

/** @type {GridChoice} */
const choice = data("choice");
const columns = choice.groups.flatMap(({ machines }) => machines);
const table = get("grid", HTMLTableElement);
const said = get("said", HTMLElement);
const dialog = get("opened", HTMLDialogElement);
const machineBox = get("machine", HTMLInputElement);
/** @type {import("./grid.js").Layout | undefined} */
let layout;
let latestRequest = 0;
let drawn = "";
let settling = 0;

/** @param {unknown} error */
function failed(error) {
  if (!(error instanceof LoadError)) throw error;
  table.ariaBusy = null;
  drawn = "";
  said.textContent = "The figures did not load, so the grid is as it was. Check the connection, and try again.";
}

/**
 * Offers what an unknown name may mean.
 * @param {"machine" | "row"} field
 * @param {string} kind
 * @param {string[]} names
 */
function offer(field, kind, names) {
  const buttons = names.slice(0, MOST_OFFERED).flatMap((name) => {
    const button = make("button", { type: "button", class: "plain" }, name);
    button.addEventListener("click", () => {
      const box = get(field, HTMLInputElement);
      box.value = name;
      box.focus();
      box.dispatchEvent(new Event("input", { bubbles: true }));
    });
    return [" ", button];
  });
  return buttons.length > 0
    ? ["Which one?", ...buttons]
    : [`The catalog has no such ${kind}. `, make("a", { href: "predict/index.html" }, "Describe it in Predict")];
}

/**
 * Reads the two boxes, and says under each how it was read.
 * @param {Knowledge} predictor
 * @param {string} machineText
 * @param {string} modelText
 */
function readBoxes(predictor, machineText, modelText) {
  const { names } = predictor;
  const yours = readMachine(predictor, machineText, choice);
  const { model, quantization, fineTune, candidates } = names.findModel(modelText);
  const searched = (/** @type {string} */ text) => (text ? names.search(text) : []);
  const devices = () => [
    ...names.findMachine(machineText).candidates,
    ...searched(machineText).flatMap((hit) => (hit.kind === "device" ? hit.entry : [])),
  ];
  const models = () => [
    ...searched(modelText).flatMap((hit) => (hit.kind === "model" ? hit.entry : [])),
    ...candidates,
  ];
  const machineNote = yours
    ? [yours.reading]
    : machineText &&
      offer(
        "machine",
        "machine",
        [...new Set(devices())].map((d) => d.short_name),
      );
  const modelNote = model
    ? [fineTune ? `Answered as its base, ${model.name}.` : ""]
    : modelText &&
      offer(
        "row",
        "model",
        [...new Set(models())].map((m) => m.name),
      );
  get("machine-read", HTMLElement).replaceChildren(...machineNote);
  get("row-read", HTMLElement).replaceChildren(...modelNote);
  return { machine: yours?.machine, model, file: quantization?.id ?? "" };
}

/** @param {{text: (name: string) => string}} fields */
async function update(fields) {
  const request = ++latestRequest;
  table.ariaBusy = "true";
  const { machine, model, file } = readBoxes(await ready(), fields.text("machine"), fields.text("row"));
  const ids = [...new Set([...(model ? [model.id] : []), ...choice.models])];
  const view = {
    metric: metrics.find(({ id }) => id === fields.text("metric")) ?? metrics[0],
    work: works.find(({ id }) => id === fields.text("work")) ?? works[0],
    bits: Number(fields.text("bits")),
  };
  // The build has answered all but the reader's own row and column.
  const built = `data/grid/${view.work.id}-${view.bits}.js`;
  const own = { models: model ? [model.id] : [], devices: machine ? [machine.device] : [] };
  const [predictor] = await Promise.all([withRuns(own), script(built)]);
  if (request !== latestRequest) return;
  const groups = ledBy(machine, choice);
  const rows = ids
    .flatMap((id) => predictor.models.get(id) ?? [])
    .map((shown) => {
      const named = shown === model ? file : "";
      const cells = groups.flatMap(({ machines }) => machines.map((m) => cellOf(shown, m, view, named)));
      const known = shown === model ? [] : GridViews[built][choice.models.indexOf(shown.id)];
      const faces = cells.map((cell) => known[columns.indexOf(cell.machine)] ?? figuresOf(predictor, cell));
      return { model: shown, picked: shown === model, file: named, cells, faces };
    });
  layout = { view, groups, hasYours: Boolean(machine), rows };
  // Most keystrokes leave the question as it was, and laying out the table is the slow part.
  const question = JSON.stringify([view, machine, model?.id, file]);
  if (question !== drawn) {
    const first = rows.map(({ cells }) => cells[0]);
    showGrid(predictor, layout);
    said.replaceChildren(
      ...(machine ? (model ? sentenceOn(predictor, first[0]) : sentenceOnAdvice(advise(predictor, first))) : []),
    );
  }
  drawn = question;
  table.ariaBusy = null;
}

/** A cell's name in the URL. @param {import("./cell.js").Cell} cell */
const keyOf = ({ model, machine: m }) => [model.id, m.device, m.count, m.memory_gb, m.ram_gb].join("_");

/** @param {(rows: import("./grid.js").Layout["rows"]) => import("./cell.js").Cell | undefined} find */
async function open(find) {
  if (!layout) await update(state);
  const cell = layout && find(layout.rows);
  if (!cell || !layout) return Form.remember({ cell: null });
  const predictor = await withRuns({ models: [cell.model.id], devices: [cell.machine.device] });
  dialog.replaceChildren(make("div", {}, ...opened(predictor, cell, layout.view.work)));
  Form.remember({ cell: keyOf(cell) });
  // Closing returns the focus to where it was.
  const row = layout.rows.findIndex(({ cells }) => cells.includes(cell));
  table.tBodies[0].rows[row]?.cells[layout.rows[row].cells.indexOf(cell) + 1].querySelector("a")?.focus();
  dialog.showModal();
}

const linked = new URLSearchParams(location.search);
let untouched = !yourMachine() && !PARAMETERS.some((name) => linked.has(name));
const state = Form.bind(get("ask", HTMLFormElement), {
  others: ["machine", "cell", ...Table.PARAMETERS],
  change(fields, edited) {
    if (edited === "machine") {
      clearTimeout(settling); // browsers limit how often the URL may change
      settling = setTimeout(() => rememberMachine(machineBox.value), SETTLE_MS);
    }
    untouched &&= !edited;
    if (!untouched) update(fields).catch(failed);
  },
});
if (yourMachine()) {
  Form.remember({ machine: yourMachine() });
  state.set({ machine: yourMachine() });
}
machineBox.addEventListener("change", () => rememberMachine(machineBox.value));
if (linked.has("cell"))
  open((rows) => rows.flatMap(({ cells }) => cells).find((cell) => keyOf(cell) === linked.get("cell"))).catch(failed);

table.addEventListener("click", (event) => {
  const cell = event.target instanceof Element ? event.target.closest("tbody td") : null;
  if (!(cell instanceof HTMLTableCellElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const { sectionRowIndex } = /** @type {HTMLTableRowElement} */ (cell.parentElement);
  const { cellIndex } = cell;
  open((rows) => rows[sectionRowIndex].cells[cellIndex - 1]).catch(failed);
});
dialog.addEventListener("close", () => Form.remember({ cell: null }));
dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close());

function picture() {
  const key = get("key", HTMLElement)
    .querySelector("p")
    ?.textContent?.replace(/ A cell .*/, "");
  const yours = layout?.hasYours
    ? ` The first column is ${get("machine-read", HTMLElement).textContent?.replace(/ Add your.*/, "")}`
    : "";
  return pictureOf(table, `${key}${yours}`);
}
get("takeaway", HTMLElement).prepend(downloadButton(picture));
Table.start(PARAMETERS);
