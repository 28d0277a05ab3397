/** The front page. It comes with its default view; the predictor is loaded when the reader asks for another. */
import { metrics, works } from "go:grid";
import { get, make } from "../lib/dom.js";
import { withRuns } from "../lib/estimator.js";
import * as Form from "../lib/form.js";
import { ignoreFailedLoad, LoadError } from "../lib/load.js";
import { rememberMachine, yourMachine } from "../lib/machine.js";
import { showPickers } from "../lib/picker.js";
import { downloadButton } from "../lib/picture.js";
import { readyWithGrid, wholeMachine } from "../lib/whole-machine.js";
import { opened, sentenceOn, sentenceOnAdvice } from "./answer.js";
import { advise } from "./cell.js";
import { showGrid } from "./grid.js";
import { oneTabStop } from "./keys.js";
import { layOut } from "./layout.js";
import { pictureOf } from "./picture.js";
import * as Table from "./table.js";

const PARAMETERS = ["machine", "row", "metric", "work", "bits", "cell"];

const table = get("grid", HTMLTableElement);
const said = get("said", HTMLElement);
const dialog = get("opened", HTMLDialogElement);
const [machineBox, modelBox] = ["machine", "row"].map((id) => get(id, HTMLInputElement));
const keepOneStop = oneTabStop(table);
/** @type {import("./layout.js").Layout | undefined} */
let layout;
let latestRequest = 0;
let drawn = "";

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
  const predictor = await readyWithGrid();
  showPickers(predictor);
  const machine = wholeMachine(predictor, fields.text("machine"))?.machine;
  const { model, quantization } = predictor.names.findModel(fields.text("row"));
  const file = quantization?.id ?? "";
  const view = {
    metric: metrics.find(({ id }) => id === fields.text("metric")) ?? metrics[0],
    work: works.find(({ id }) => id === fields.text("work")) ?? works[0],
    bits: Number(fields.text("bits")),
  };
  const laidOut = await layOut({ machine, model, file }, view);
  if (request !== latestRequest) return;
  layout = laidOut;
  // Most keystrokes leave the question as it was.
  const question = JSON.stringify([view, machine, model?.id, file]);
  if (question !== drawn) {
    const first = layout.rows.map(({ cells }) => cells[0]);
    showGrid(predictor, layout);
    keepOneStop();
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
    if (edited === "machine") rememberMachine(machineBox.value);
    untouched &&= !edited;
    if (!untouched) update(fields).catch(failed);
  },
});
if (yourMachine()) {
  Form.remember({ machine: yourMachine() });
  state.set({ machine: yourMachine() });
}
// A reader who enters a box is about to type.
for (const box of [machineBox, modelBox])
  box.addEventListener("focus", () => latestRequest === 0 && update(state, false).catch(ignoreFailedLoad));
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

get("takeaway", HTMLElement).prepend(downloadButton(() => pictureOf(table)));
Table.start(PARAMETERS);
