/** Draws the charts that the build put in a page. */
import { BAR_HEIGHT, draw } from "../lib/chart.js";

for (const source of document.querySelectorAll(".chart > script")) {
  const element = /** @type {HTMLElement} */ (source.parentElement);
  const rows = Number(element.dataset.rows);
  if (rows > 0) {
    element.style.height = `${rows * BAR_HEIGHT + 8}px`;
    const plot = /** @type {HTMLElement | null} */ (element.closest(".plot-body"));
    plot?.style.setProperty("--plot-height", `${Math.max(rows * BAR_HEIGHT + 28, 350)}px`);
  }
  draw(element, JSON.parse(source.textContent ?? ""), element.dataset.tone ?? "neutral");
}
