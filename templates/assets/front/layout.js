/** The grid's rows and columns for what the reader asked, with the data that they need. No DOM. */
import { withRuns } from "../lib/estimator.js";
import { script } from "../lib/load.js";
import { cellOf } from "./cell.js";
import { ledBy } from "./machines.js";

/**
 * @typedef {object} Layout
 * @property {{metric: GridMetric, work: GridWork, bits: number}} view
 * @property {GridChoice["groups"]} groups The reader's machine, if any, is the first.
 * @property {boolean} hasYours
 * @property {{model: CatalogModel, picked: boolean, file: string, cells: import("./cell.js").Cell[]}[]} rows
 */

/**
 * @param {import("./boxes.js").Asked} asked
 * @param {Layout["view"]} view
 * @param {GridChoice} choice
 * @returns {Promise<Layout>}
 */
export async function layOut({ machine, model, file }, view, choice) {
  // The build has answered all but the reader's own row and column.
  const built = `data/grid/${view.work.id}-${view.bits}.js`;
  const own = { models: model ? [model.id] : [], devices: machine ? [machine.device] : [] };
  const [predictor] = await Promise.all([withRuns(own), script(built)]);
  const columns = choice.groups.flatMap(({ machines }) => machines);
  const groups = ledBy(machine, choice);
  const rows = [...new Set([...own.models, ...choice.models])]
    .flatMap((id) => predictor.models.get(id) ?? [])
    .map((shown) => {
      const picked = shown === model;
      const named = picked ? file : "";
      const faces = picked ? [] : GridViews[built][choice.models.indexOf(shown.id)];
      const cells = groups.flatMap(({ machines }) =>
        machines.map((m) => ({ ...cellOf(shown, m, view, named), built: faces[columns.indexOf(m)] })),
      );
      return { model: shown, picked, file: named, cells };
    });
  return { view, groups, hasYours: Boolean(machine), rows };
}
