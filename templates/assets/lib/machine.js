/** "Your machine": typed once, remembered, kept in the URL and carried by links to the pages that use it. */
import { remember } from "./form.js";
import { ROOT } from "./load.js";

const NAME = "machine";
const STORED = "speedsheet.machine";
const USES_IT = /^((predict|plan|compare|diagnose|simulate)\/)?index\.html$|^(models|hardware)\/(?!index)/;

/**
 * Browsers throw where the reader has blocked storage; the URL then does the work alone.
 * @param {(storage: Storage) => string | null | undefined} use
 */
function stored(use) {
  try {
    return use(localStorage) ?? "";
  } catch {
    return "";
  }
}

/** The text as it was typed, or "". */
export function yourMachine() {
  return new URLSearchParams(location.search).get(NAME) ?? stored((storage) => storage.getItem(STORED));
}

/** @param {string} text Blank forgets it. */
export function rememberMachine(text) {
  const typed = text.trim();
  stored((storage) => void (typed ? storage.setItem(STORED, typed) : storage.removeItem(STORED)));
  remember({ [NAME]: typed || null });
}

/**
 * What the text says of a machine, to spread into a question. What it leaves open is 0.
 * @param {CatalogNames} names
 * @param {string} text
 */
export function machineQuestion(names, text) {
  const { device, count, memoryGB, ramGB, ram } = names.findMachine(text);
  if (!device) return undefined;
  return {
    device: device.id,
    count: Math.max(count, 1),
    memory_gb: memoryGB,
    ram_gb: ramGB,
    ram_bandwidth_gb_s: device.kind === "gpu" ? (ram?.bandwidth_gb_s ?? 0) : 0,
  };
}

/** A machine's text without its count and its host. @param {string} text */
export const cardIn = (text) => text.replace(/^\d+ ?[x×]|(,| with ).*/gi, "").trim();

/** A mixed set has no page of its own. @param {CatalogDevice} device */
export const devicePage = (device) => `hardware/${(device.members?.[0] ?? device).id}.html`;

/** The links that were given the machine, and so may have it replaced. */
const carrying = new WeakSet();

/** @param {Event} event */
function carry({ target }) {
  const link = target instanceof Element ? target.closest("a") : null;
  if (!link?.href.startsWith(ROOT.href) || link.getAttribute("href")?.startsWith("#")) return;
  const url = new URL(link.href);
  if (!USES_IT.test(url.pathname.slice(ROOT.pathname.length))) return;
  if (carrying.has(link)) url.searchParams.delete(NAME);
  else if (url.searchParams.has(NAME) || url.searchParams.has("device") || !yourMachine()) return;
  if (yourMachine()) url.searchParams.set(NAME, yourMachine());
  carrying.add(link);
  link.href = url.href;
}

for (const type of ["pointerdown", "click"]) addEventListener(type, carry, true);
