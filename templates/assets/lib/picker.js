/** The one picker: under a box for a model or a machine, it says how the text was read, or offers what it may mean. */
import { make } from "./dom.js";
import { ROOT } from "./load.js";
import { cardIn } from "./machine.js";
import { wholeMachine } from "./whole-machine.js";

const MOST_OFFERED = 6;

/**
 * A machine as text that reads back as the same one.
 * @param {Knowledge} known
 * @param {CatalogDevice} device
 * @param {number} [count]
 * @param {number} [memory] In GB; 0 for the size that it is sold with.
 */
export function machineText({ names }, device, count = 1, memory = 0) {
  const spelt = (/** @type {string} */ name) =>
    `${count > 1 ? `${count}× ` : ""}${name}${memory ? ` ${memory} GB` : ""}`;
  const spellings = [device.short_name, device.name, ...(device.aliases ?? []), device.id].map(spelt);
  const exact = spellings.find((text) => {
    const read = names.findMachine(text);
    return read.device === device && read.count === count && (!memory || read.memoryGB === memory);
  });
  return exact ?? spellings[0];
}

/** An offer keeps the count, the size and the RAM that were typed. @param {Knowledge} known @param {string} text */
function machinesLike(known, text) {
  const { candidates, count, memoryGB, ramGB, ram } = known.names.findMachine(text);
  const searched = known.names.search(cardIn(text)).flatMap((hit) => (hit.kind === "device" ? hit.entry : []));
  const host = [ramGB && `${ramGB} GB RAM`, ram?.short_name].filter(Boolean).join(" ");
  return [...new Set([...candidates, ...searched])]
    .slice(0, MOST_OFFERED)
    .map((d) => machineText(known, d, count, d.other_memory_gb?.length ? memoryGB : 0) + (host && `, ${host}`));
}

/** @param {Knowledge} known @param {string} text */
function modelsLike({ names }, text) {
  const searched = names.search(text).flatMap((hit) => (hit.kind === "model" ? hit.entry : []));
  return [...new Set([...searched, ...names.findModel(text).candidates])]
    .slice(0, MOST_OFFERED)
    .map(({ name }) => name);
}

/** The names that a text may mean. @param {Knowledge} known @param {string} text @param {string} kind "model" or "machine". */
export const offersFor = (known, text, kind) => (kind === "model" ? modelsLike : machinesLike)(known, text);

/** How a text was read, or undefined if it names no one thing. @param {Knowledge} known @param {string} text @param {string} kind */
function readingOf(known, text, kind) {
  if (kind === "model") {
    const { model, fineTune } = known.names.findModel(text);
    return model && (fineTune ? `Answered as its base, ${model.name}.` : "");
  }
  if (!known.names.findMachine(text).device) return undefined;
  return (typeof SiteGrid !== "undefined" && wholeMachine(known, text)?.reading) || "";
}

/** @param {HTMLInputElement} box @param {string} name */
function offerButton(box, name) {
  const button = make("button", { type: "button", class: "plain" }, name);
  button.addEventListener("click", () => {
    box.value = name;
    box.focus();
    for (const type of ["input", "change"]) box.dispatchEvent(new Event(type, { bubbles: true }));
  });
  return button;
}

/** The line under a box, which is made on first need. @param {HTMLInputElement} box */
export function noteOf(box) {
  const id = `${box.id}-read`;
  if (!document.getElementById(id)) {
    box.after(make("p", { id, class: "picker" }));
    box.setAttribute("aria-describedby", `${box.getAttribute("aria-describedby") ?? ""} ${id}`.trim());
  }
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** The first unfinished name builds the indexes, so that is done before the reader types. @param {Knowledge} known @param {HTMLInputElement} box */
function prepareOnEntry(known, box) {
  const prepare = () => setTimeout(() => ["machine", "model"].map((kind) => offersFor(known, "rtx 4", kind)));
  if (box === document.activeElement) prepare();
  else box.addEventListener("focus", prepare, { once: true });
}

/** @param {Knowledge} known @param {HTMLInputElement} box */
function pick(known, box) {
  const [text, kind, note] = [box.value.trim(), box.dataset.picks ?? "", noteOf(box)];
  if (note.dataset.text === undefined) prepareOnEntry(known, box);
  if (note.dataset.text === text) return;
  note.dataset.text = text;
  const reading = text && readingOf(known, text, kind);
  if (reading !== undefined) return note.replaceChildren(...(reading ? [reading] : []));
  const offers = offersFor(known, text, kind);
  const describe = make("a", { href: new URL("predict/index.html", ROOT).href }, "Describe it in Predict");
  if (offers.length === 0) note.replaceChildren(`The catalog has no such ${kind}. `, describe);
  else note.replaceChildren("Which one?", ...offers.flatMap((name) => [" ", offerButton(box, name)]));
}

/** Brings up to date the line under each box whose data-picks is "model" or "machine". @param {Knowledge} known */
export function showPickers(known) {
  for (const box of document.querySelectorAll("input")) if (box.dataset.picks) pick(known, box);
}

/** Sets the values that a box suggests. @param {string} name The box has list="NAME-list". @param {string[]} values */
export function suggest(name, values) {
  const list =
    document.getElementById(`${name}-list`) ?? document.body.appendChild(make("datalist", { id: `${name}-list` }));
  list.replaceChildren(...values.map((value) => new Option(value)));
}
