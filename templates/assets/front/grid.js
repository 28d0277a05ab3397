/** Fills the grid's table, as templates/pages/front.html writes its default view. */
import { get, make, patch } from "../lib/dom.js";
import { about, addressOf, faceOf } from "./cell.js";
import { namesOf } from "./machines.js";

/**
 * @typedef {object} Layout
 * @property {{metric: GridMetric, work: GridWork, bits: number}} view
 * @property {GridChoice["groups"]} groups The reader's machine, if any, is the first.
 * @property {boolean} hasYours
 * @property {{model: CatalogModel, picked: boolean, file: string, cells: import("./cell.js").Cell[],
 *   faces: (GridFace | null)[]}[]} rows
 */

const PHONE_GROUPS = 3;

/** @param {Layout["view"]} view */
export const captionOf = ({ metric, work, bits }) => `${metric.about}: ${work.about}, with ${bits}-bit weights.`;

/**
 * @param {Knowledge} predictor
 * @param {Layout} layout
 */
export function showGrid(predictor, { view, groups, hasYours, rows }) {
  // A phone keeps the reader's column, or else the first of each group.
  const columns = groups.flatMap(({ machines }, group) =>
    machines.map((machine, i) => {
      const kept = hasYours ? (group === 0 ? "kept yours" : "") : i === 0 && group < PHONE_GROUPS ? "kept" : "";
      return { machine, marks: /** @type {Record<string, string>} */ (kept ? { class: kept } : {}) };
    }),
  );
  const label = (/** @type {string} */ href, /** @type {string} */ name, /** @type {string} */ note) => [
    make("a", { href }, name),
    " ",
    make("small", {}, note),
  ];
  const groupHeads = groups.map(({ name, machines }) =>
    make("th", { scope: "colgroup", colspan: String(machines.length) }, name),
  );
  const heads = columns.map(({ machine, marks }, i) => {
    const { name, size } = namesOf(predictor, machine);
    const [link, ...rest] = label(`hardware/${machine.device}.html`, name.split(" (")[0], size);
    const ram = hasYours && i === 0 && machine.ram_gb ? [make("small", {}, `+ ${machine.ram_gb} RAM`)] : [];
    return make("th", { scope: "col", ...marks }, Object.assign(link, { title: name }), ...rest, ...ram);
  });
  const body = rows.map(({ model, picked, file, cells, faces }) =>
    make(
      "tr",
      picked ? { class: "picked" } : {},
      make(
        "th",
        { scope: "row" },
        ...label(`models/${model.id}.html`, model.name, [about(model), file].filter(Boolean).join(", ")),
      ),
      ...cells.map((cell, i) => {
        const { text, note, classes } = faceOf(faces[i], view.metric);
        return make(
          "td",
          columns[i].marks,
          make("a", { href: addressOf(cell), class: classes }, text, ...(note ? [" ", make("small", {}, note)] : [])),
        );
      }),
    ),
  );
  const [table, shades] = [get("grid", HTMLTableElement), get("shades", HTMLElement)];
  patch(table, [
    make("caption", {}, captionOf(view)),
    make("thead", {}, make("tr", {}, make("td", {}), ...groupHeads), make("tr", {}, make("td", {}), ...heads)),
    make("tbody", {}, ...body),
  ]);
  shades.replaceChildren(...view.metric.shades.map((name, i) => make("span", { class: `shade${i}` }, name)));
  table.dataset.metric = shades.dataset.metric = view.metric.id;
}
