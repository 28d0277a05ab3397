/** What more money, or a second card, buys. */
import { make } from "../lib/dom.js";
import { figure } from "../lib/figure.js";
import { HEADS, hardwareHead, hardwareText, headroom } from "../tools/cases.js";
import { lazyChart } from "../tools/lazy-chart.js";
import { heading, note, table } from "../tools/page.js";

/** @typedef {import("./offers.js").Offer} Offer */

/**
 * The best single card beside the best set of cheaper ones.
 * @param {Offer[]} ranked
 * @param {import("./prices.js").Prices} prices
 */
export function oneOrSeveral(ranked, prices) {
  const cards = ranked.map(({ prediction }) => prediction).filter((p) => p.case.device.kind === "gpu");
  const one = cards.find((p) => p.case.count === 1);
  const isCheaper = (/** @type {Prediction} */ p) => !one || prices.each(p.case.device) < prices.each(one.case.device);
  const several = cards.find((p) => p.case.count > 1 && isCheaper(p));
  if (!one || !several) return [];
  /** @type {(head: Cell, cell: (p: Prediction) => Cell) => Cell[]} */
  const row = (head, cell) => [head, cell(one), cell(several)];
  return [
    heading("One dear card, or cheaper ones together?"),
    table("One card or several", row("Cards", hardwareHead), [
      row("Price", (p) => prices.text(p.case)),
      row(HEADS.decode(), (p) => figure(p.decode_tps)),
      row(HEADS.wait(), (p) => figure(p.ttft_ms)),
      row(HEADS.headroom(), headroom),
    ]),
    note("More cards add memory, for larger models and more users. For one user they add little speed."),
  ];
}

/** Names the points that nothing as cheap beats. @param {Offer[]} offers */
export function speedAgainstPrice(offers) {
  const speed = (/** @type {Offer} */ { prediction }) => Number(prediction.decode_tps?.value);
  const isBest = (/** @type {Offer} */ a) => offers.every((b) => b.price > a.price || speed(b) <= speed(a));
  /** @param {Offer} offer */
  const groupOf = ({ prediction: p }) =>
    `${p.case.device.kind === "gpu" ? "Cards" : "Whole machines"}, ${p.decode_tps?.basis === "measured" ? "measured" : "estimated"}`;
  const series = [...new Set(offers.map(groupOf))].sort().map((name) => ({
    type: "scatter",
    labelLayout: { hideOverlap: true },
    name,
    data: offers
      .filter((offer) => groupOf(offer) === name)
      .map((offer) => ({
        name: hardwareText(offer.prediction),
        value: [offer.price, speed(offer)],
        label: { show: isBest(offer), formatter: "{b}", position: "left", color: "inherit" },
      })),
  }));
  const option = { xAxis: [{ type: "value", name: "price, $" }], yAxis: [{ type: "value" }], series };
  return make("div", { class: "plot-body" }, lazyChart("Speed per user, tok/s, against price", option, "decode"));
}
