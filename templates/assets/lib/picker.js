/** The one picker: under a box for a model or a machine, it says how the text was read, or offers what it may mean. */
import { make } from "./dom.js";
import { ROOT } from "./load.js";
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

/** @typedef {(known: Knowledge, text: string) => {reading?: string, offers?: string[]}} Reader */

/** An offer keeps the count, the size and the RAM that were typed. @type {Reader} */
function readMachine(known, text) {
  const { device, candidates, count, memoryGB, ramGB } = known.names.findMachine(text);
  if (device) return { reading: typeof SiteGrid === "undefined" ? "" : wholeMachine(known, text)?.reading };
  const name = text.replace(/^\d+ ?[x×]|(,| with ).*/gi, "");
  const searched = known.names.search(name).flatMap((hit) => (hit.kind === "device" ? hit.entry : []));
  const devices = [...new Set([...candidates, ...searched])].slice(0, MOST_OFFERED);
  const ram = ramGB ? `, ${ramGB} GB RAM` : "";
  return { offers: devices.map((d) => machineText(known, d, count, d.other_memory_gb?.length ? memoryGB : 0) + ram) };
}

/** @type {Reader} */
function readModel({ names }, text) {
  const { model, fineTune, candidates } = names.findModel(text);
  if (model) return { reading: fineTune ? `Answered as its base, ${model.name}.` : "" };
  const searched = names.search(text).flatMap((hit) => (hit.kind === "model" ? hit.entry : []));
  return { offers: [...new Set([...searched, ...candidates])].slice(0, MOST_OFFERED).map(({ name }) => name) };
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
  const prepare = () => setTimeout(() => [readMachine, readModel].map((read) => read(known, "rtx 4")));
  if (box === document.activeElement) prepare();
  else box.addEventListener("focus", prepare, { once: true });
}

/**
 * Brings the line under a box up to date with its text.
 * @param {Knowledge} known
 * @param {HTMLInputElement} box
 * @param {"model" | "machine"} kind
 */
export function pick(known, box, kind) {
  const text = box.value.trim();
  const note = noteOf(box);
  if (note.dataset.text === undefined) prepareOnEntry(known, box);
  if (note.dataset.text === text) return;
  note.dataset.text = text;
  const { reading = "", offers } = text ? (kind === "model" ? readModel : readMachine)(known, text) : {};
  const describe = make("a", { href: new URL("predict/index.html", ROOT).href }, "Describe it in Predict");
  if (!offers) note.textContent = reading;
  else if (offers.length === 0) note.replaceChildren(`The catalog has no such ${kind}. `, describe);
  else note.replaceChildren("Which one?", ...offers.flatMap((name) => [" ", offerButton(box, name)]));
}
