/** The box for a server's command: what it fills in, what a link keeps of it, and what to change. */
import * as Flags from "../estimate/flags.js";
import { namesIn } from "../estimate/typed.js";
import { commandBox } from "../lib/command-box.js";
import { get, make } from "../lib/dom.js";
import { remember } from "../lib/form.js";

const REPOSITORY = /^(hf\.co\/)?\w[\w.-]*\/[\w.:-]+$/;

/** A model's name without its folders, which may hold a login, or the query of its address. */
const publicName = (name = "") => (REPOSITORY.test(name) ? name : name.replace(/\?.*|\/+$/g, "").replace(/.*\//, ""));

/** A link holds only the settings, since a command may have a key in it. @param {string} text */
export function keepInLink(text) {
  const line = Flags.read(text);
  get("model", HTMLInputElement).toggleAttribute("data-always", typeof line !== "string");
  if (typeof line === "string") return remember({ command: null });
  const { program, settings } = line;
  const anyValue = program.flags.map((flag) => ({ ...flag, values: undefined }));
  const names = { model: publicName(settings.model), draft_model: publicName(settings.draft_model) };
  remember({ command: Flags.write({ ...program, flags: anyValue }, { ...settings, ...names }).line });
}

/**
 * The form's model and quantization as a command names them, if it does.
 * @param {Knowledge} known
 * @param {string} text
 */
export function namedBy(known, text) {
  const line = Flags.read(text);
  const [name, file] = typeof line === "string" ? [] : namesIn(known, line);
  if (!name) return undefined;
  const found = known.names.findModel(name);
  const model = known.models.get(name) ?? found.model;
  return { model: model?.name ?? publicName(name), quantization: file || found.quantization?.id || "" };
}

/** @param {Prediction} a */
export function changes(a) {
  const item = (/** @type {PredictChange} */ { text, command }) =>
    make("li", {}, text, ...(command ? [commandBox(command)] : []));
  if (a.changes.length === 0) return [];
  return [make("h2", {}, "What to change"), make("ul", { id: "changes" }, ...a.changes.map(item))];
}
