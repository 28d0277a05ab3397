/** Paints the grid for its image, from the page as it stands, with its caption, full names and key. */
import { get } from "../lib/dom.js";
import { colour, wrap } from "../lib/picture.js";

const [NAME, WIDE, TALL, HEAD, GAP, KEY] = [215, 84, 42, 76, 3, 30];

/** @typedef {{x: number, y: number, width: number, height: number}} Box */

/** @param {CanvasRenderingContext2D} pen @param {HTMLTableCellElement} cell @param {Box} box */
function paintCell(pen, cell, { x, y, width, height }) {
  const link = cell.querySelector("a");
  if (!link) return;
  const look = getComputedStyle(link);
  pen.fillStyle = look.backgroundColor;
  pen.fillRect(x, y, width, height);
  if (look.borderTopStyle === "dashed") {
    pen.strokeStyle = look.borderTopColor;
    pen.setLineDash([3, 3]);
    pen.strokeRect(x + 0.5, y + 0.5, width - 1, height - 1);
  }
  const note = cell.querySelector("small")?.textContent ?? "";
  pen.font = `${look.fontStyle} ${look.fontWeight} ${link.matches("th a, .none") ? 12 : 15}px ${look.fontFamily}`;
  pen.textAlign = cell.scope === "row" ? "left" : "center";
  const lines = wrap(pen, link.firstChild?.textContent ?? "", width);
  const left = cell.scope === "row" ? x : x + width / 2;
  const spare = height - 14 * lines.length - (note ? 12 : 0);
  const top = y + (cell.scope === "col" ? spare - 3 : spare / 2) + 12;
  pen.fillStyle = look.color;
  for (const [i, line] of lines.entries()) pen.fillText(line, left, top + 14 * i);
  Object.assign(pen, { font: `10px ${look.fontFamily}`, fillStyle: colour("text") });
  pen.fillText(note, left, top + 14 * lines.length - 1, width);
}

/** @param {CanvasRenderingContext2D} pen @param {number} y */
function paintShades(pen, y) {
  for (const [i, shade] of [...get("shades", HTMLElement).children].entries()) {
    const look = getComputedStyle(shade);
    const x = NAME + i * (WIDE + GAP);
    Object.assign(pen, { fillStyle: look.backgroundColor }).fillRect(x, y + 10, WIDE, KEY - 10);
    Object.assign(pen, { font: `11px ${look.fontFamily}`, fillStyle: colour("text"), textAlign: "center" });
    pen.fillText(shade.textContent ?? "", x + WIDE / 2, y + 24);
  }
}

/**
 * @param {HTMLTableElement} table
 * @returns {import("../lib/picture.js").Picture}
 */
export function pictureOf(table) {
  const rows = [...table.rows].slice(1);
  const bottom = HEAD + (rows.length - 1) * (TALL + GAP);
  const reading = document.getElementById("machine-read")?.textContent?.replace(/ Add your.*/, "");
  const yours = table.querySelector(".yours") ? ` The first column is ${reading}` : "";
  return {
    title: "How fast does it run?",
    conditions: `${table.caption?.textContent} ${get("marks", HTMLElement).textContent}${yours}`,
    width: NAME + Math.max(rows[0].cells.length - 1, 5) * (WIDE + GAP),
    height: bottom + KEY,
    paint(pen) {
      for (const [r, row] of rows.entries()) {
        const [y, height] = r === 0 ? [0, HEAD] : [HEAD + (r - 1) * (TALL + GAP), TALL];
        for (const [c, cell] of [...row.cells].entries()) {
          const [x, width] = c === 0 ? [0, NAME] : [NAME + (c - 1) * (WIDE + GAP), WIDE];
          paintCell(pen, cell, { x, y, width, height });
        }
      }
      paintShades(pen, bottom);
    },
  };
}
