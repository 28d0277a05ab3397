/** The grid's rows and columns for what the reader asked, with the data that they need. No DOM. */
import { withRuns } from "../lib/estimator.js";
import { script } from "../lib/load.js";
import { cellOf } from "./cell.js";

/**
 * @typedef {object} Layout
 * @property {{metric: GridMetric, work: GridWork, bits: number}} view
 * @property {GridChoice["groups"]} groups The reader's machine, if any, is the first.
 * @property {boolean} hasYours
 * @property {{model: CatalogModel, picked: boolean, file: string, cells: import("./cell.js").Cell[]}[]} rows
 */

/**
 * The groups of columns, with the reader's machine first and not again among the rest.
 * @param {GridMachine | undefined} yours
 */
function ledBy(yours) {
  if (!yours) return SiteGrid.groups;
  const differs = (/** @type {GridMachine} */ m) =>
    m.device !== yours.device || m.count !== yours.count || m.memory_gb !== yours.memory_gb;
  const rest = SiteGrid.groups.map(({ name, machines }) => ({ name, machines: machines.filter(differs) }));
  return [{ name: "Yours", machines: [yours] }, ...rest.filter(({ machines }) => machines.length > 0)];
}

/**
 * @param {{machine?: GridMachine, model?: CatalogModel, file: string}} asked
 * @param {Layout["view"]} view
 * @returns {Promise<Layout>}
 */
export async function layOut({ machine, model, file }, view) {
  // The build has answered all but the reader's own row and column.
  const built = `data/grid/${view.work.id}-${view.bits}.js`;
  const own = { models: model ? [model.id] : [], devices: machine ? [machine.device] : [] };
  const [predictor] = await Promise.all([withRuns(own), script(built)]);
  const columns = SiteGrid.groups.flatMap(({ machines }) => machines);
  const groups = ledBy(machine);
  const rows = [...new Set([...own.models, ...SiteGrid.models])]
    .flatMap((id) => predictor.models.get(id) ?? [])
    .map((shown) => {
      const picked = shown === model;
      const named = picked ? file : "";
      const faces = picked ? [] : GridViews[built][SiteGrid.models.indexOf(shown.id)];
      const cells = groups.flatMap(({ machines }) =>
        machines.map((m) => ({ ...cellOf(shown, m, view, named), built: faces[columns.indexOf(m)] })),
      );
      return { model: shown, picked, file: named, cells };
    });
  return { view, groups, hasYours: Boolean(machine), rows };
}
