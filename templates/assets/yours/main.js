/** Leads the page of a model, a device, a configuration or a run with the answer for the reader's own machine. */
import { works } from "go:grid";
import { addressOf } from "../estimate/inputs.js";
import { sentenceOn, sentenceOnAdvice } from "../front/answer.js";
import { advise, cellOf } from "../front/cell.js";
import { howToStart } from "../lib/command-box.js";
import { make } from "../lib/dom.js";
import { withRuns } from "../lib/estimator.js";
import { remember } from "../lib/form.js";
import { ignoreFailedLoad, LoadError, ROOT } from "../lib/load.js";
import { rememberMachine, yourMachine } from "../lib/machine.js";
import { showPickers } from "../lib/picker.js";
import { namesOf, readyWithGrid, wholeMachine } from "../lib/whole-machine.js";

const CHAT = { work: works[0], bits: 4 };

const place = document.getElementById("yours");
/** Only the pages of models and devices have a box. The others give one sentence. */
const box = /** @type {HTMLInputElement | null} */ (document.getElementById("machine"));
const { model: pageModel = "", device: pageDevice = "" } = place?.dataset ?? {};

const link = (/** @type {string} */ path, /** @type {string} */ text) =>
  make("a", { href: new URL(path, ROOT).href }, text);

/** On its own device's page, a machine gets the best of the current models. @param {GridMachine} machine */
async function whatToRun(machine) {
  const predictor = await withRuns({ devices: [machine.device] });
  const models = SiteGrid.current.flatMap((id) => predictor.models.get(id) ?? []);
  const cells = models.map((model) => cellOf(model, machine, CHAT));
  const advice = advise(predictor, cells);
  return [
    make("p", { class: "said" }, ...sentenceOnAdvice(advice)),
    ...[advice?.whole, advice?.withRAM].flatMap(howToStart),
  ];
}

/** @param {GridMachine} machine */
async function howItRuns(machine) {
  const predictor = await withRuns({ models: [pageModel], devices: [machine.device] });
  const model = predictor.models.get(pageModel);
  if (!model) return [];
  const cell = cellOf(model, machine, CHAT);
  const onward = pageDevice
    ? link(namesOf(predictor, machine).page, "What runs on yours")
    : link(addressOf(cell.question), "Change anything");
  return [
    make("p", { class: box ? "said" : "muted" }, ...sentenceOn(predictor, cell), " ", onward),
    ...(box && !pageDevice ? howToStart(predictor.predict(cell.question).prediction) : []),
  ];
}

let latestRequest = 0;

/** @param {HTMLElement} place @param {string} text */
async function show(place, text) {
  const request = ++latestRequest;
  place.ariaBusy = "true";
  try {
    const predictor = await readyWithGrid();
    showPickers(predictor);
    const machine = wholeMachine(predictor, text)?.machine;
    const isOwnPage = machine?.device === pageDevice;
    const answer = machine ? await (isOwnPage ? whatToRun : howItRuns)(machine) : [];
    if (request !== latestRequest) return;
    place.replaceChildren(...answer);
    // The commands for another machine would only distract.
    document.getElementById("usual")?.toggleAttribute("hidden", pageDevice ? isOwnPage : answer.length > 1);
  } catch (error) {
    if (!(error instanceof LoadError)) throw error;
    place.textContent = "The figures for your machine did not load. Check the connection, and try again.";
  }
  place.ariaBusy = null;
}

if (place && yourMachine()) {
  if (box) {
    box.value = yourMachine();
    remember({ machine: yourMachine() });
  }
  show(place, yourMachine());
}
box?.addEventListener("focus", () => readyWithGrid().catch(ignoreFailedLoad));
box?.addEventListener("input", () => {
  rememberMachine(box.value);
  if (place) show(place, box.value);
});
