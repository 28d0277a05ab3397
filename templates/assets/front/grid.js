/** Fills the grid's table, as templates/pages/front.html writes its default view. */

import { about, faceOf } from "../advice/grid.js";
import { addressOf } from "../estimate/inputs.js";
import { arrange, get, make } from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import { namesOf } from "../lib/whole-machine.js";
import { figuresOf } from "./cell.js";

/** @typedef {import("./layout.js").Layout} Layout */

/** @param {Layout["view"]} view */
const captionOf = ({ metric, work, bits }) => `${metric.about}: ${work.about}, with ${bits}-bit weights.`;

/**
 * @param {string} href
 * @param {string} name
 * @param {string} note
 */
const label = (href, name, note) => [make("a", { href, tabindex: "-1" }, name), " ", make("small", {}, note)];

/** @param {string} name */
const classed = (name) => /** @type {Record<string, string>} */ (name ? { class: name } : {});

/** Each column's class. @param {Layout} layout */
const columnClasses = ({ groups, hasYours }) =>
  groups.flatMap(({ machines }, group) => machines.map(() => (hasYours && group === 0 ? "yours" : "")));

/**
 * @param {Knowledge} predictor
 * @param {Layout} layout
 */
function headRows(predictor, layout) {
  const { groups, hasYours } = layout;
  const marks = columnClasses(layout);
  const groupHeads = groups.map(({ name, machines }) =>
    make("th", { scope: "colgroup", colspan: String(machines.length) }, name),
  );
  const heads = groups
    .flatMap(({ machines }) => machines)
    .map((machine, i) => {
      const { name, size, page } = namesOf(predictor, machine);
      const ram = hasYours && i === 0 && machine.ram_gb ? [make("small", {}, `+ ${machine.ram_gb} RAM`)] : [];
      return make("th", { scope: "col", ...classed(marks[i]) }, ...label(page, name, size), ...ram);
    });
  return [groupHeads, heads].map((cells) => make("tr", {}, make("td", {}), ...cells));
}

/**
 * Keeps the rows and cells that still hold, as making them anew takes most of a keystroke's time.
 * @param {Knowledge} predictor
 * @param {HTMLTableElement} table
 * @param {Layout} layout
 */
function bodyRows(predictor, table, layout) {
  const { metric } = layout.view;
  const marks = columnClasses(layout);
  const shown = table.dataset.metric === metric.id ? [...table.tBodies[0].rows] : [];
  return layout.rows.map(({ model, picked, file, cells }) => {
    const score = SiteGrid.scores[model.id];
    const note = [score && `score ${Numfmt.count(score)}`, about(model), file].filter(Boolean).join(" · ");
    const head = make("th", { scope: "row" }, ...label(`models/${model.id}.html`, model.name, note));
    const row =
      shown.find((old) => old.classList.contains("picked") === picked && old.cells[0].isEqualNode(head)) ??
      make("tr", classed(picked ? "picked" : ""), head);
    const [kept, ...old] = row.cells;
    // A cell's link holds its whole question.
    const byQuestion = new Map(old.map((td) => [`${td.className} ${td.firstElementChild?.getAttribute("href")}`, td]));
    const figures = cells.map((cell, i) => {
      const href = addressOf(cell.question);
      return (
        byQuestion.get(`${marks[i]} ${href}`) ??
        figureCell(faceOf(cell.built ?? figuresOf(predictor, cell), metric), href, marks[i])
      );
    });
    arrange(row, [kept, ...figures]);
    return row;
  });
}

/**
 * @param {ReturnType<typeof faceOf>} face
 * @param {string} href
 * @param {string} mark
 */
function figureCell({ text, note, classes }, href, mark) {
  const link = make("a", { href, class: classes }, text, ...(note ? [" ", make("small", {}, note)] : []));
  return make("td", classed(mark), link);
}

/**
 * @param {Knowledge} predictor
 * @param {Layout} layout
 */
export function showGrid(predictor, layout) {
  const { view } = layout;
  const [table, shades] = [get("grid", HTMLTableElement), get("shades", HTMLElement)];
  const head = table.createTHead();
  table.createCaption().textContent = captionOf(view);
  arrange(
    head,
    headRows(predictor, layout).map((row, i) => (row.isEqualNode(head.rows[i]) ? head.rows[i] : row)),
  );
  arrange(table.tBodies[0], bodyRows(predictor, table, layout));
  shades.replaceChildren(...view.metric.shades.map((name, i) => make("span", { class: `shade${i}` }, name)));
  table.dataset.metric = shades.dataset.metric = view.metric.id;
}
