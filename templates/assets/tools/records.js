/** Loads runs and configurations from data/tools/ on demand, as scripts, which also works from disk. */
import * as Dom from "../lib/dom.js";
import * as Measured from "./measured.js";

/** @typedef {{ id: string, label: string, configs: number, loaded: number }} Group */
/** @typedef {Omit<Subject, "figures"> & { figures: PackedFigure[], ages: PackedAge[], same?: string }} Packed */

/** @type {{ shards: number, conditions: Condition[], current: string[], ramGB: number, priceNotes: Record<string, string>, models: Group[], devices: Group[] }} */
export const index = Dom.data("tool-index");
/** @type {Map<string, Promise<void>>} */
const loading = new Map();
/** @type {Map<string, (Subject & { same?: string })[]>} */
const files = new Map();

export const { METRICS } = Measured;

export class LoadError extends Error {}

/**
 * Each data file calls this. A configuration's only run is just its id, and the key that it is the same as.
 * @param {string} name
 * @param {Packed[]} records
 */
function receive(name, records) {
  files.set(
    name,
    records.map((record) => ({ ...record, figures: Measured.unpack(record.figures ?? [], record.ages ?? []) })),
  );
}

/**
 * Runs a script of the site once. After a failure, the next call tries again.
 * @param {string} path
 */
export function script(path) {
  const loaded =
    loading.get(path) ??
    new Promise((resolve, reject) => {
      const element = Dom.make("script", { src: `../${path}` });
      element.onload = () => resolve(undefined);
      element.onerror = () => {
        loading.delete(path);
        reject(new LoadError(`${path} did not load`));
      };
      document.head.append(element);
    });
  loading.set(path, loaded);
  return loaded;
}

/** @param {string} name */
async function file(name) {
  await script(`data/tools/${name}.js`);
  return files.get(name) ?? [];
}

/**
 * The run or configuration with that id or key, if the site has it.
 * @param {string} id
 * @returns {Promise<Subject | undefined>}
 */
export async function find(id) {
  if (!/[0-9a-f]{7}$/.test(id)) return undefined;
  const shard = await file(String(Number.parseInt(id.slice(-7), 16) % index.shards));
  const record = shard.find((candidate) => candidate.id === id);
  const same = record?.same && (await find(record.same));
  return same ? { ...same, id } : record;
}

/**
 * The configurations of a model, a device or the pair. A very large group's file holds only some.
 * @param {{ model?: string, device?: string }} wanted
 */
export async function of({ model, device }) {
  const group = async (/** @type {"models" | "devices"} */ kind, /** @type {string | undefined} */ id) => {
    const configs = index[kind].find((entry) => entry.id === id)?.configs ?? 0;
    const subjects = configs > 0 ? await file(`${kind}/${id}`) : [];
    return { subjects, omitted: configs - subjects.length };
  };
  if (!model || !device) return model ? group("models", model) : group("devices", device);
  const first = await group("models", model);
  const second = first.omitted > 0 ? await group("devices", device) : { subjects: [], omitted: 0 };
  const pair = [...first.subjects, ...second.subjects].filter((s) => s.model === model && s.device === device);
  return { subjects: [...new Map(pair.map((s) => [s.id, s])).values()], omitted: 0 };
}

Object.assign(globalThis, { Records: { receive } }); // the data files are classic scripts
