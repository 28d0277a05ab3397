/** The front page. It comes with its default view; the predictor is loaded when the reader asks for another. */
import { metrics, works } from "go:grid";
import { data, get, make } from "../lib/dom.js";
import { ready, withRuns } from "../lib/estimator.js";
import * as Form from "../lib/form.js";
import { ignoreFailedLoad, LoadError } from "../lib/load.js";
import { rememberMachine, yourMachine } from "../lib/machine.js";
import { downloadButton } from "../lib/picture.js";
import { opened, sentenceOn, sentenceOnAdvice } from "./answer.js";
import { readBoxes } from "./boxes.js";
import { advise } from "./cell.js";
import { showGrid } from "./grid.js";
import { layOut } from "./layout.js";
import { pictureOf } from "./picture.js";
import * as Table from "./table.js";

const PARAMETERS = ["machine", "row", "metric", "work", "bits", "cell"];
const SETTLE_MS = 400;

/** @type {GridChoice} */
const choice = data("choice");
const table = get("grid", HTMLTableElement);
const said = get("said", HTMLElement);
const dialog = get("opened", HTMLDialogElement);
const machineBox = get("machine", HTMLInputElement);
/** @type {import("./layout.js").Layout | undefined} */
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
 * @param {{text: (name: string) => string}} fields
 * @param {boolean} awaited Whether the reader waits for it.
 */
async function update(fields, awaited = true) {
  const request = ++latestRequest;
  if (awaited) table.ariaBusy = "true";
  const predictor = await ready();
  const asked = readBoxes(predictor, fields, choice);
  const view = {
    metric: metrics.find(({ id }) => id === fields.text("metric")) ?? metrics[0],
    work: works.find(({ id }) => id === fields.text("work")) ?? works[0],
    bits: Number(fields.text("bits")),
  };
  const laidOut = await layOut(asked, view, choice);
  if (request !== latestRequest) return;
  layout = laidOut;
  // Most keystrokes leave the question as it was.
  const { machine, model, file } = asked;
  const question = JSON.stringify([view, machine, model?.id, file]);
  if (question !== drawn) {
    const first = layout.rows.map(({ cells }) => cells[0]);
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

/** @param {(rows: import("./layout.js").Layout["rows"]) => import("./cell.js").Cell | undefined} find */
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
// A reader who enters a box is about to type.
for (const box of [machineBox, get("row", HTMLInputElement)])
  box.addEventListener("focus", () => latestRequest === 0 && update(state, false).catch(ignoreFailedLoad));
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
