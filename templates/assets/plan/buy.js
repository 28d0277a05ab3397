/** The planner's answer to "What should I buy?" */
import { figure } from "../lib/figure.js";
import { estimate, HEADS, hardwareHead, hardwareText, legend, setupText } from "../tools/cases.js";
import { caseText } from "../tools/fields.js";
import { address, assumed, button, link, links, note, strong, table } from "../tools/page.js";
import { byPrice, hasRuns, justOver, rank, worthwhile } from "./offers.js";
import { dollars, Prices } from "./prices.js";
import { countText, ORDERS, readJob } from "./question.js";
import { oneOrSeveral, speedAgainstPrice } from "./tradeoffs.js";

const LISTED = 10;
const SIDE_BY_SIDE = 4;

/** @typedef {import("./offers.js").Offer} Offer */

/**
 * @param {Knowledge} known
 * @param {Awaited<ReturnType<typeof readJob>>["job"]} job
 * @param {Offer[]} offers
 */
function compareLink(known, job, offers) {
  const { model, quantization, runtime, prompt_tokens: prompt, output_tokens: output, concurrency: users } = job;
  const sides = offers
    .slice(0, SIDE_BY_SIDE)
    .map(({ prediction }, i) => [`device${i ? i + 1 : ""}`, caseText(known, prediction.case)]);
  const query = { model, quantization, runtime, prompt, output, users, depth: job.context_depth || "" };
  return link(address("compare", { ...query, ...Object.fromEntries(sides) }), "Set the first ones side by side");
}

/**
 * @param {Knowledge} known
 * @param {FormState} state
 * @returns {Promise<Answer>}
 */
export async function answer(known, state) {
  const { model, job, assumptions } = await readJob(known, state);
  const prices = new Prices(state);
  const [kind, all, cards] = [state.text("kind"), state.checked("all"), state.number("cards")];
  const [budget, least] = [state.number("budget") || Infinity, state.number("min_speed") || 0];
  const order = ORDERS[state.text("order").replace("size", "") || "decode"];
  const ofKind = known.tables.devices.filter((d) => !kind || d.kind === kind);
  const onSale = prices.onSale(ofKind);

  const need = { job: { ...job, ram_gb: state.number("ram") || 0 }, prices, score: order.score, least, cards };

  const affordable = await rank(known, need, onSale, budget);
  const within = worthwhile(affordable);
  const [best] = within;
  // An edited price must stay in reach, wherever it now ranks.
  const repriced = onSale.filter((d) => prices.own.has(d.id));
  const nearest = all || best ? [] : await justOver(known, need, onSale, budget);
  const dearer = await rank(known, need, all ? onSale : repriced);
  const unlisted = dearer.filter((offer) => !nearest.some(({ prediction }) => prediction === offer.prediction));
  const over = byPrice(worthwhile([...nearest, ...unlisted]).filter(({ price }) => price > budget));
  const rest = all || within.length + over.length === 0 ? ofKind.filter((d) => !onSale.includes(d)) : [];
  const others = worthwhile(await rank(known, need, rest));

  const wanted = `${model.name}${least ? ` at ${least} tok/s or more` : ""}`;
  const limit = budget < Infinity ? `For ${dollars(budget)}` : "At any price";
  /** @param {Offer} offer */
  const described = ({ prediction: p }) => [
    `${hardwareText(p)}, at `,
    figure(p.decode_tps),
    `, for ${prices.text(p.case)}.`,
  ];
  /** @returns {Content[]} */
  function verdict() {
    if (best) {
      const [cheapest] = byPrice(within);
      const tried = within.find((offer) => hasRuns(known, offer)) ?? best;
      return [
        strong(`${limit}, the ${order.best} for ${wanted} is ${hardwareText(best.prediction)}.`),
        "It gives ",
        figure(best.prediction.decode_tps),
        ` as ${setupText(best.prediction)}, for ${prices.text(best.prediction.case)}.`,
        ...(tried === best ? [] : [" No run uses that device; the best that has runs is ", ...described(tried)]),
        ...([best, tried].includes(cheapest) ? [] : [" The cheapest that runs it is ", ...described(cheapest)]),
      ];
    }
    if (over[0])
      return [strong(`${limit}, nothing runs ${wanted}.`), "The cheapest that does is ", ...described(over[0])];
    if (others[0]) return [strong(`Nothing with a price runs ${wanted}.`), "These do; give one a price to rank it."];
    const reasons = ofKind.map(({ id }) => estimate(known, { ...job, device: id }).basis);
    const advice = "Try a narrower quantization, a lower speed, fewer users or more cards.";
    return [strong(`No machine runs ${wanted}.`), (reasons.every(Boolean) && reasons[0]) || advice];
  }

  /** @param {string} title @param {Offer[]} offers @returns {Cell[][]} */
  function band(title, offers) {
    const shown = offers.filter(
      ({ prediction: p }, place) => all || place < LISTED || prices.own.has(p.case.device.id),
    );
    const timed = order === ORDERS.total ? "total_ms" : "ttft_ms";
    const rows = shown.map(({ prediction: p }) => [
      hardwareHead(p),
      figure(p.decode_tps),
      figure(p[timed]),
      prices.cell(p.case),
    ]);
    return rows.length > 0 ? [[`${title}: ${countText(shown, offers)}`], ...rows] : [];
  }
  const rows = [
    ...band(budget < Infinity ? "Within the budget" : "With a price", within),
    ...band("Over the budget, cheapest first", over),
    ...band("Older, or with no price", others),
  ];
  const heads = ["Machine", HEADS.decode(), order === ORDERS.total ? HEADS.total() : HEADS.wait(), "Price"];
  return {
    tone: best ? "" : "warn",
    verdict: [...verdict(), assumed([...assumptions, prices.assumption])],
    body: [
      ...(rows.length > 0
        ? [
            table("Machines", heads, rows),
            note(...legend(within.slice(0, all ? undefined : LISTED).map(({ prediction }) => prediction))),
          ]
        : []),
      links(
        button(all ? "Show only the best" : "Show every machine", () => state.set({ all: !all })),
        ...(within.length > 1 ? [compareLink(known, job, within)] : []),
      ),
      ...oneOrSeveral(affordable, prices),
      ...(within.length > 1 ? [speedAgainstPrice(within)] : []),
    ],
  };
}
