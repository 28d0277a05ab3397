/** The quantizations that a menu offers. */
import { usual } from "go:estimate";
import { loads } from "../estimate/files.js";

/**
 * Those that are published of a model for a runtime, or for the usual runtimes. Where none is known, the usual ones stand in.
 * @param {Knowledge} known
 * @param {CatalogModel | undefined} model
 * @param {string} runtime
 */
export function offeredFiles(known, model, runtime) {
  const runtimes = runtime ? [runtime] : [usual.local, usual.mac, usual.serving];
  const published = runtimes.flatMap((name) => (model ? known.files(model, name) : []));
  const common = Object.values(usual.files)
    .flatMap((byWidth) => Object.values(byWidth).flat())
    .flatMap((id) => known.names.quantization(id) ?? [])
    .filter((q) => loads(known, runtime, q));
  return [...new Set((published.length > 0 ? published : common).map(({ id }) => id))];
}
