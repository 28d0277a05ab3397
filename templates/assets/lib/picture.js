/** Saves a chart or the grid as an image that says what it shows, and where it is from. */
import { make } from "./dom.js";

const SCALE = 2;
const MARGIN = 20;
const LEAST_WIDTH = 520;

/** One of the page's colours. @param {string} name */
export const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

/**
 * @typedef {object} Picture
 * @property {string} title
 * @property {string} conditions
 * @property {number} width
 * @property {number} height
 * @property {(pen: CanvasRenderingContext2D) => void} paint Draws the subject, from 0,0.
 */

/**
 * Breaks at spaces, and within a word that is too long, such as an address.
 * @param {CanvasRenderingContext2D} pen
 * @param {string} text
 * @param {number} width
 */
export function wrap(pen, text, width) {
  const lines = [""];
  const fits = (/** @type {string} */ line) => pen.measureText(line.trimEnd()).width <= width;
  const words = text
    .replace(/\s+/g, " ")
    .trim()
    .split(/(?<= )/);
  for (const piece of words.flatMap((word) => (fits(word) ? word : [...word]))) {
    if (fits(lines[lines.length - 1] + piece)) lines[lines.length - 1] += piece;
    else lines.push(piece);
  }
  return lines.map((line) => line.trimEnd()).filter(Boolean);
}

/** A page opened from disk gives no address, since that would be the reader's own folder. */
function source() {
  const site = document.querySelector(".brand")?.textContent ?? document.title;
  const address = location.protocol === "file:" ? "" : `, ${location.href}`;
  return `Source: ${site}${address} · ${document.querySelector("footer p")?.textContent ?? ""}`;
}

/** @param {Picture} picture */
function render({ title, conditions, width, height, paint }) {
  const canvas = make("canvas", {});
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const inner = Math.max(width, LEAST_WIDTH);
  /** @type {{text: string, font: string, ink: string, y: number}[]} */
  const lines = [];
  let y = MARGIN;
  /** @type {(text: string, size: number, weight: number, ink: string) => void} */
  const set = (text, size, weight, ink) => {
    const font = `${weight} ${size}px ${getComputedStyle(document.body).fontFamily}`;
    pen.font = font;
    for (const line of wrap(pen, text, inner)) {
      y += size * 1.4;
      lines.push({ text: line, font, ink, y: y - size * 0.4 });
    }
  };
  set(title, 18, 700, "text");
  set(conditions, 13, 400, "muted");
  const top = y + 10;
  y = top + height + 10;
  set(source(), 11, 400, "muted");
  Object.assign(canvas, { width: SCALE * (inner + 2 * MARGIN), height: SCALE * (y + MARGIN) });
  pen.fillStyle = colour("page");
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(SCALE, SCALE);
  for (const line of lines)
    Object.assign(pen, { font: line.font, fillStyle: colour(line.ink) }).fillText(line.text, MARGIN, line.y);
  pen.translate(MARGIN, top);
  paint(pen);
  return canvas;
}

/** @param {() => Picture} current */
export function downloadButton(current) {
  const button = make("button", { type: "button", class: "plain download" }, "Download as image");
  button.addEventListener("click", () => {
    const picture = current();
    const name = picture.title
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .slice(0, 80)
      .replace(/^-|-$/g, "");
    make("a", { href: render(picture).toDataURL(), download: `${name}.png` }).click();
  });
  return button;
}
