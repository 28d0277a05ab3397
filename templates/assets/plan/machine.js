/** The planner's answer to "What runs on my machine?" */
import { make } from "../lib/dom.js";
import { withRuns } from "../lib/estimator.js";
import { commandFor, figure } from "../lib/figure.js";
import { estimate, HEADS, hardwareText, headroom, legend, setupLink, setupText, workText } from "../tools/cases.js";
import { readMachine } from "../tools/fields.js";
import { assumed, button, inSlices, link, links, listText, note, strong, table, Unanswerable } from "../tools/page.js";
import { countText, isTooLong, ORDERS, readWork, recent, runs } from "./question.js";

const LISTED = 8;
const CURRENT_MONTHS = 18;
const MOST_CURRENT = 60;

/** The most downloaded of the recent models. @param {CatalogModel[]} models */
const current = (models) =>
  recent(models, CURRENT_MONTHS)
    .sort((a, b) => (b.downloads ?? 0) - (a.downloads ?? 0))
    .slice(0, MOST_CURRENT);

/**
 * @param {Knowledge} known
 * @param {FormState} state
 * @returns {Promise<Answer>}
 */
export async function answer(known, state) {
  const { device, question: machine } = readMachine(known, state);
  const work = readWork(state);
  const [all, least] = [state.checked("all"), state.number("min_speed") || 0];
  const order = ORDERS[state.text("order") || "size"];
  const job = { ...machine, ...work, quantization: state.text("quantization"), runtime: state.text("runtime") };
  // Left open, the estimate would answer each model for whichever size of this device holds it.
  job.memory_gb ||= device.memory_gb;
  if (!job.memory_gb)
    throw new Unanswerable(
      strong(`How much memory has your ${device.short_name}?`),
      "Add it to the machine, as in “64 GB”.",
    );
  await withRuns({ devices: [device.id] });

  const models = all ? known.tables.models : current(known.tables.models);
  const tried = await inSlices(models, (model) => estimate(known, { ...job, model: model.id }));
  const allowed = tried.filter((p) => !isTooLong(p.case.model, work));
  const running = allowed.filter(runs);
  const fast = running
    .filter((p) => Number(p.decode_tps?.value) >= least)
    .sort((a, b) => order.score(a) - order.score(b) || ORDERS.decode.score(a) - ORDERS.decode.score(b));
  const [whole, spilt] = [fast.filter((p) => !p.offload), fast.filter((p) => p.offload)];
  const declined = allowed.filter((p) => p.basis);
  const leftOut = [
    [allowed.length - running.length - declined.length, "too big"],
    [running.length - fast.length, `under ${least} tok/s`],
    [tried.length - allowed.length, "with too short a context"],
    [declined.length, "that this runtime can't run"],
  ].flatMap(([count, why]) => (count ? `${count} ${why}` : []));

  // A model whose range dips under the least speed is a gamble, and is not the advice.
  const sure = fast.filter(({ decode_tps: d }) => d?.basis === "measured" || Number(d?.low) >= least);
  const [best] = sure.length > 0 ? sure : fast;
  const ram = job.ram_gb ? ` with ${job.ram_gb} GB of RAM` : "";
  const yours = (tried[0] ? hardwareText(tried[0]) : device.short_name) + ram;
  const bar = least ? ` that ${sure.length > 0 ? "safely " : ""}reaches ${least} tok/s` : "";
  const scope = all ? "model" : "current model";
  /** @param {string} opening @param {Prediction | undefined} p */
  const runnerUp = (opening, p) =>
    p && p !== best ? [` ${opening} ${p.case.model.name}, at `, figure(p.decode_tps), "."] : [];
  const verdict = best
    ? [
        strong(`On ${yours}, run ${best.case.model.name}: the ${order.best} ${scope}${bar}.`),
        "It gives ",
        figure(best.decode_tps),
        ` as ${setupText(best)}.`,
        ...runnerUp(`Wholly on the ${job.count > 1 ? "cards" : "card"}, run`, best.offload ? whole[0] : undefined),
        ...runnerUp("A gamble on speed is", fast[0]),
      ]
    : [
        strong(`${yours} runs no ${scope}${bar}.`),
        declined[0]?.basis ?? "Try a lower speed, shorter work or fewer users.",
      ];

  /** @param {string} title @param {Prediction[]} list @returns {Cell[][]} */
  function band(title, list) {
    const shown = all ? list : list.filter((p, place) => place < LISTED || p === best);
    const rows = shown.map((p) => [
      [link(`models/${p.case.model.id}.html`, p.case.model.name), setupLink(p)],
      figure(p.decode_tps),
      figure(order === ORDERS.total ? p.total_ms : p.ttft_ms),
      headroom(p),
    ]);
    return rows.length > 0 ? [[`${title}: ${countText(shown, list)}`], ...rows] : [];
  }
  const heads = ["Model", HEADS.decode(), order === ORDERS.total ? HEADS.total() : HEADS.wait(), HEADS.headroom()];
  const bands = [band("Wholly in its memory", whole), band("With part in system RAM", spilt)];
  const command = best && commandFor(best);
  const noRAM = device.kind === "gpu" && !job.ram_gb && !job.ram_bandwidth_gb_s;
  return {
    tone: best ? "" : "warn",
    verdict: [
      ...verdict,
      assumed([
        workText(work),
        ...(tried[0]?.case.notes ?? []).map((text) => text.replace(/\.$/, "")),
        best?.offload && !job.ram_bandwidth_gb_s ? `RAM of ${best.case.ram_bandwidth_gb_s} GB/s` : "",
        noRAM ? "no system RAM (add yours, as in “64 GB RAM”, for larger models)" : "",
        order === ORDERS.size ? "that larger is better, since this site measures no quality" : "",
      ]),
    ],
    body: [
      ...(command ? [make("pre", { class: "command" }, make("code", {}, command))] : []),
      ...(best ? [table("Models", heads, (best.offload ? bands.reverse() : bands).flat())] : []),
      note(...legend(fast), leftOut.length > 0 ? ` Of ${tried.length} ${scope}s, left out: ${listText(leftOut)}.` : ""),
      links(button(all ? "Show only current models" : "Show every model", () => state.set({ all: !all }))),
    ],
  };
}
