/** The planner's answer to "What runs on my machine?" Left at its defaults, it is that of the device's page. */
import { GOOD_SPEEDS } from "../advice/grid.js";
import { make } from "../lib/dom.js";
import { withRuns } from "../lib/estimator.js";
import { figure } from "../lib/figure.js";
import { estimate, HEADS, hardwareText, headroom, legend, setupLink, setupText, workText } from "../tools/cases.js";
import { readMachine } from "../tools/fields.js";
import { assumed, button, inSlices, link, links, listText, note, strong, table } from "../tools/page.js";
import { index } from "../tools/records.js";
import { isTooLong, ORDERS, readWork, runs } from "./question.js";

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
  const takesRAM = device.kind === "gpu" && device.form !== "server" && !machine.ram_gb;
  if (takesRAM) job.ram_gb = index.ramGB;
  job.memory_gb ||= device.memory_gb || index.ramGB;
  await withRuns({ devices: [device.id] });

  const models = all || index.current.length === 0 ? known.tables.models.map(({ id }) => id) : index.current;
  const tried = await inSlices(models, (model) => estimate(known, { ...job, model, bits: 4 }));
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

  const reaching = (/** @type {number} */ speed) => fast.filter((p) => Number(p.decode_tps?.value) >= speed);
  const good = least || (GOOD_SPEEDS.find((speed) => reaching(speed).length > 0) ?? 0);
  const [best] = reaching(good);
  const ram = job.ram_gb ? ` with ${job.ram_gb} GB of RAM` : "";
  const yours = (tried[0] ? hardwareText(tried[0]) : device.short_name) + ram;
  const bar = good ? ` that reaches ${good} tok/s` : "";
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
        ...runnerUp(
          `Wholly on the ${job.count > 1 ? "cards" : "card"}, run`,
          best.offload ? reaching(good).find((p) => !p.offload) : undefined,
        ),
      ]
    : [
        strong(`${yours} runs no ${scope}${bar}.`),
        declined[0]?.basis ?? "Try a lower speed, shorter work or fewer users.",
      ];

  /** @param {string} title @param {Prediction[]} list @returns {Cell[][]} */
  function band(title, list) {
    const rows = list.map((p) => [
      [link(`models/${p.case.model.id}.html`, p.case.model.name), setupLink(p)],
      figure(p.decode_tps),
      figure(order === ORDERS.total ? p.total_ms : p.ttft_ms),
      headroom(p),
    ]);
    return rows.length > 0 ? [[`${title}: ${list.length}`], ...rows] : [];
  }
  const heads = ["Model", HEADS.decode(), order === ORDERS.total ? HEADS.total() : HEADS.wait(), HEADS.headroom()];
  const bands = [band("Wholly in its memory", whole), band("With part in system RAM", spilt)];
  const command = best?.command;
  return {
    tone: best ? "" : "warn",
    verdict: [
      ...verdict,
      assumed([
        workText(work),
        ...(tried[0]?.case.notes ?? []).map((text) => text.replace(/\.$/, "")),
        best?.offload && !job.ram_bandwidth_gb_s ? `RAM of ${best.case.ram_bandwidth_gb_s} GB/s` : "",
        takesRAM ? "that much RAM (add yours to the machine, as in “32 GB RAM”)" : "",
        order === ORDERS.size ? "that larger is better, since this site measures no quality" : "",
      ]),
    ],
    body: [
      ...(command ? [make("pre", { class: "command" }, make("code", {}, command))] : []),
      ...(best ? [table("Models", heads, bands.flat())] : []),
      note(...legend(fast), leftOut.length > 0 ? ` Of ${tried.length} ${scope}s, left out: ${listText(leftOut)}.` : ""),
      links(button(all ? "Show only current models" : "Show every model", () => state.set({ all: !all }))),
    ],
  };
}
