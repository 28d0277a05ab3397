/** Shows predictions in the tables of Plan and Compare. */
import { hardwareText, setupText, usersText } from "../advice/words.js";
import { mixedBuilds } from "../lib/age.js";
import { make } from "../lib/dom.js";
import { predictLink } from "../lib/figure.js";
import { devicePage } from "../lib/machine.js";
import * as Numfmt from "../lib/numfmt.js";
import { link, small, term } from "./page.js";

/** The setup, as a link to the same case in Predict. @param {Prediction} prediction */
export const setupLink = (prediction) => small(make("a", { href: predictLink(prediction) }, setupText(prediction)));

/** A row's head: the hardware over its setup. @param {Prediction} prediction */
export const hardwareHead = (prediction) => [
  link(devicePage(prediction.case.device), hardwareText(prediction)),
  setupLink(prediction),
];

/** What a case leaves free, which is always an estimate. @param {Prediction} prediction */
export function headroom({ fits, offload, queued, memory: { needed_gib: needed, usable_gib: usable, tight } }) {
  if (offload) return make("i", {}, `~${Numfmt.round(offload.ram_gib, 2)} GiB in system RAM`);
  if (fits === null) return "unknown";
  if (queued > 0) return make("i", {}, `none: ${usersText(queued)} wait for room`);
  const text = `~${Numfmt.round(Math.abs(usable - needed), 2)} GiB ${needed > usable ? "short" : "free"}${tight ? ", tight" : ""}`;
  return [make("i", {}, text), small(`${Numfmt.text(needed)} of ${Numfmt.text(usable)} GiB`)];
}

export const HEADS = {
  decode: () => term("Speed per user", "decode"),
  prefill: () => term("Prefill", "prefill"),
  wait: () => term("First token", "ttft"),
  total: () => term("Whole answer", "end-to-end-latency"),
  aggregate: () => term("All users", "aggregate-throughput"),
  headroom: () => term("Memory headroom", "memory-headroom"),
};

/** Why a case has no figures. @param {Prediction} prediction From `ask`, which explains. */
export function whyNot({ limit, basis, remedies, memory, case: c }) {
  if (limit !== "capacity") return basis;
  const short = Numfmt.round(memory.needed_gib - memory.usable_gib, 2);
  return `As ${c.quantization.id} it is about ${short} GiB too big. It would fit with ${remedies.slice(0, 3).join(", or ")}.`;
}

/** How to read a table, with a warning if its measurements lie far apart in time. @param {Prediction[]} ranked */
export function legend(ranked) {
  const months = ranked.flatMap(
    ({ decode_tps: d }) => (d?.basis === "measured" && d.dated?.match(/\d{4}-\d\d/g)) || [],
  );
  const mixed = mixedBuilds(
    months.map((month) => ({ text: month, date: month, oldestBuild: month, newestBuild: month })),
  );
  return [
    "Bold is measured, and leads to its run. ~Italic is estimated, with its ",
    link("accuracy/index.html", "80% range"),
    ". A setup opens in Predict.",
    mixed && ` This table ${mixed}.`,
  ];
}
