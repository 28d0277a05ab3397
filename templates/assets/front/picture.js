/** Paints the grid for its image, from the table as it stands, with every column even on a phone. */
import { colour, wrap } from "../lib/picture.js";

const [NAME, WIDE, TALL, HEAD, GAP] = [205, 84, 42, 62, 3];

/**
 * @param {HTMLTableElement} table
 * @param {string} key What the marks mean.
 * @returns {import("../lib/picture.js").Picture}
 */
export function pictureOf(table, key) {
  const rows = [...table.rows].slice(1);
  const family = getComputedStyle(table).fontFamily;

  /** @type {(pen: CanvasRenderingContext2D, cell: HTMLTableCellElement, x: number, y: number, width: number, height: number) => void} */
  function paintCell(pen, cell, x, y, width, height) {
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
    const small = link.matches("th a, .none");
    pen.font = `${look.fontStyle} ${look.fontWeight} ${small ? 12 : 15}px ${family}`;
    pen.textAlign = cell.scope === "row" ? "left" : "center";
    const lines = wrap(pen, link.firstChild?.textContent ?? "", width).slice(0, 3);
    const left = cell.scope === "row" ? x : x + width / 2;
    const spare = height - 14 * lines.length - (note ? 12 : 0);
    const top = y + (cell.scope === "col" ? spare - 3 : spare / 2) + 12;
    pen.fillStyle = look.color;
    for (const [i, line] of lines.entries()) pen.fillText(line, left, top + 14 * i);
    Object.assign(pen, { font: `10px ${family}`, fillStyle: colour("text") }).fillText(
      note,
      left,
      top + 14 * lines.length - 1,
    );
  }

  return {
    title: "How fast does it run?",
    conditions: `${table.caption?.textContent} ${key}`,
    width: NAME + (rows[0].cells.length - 1) * (WIDE + GAP),
    height: HEAD + (rows.length - 1) * (TALL + GAP),
    paint(pen) {
      for (const [r, row] of rows.entries()) {
        const [y, height] = r === 0 ? [0, HEAD] : [HEAD + (r - 1) * (TALL + GAP), TALL];
        for (const [c, cell] of [...row.cells].entries())
          paintCell(pen, cell, c === 0 ? 0 : NAME + (c - 1) * (WIDE + GAP), y, c === 0 ? NAME : WIDE, height);
      }
    },
  };
}
