/** A command as a reader takes it away: in a box, with a button that copies it. */
import { make } from "./dom.js";

/** @param {string} text */
function copyButton(text) {
  const button = make("button", { type: "button", "aria-live": "polite" }, "Copy");
  button.addEventListener("click", async () => {
    button.textContent = await navigator.clipboard.writeText(text).then(
      () => "Copied",
      () => "Not allowed",
    );
    setTimeout(() => {
      button.textContent = "Copy";
    }, 1500);
  });
  return button;
}

/** Gives a block its button. @param {Element} block */
export function copyable(block) {
  const text = block.textContent ?? "";
  // Each word is an element, since a browser would otherwise end a line at a flag's hyphen.
  const words = text.split(/(\s+)/).map((part) => (part.trim() ? make("span", {}, part) : part));
  if (block instanceof HTMLPreElement) block.firstElementChild?.replaceChildren(...words);
  if (navigator.clipboard) block.append(copyButton(text));
  return block;
}

/** @param {string} command */
export const commandBox = (command) => copyable(make("pre", { class: "copy" }, make("code", {}, command)));

/** An answer's command, if it has one, with what to do first. @param {Prediction | null} [prediction] */
export function howToStart(prediction) {
  if (!prediction?.command) return [];
  const steps = prediction.preparations.map((text) => make("p", { class: "muted" }, text));
  return [commandBox(prediction.command), ...steps];
}
