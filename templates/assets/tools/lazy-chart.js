/** A chart that fetches its library only once it scrolls into view, since that outweighs the rest of the page. */
import * as Chart from "../lib/chart.js";
import { make } from "../lib/dom.js";
import { script } from "../lib/load.js";
import { note } from "./page.js";

/** @type {Map<Element, () => void>} */
const waiting = new Map();
/** @type {Set<Element>} */
const drawn = new Set();

const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    script("assets/echarts.min.js").then(waiting.get(target), () =>
      target.replaceWith(note("The chart did not load.")),
    );
    forget(target);
  }
});

/** @param {Element} element */
function forget(element) {
  watcher.unobserve(element);
  waiting.delete(element);
}

/** Frees the charts of earlier answers. */
function sweep() {
  for (const element of [...waiting.keys(), ...drawn].filter((e) => !e.isConnected)) {
    forget(element);
    if (drawn.delete(element)) /** @type {any} */ (globalThis).echarts.dispose(element);
  }
}

/**
 * @param {string} title
 * @param {Chart.Option} option
 * @param {string} tone
 */
export function lazyChart(title, option, tone) {
  const element = make("div", { class: "chart", role: "img", "aria-label": `Chart of ${title}` });
  waiting.set(element, () => {
    if (!element.isConnected) return;
    Chart.draw(element, option, tone);
    drawn.add(element);
  });
  watcher.observe(element);
  setTimeout(sweep);
  return make("figure", {}, make("figcaption", { class: tone }, title), element);
}
