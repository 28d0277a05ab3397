/** What the commands and the build may ask of the advice. internal/advice runs this, and answers its estimates in Go. */
import * as Names from "../names/resolver.js";
import { once } from "../names/words.js";
import { check } from "./check.js";
import { about, bestModels, faceOf, smallestMachine } from "./grid.js";
import { planForCommand } from "./plan.js";
import { checkForCommand } from "./verdict.js";

/** @typedef {{tables(): string, files(model: string, runtime: string): string, ask(method: string, question: string): string}} Host Its texts are JSON. */

/** @type {<T extends {id: string}>(entries: T[]) => Map<string, T>} */
const byID = (entries) => new Map(entries.map((entry) => [entry.id, entry]));

/**
 * The estimator that advice expects, over Go's.
 * @param {Host} host
 */
function estimatesOf(host) {
  const tables = /** @type {PredictTables} */ (JSON.parse(host.tables()));
  const [models, devices, files] = [byID(tables.models), byID(tables.devices), byID(tables.quantizations)];
  const withFacts = (/** @type {Record<string, string>} */ c, /** @type {Partial<OpenCase>} */ outside) => ({
    ...c,
    model: models.get(c.model),
    device: devices.get(c.device) ?? outside.device,
    quantization: files.get(c.quantization) ?? outside.quantization ?? undefined,
  });
  const ask = (/** @type {string} */ method) => (/** @type {PredictQuestion} */ question) => {
    const { prediction, open, outside, problems } = JSON.parse(host.ask(method, JSON.stringify(question)));
    if (prediction) Object.assign(prediction, { case: withFacts(open, outside), asked: question });
    return { prediction, open: open && withFacts(open, outside), problems: problems ?? [] };
  };
  const names = once(() => Names.from(tables));
  return {
    ...{ tables, models, devices, read: ask("read"), predict: ask("predict"), figures: ask("figures") },
    files: (/** @type {CatalogModel} */ model, /** @type {string} */ runtime) =>
      /** @type {CatalogQuantization[]} */ (JSON.parse(host.files(model.id, runtime)) ?? []),
    get names() {
      return names();
    },
  };
}

/**
 * Returns a function from a call's name and its arguments to a promise of its result.
 * @param {Host} host
 */
export function connect(host) {
  const known = once(() => estimatesOf(host));
  const calls = {
    ...{ about, faceOf, bestModels, smallestMachine },
    check: (/** @type {Stated} */ stated) => check(known(), stated),
    checkSentence: (/** @type {string} */ text, /** @type {string} */ command) =>
      checkForCommand(known(), text, command),
    /** @type {(market: Market, question: string, stated: Stated, numbers: Parameters<typeof planForCommand>[3]) => unknown} */
    plan: (market, question, stated, numbers) =>
      planForCommand(
        { known: known(), market, each: async (items, work) => items.map(work), withRuns: async () => {} },
        question,
        stated,
        numbers,
      ),
  };
  return async (/** @type {keyof typeof calls} */ name, /** @type {string} */ args) =>
    JSON.stringify(await Reflect.apply(calls[name], undefined, JSON.parse(args)));
}
