/** The market's scores and prices, each with its date, and the reader's own in their place. No DOM. */
import { numberOf } from "./question.js";
import { dollars } from "./words.js";

/** The PC that the market prices has slots and power for this many cards. */
const CARDS_A_HOST = 2;

/** The address holds the reader's figures as "rtx-3090:700,rent_h200:3". @param {string} text */
export const checkEdits = (text) =>
  /^[\w.-]+:\d{1,8}(\.\d+)?(,[\w.-]+:\d{1,8}(\.\d+)?)*$/.test(text)
    ? ""
    : "Write a list such as rtx-3090:700,gb10:3000.";

/** @param {string} text */
export const readEdits = (text = "") =>
  new Map(
    text
      .split(",")
      .filter(Boolean)
      .map((pair) => [pair.split(":")[0], Number(pair.split(":")[1])]),
  );

/** "asking, 2026-11-21", or "your figure". @param {Quote} quote */
export const originOf = ({ source, date }) => [source, date].filter(Boolean).join(", ");

/** "$3,286: $1,669 for the card (used, ResalePrices, 2026-11-21) + …" @param {Bill} bill */
export function billText({ total, items }) {
  const parts = items.map(
    ({ count, quote }) =>
      `${count > 1 ? `${count} × ` : ""}${dollars(quote.value)} for ${quote.label} (${originOf(quote)})`,
  );
  return items.length > 1 || items[0].count > 1 ? `${dollars(total)}: ${parts.join(" + ")}` : parts[0];
}

/** @param {Bill["items"]} items @returns {Bill} */
export const billOf = (items) => ({
  items,
  total: items.reduce((sum, item) => sum + item.count * item.quote.value, 0),
});

/** @param {CatalogDevice} d */
const sizesOf = (d) => [d.memory_gb, ...(d.other_memory_gb ?? [])];

/** A price that names no size is of a card's usual one, or of a whole machine's largest. @param {CatalogDevice} d */
const plainSize = (d) => (d.kind === "gpu" ? d.memory_gb : Math.max(...sizesOf(d)));

/** @param {CatalogDevice} d @param {number} memory */
const keyOf = (d, memory) => (memory === plainSize(d) ? d.id : `${d.id}_${memory}`);

export class Quotes {
  /** @param {Desk} desk @param {Stated} stated */
  constructor({ known, market }, stated) {
    this.known = known;
    this.market = market;
    this.edits = readEdits(stated.prices);
    this.condition = stated.condition;
    this.ownHost = numberOf(stated, "host");
    this.host = market.prices.find(({ covers }) => covers === "host");
    this.kits = market.prices.filter(({ covers }) => covers === "memory").sort((a, b) => a.memory_gb - b.memory_gb);
  }

  /**
   * @param {string} key Its name among the reader's figures.
   * @param {string} label
   * @param {{value?: number, source?: string, date?: string}} found
   * @param {number} [given] The same figure, where a parameter of its own states it.
   * @returns {Quote}
   */
  quote(key, label, { value = Number.NaN, source = "none known", date = "" }, given = Number.NaN) {
    const own = this.edits.get(key) ?? given;
    return Number.isNaN(own)
      ? { key, label, value, source, date }
      : { key, label, value: own, source: "your figure", date: "" };
  }

  /** @param {CatalogModel} model @param {string} index */
  score(model, index) {
    const found = this.market.scores.find((s) => s.model === model.id && s.index === index);
    return this.quote(`score_${model.id}`, model.name, {
      value: found?.score,
      source: found && `${found.index} by ${found.publisher}`,
      date: found?.as_of,
    });
  }

  /** @param {string} key @param {string} label @param {MarketPrice | undefined} row */
  #price(key, label, row) {
    const source = row && [row.condition, row.seen_at].filter(Boolean).join(", ");
    return this.quote(key, label, { value: row?.price_usd, source, date: row?.as_of });
  }

  /** The cheaper of new and used. @param {CatalogDevice} d @param {number} memory */
  device(d, memory) {
    const [row] = this.market.prices
      .filter((p) => p.device === d.id && /card|machine/.test(p.covers) && (p.memory_gb || d.memory_gb) === memory)
      .filter((p) => !this.condition || p.condition === this.condition)
      .sort((a, b) => a.price_usd - b.price_usd);
    const isCard = row ? row.covers === "card" : d.kind === "gpu" && d.form !== "laptop";
    return { isCard, quote: this.#price(keyOf(d, memory), isCard ? "the card" : "the machine", row) };
  }

  /**
   * All that a machine costs, with a PC around bare cards. Its total is NaN if the device has no price.
   * @param {Offer} offer
   * @param {number} [ram] The GB to buy for an offload.
   */
  bill({ device, memory_gb, count }, ram = 0) {
    const { isCard, quote } = this.device(device, memory_gb);
    const items = [{ count, quote }];
    const isMarkets = isCard && Number.isNaN(this.ownHost) && this.host !== undefined;
    // One command needs one machine. The market prices none with more slots, so several PCs' price stands for it.
    const pcs = Math.ceil(count / CARDS_A_HOST);
    const label = pcs > 1 ? `one machine with ${count} slots, priced as ${pcs} PCs` : "a PC";
    if (isMarkets) items.push({ count: pcs, quote: this.#price("host", label, this.host) });
    else if (isCard && this.ownHost > 0) items.push({ count: 1, quote: this.quote("host", "a PC", {}, this.ownHost) });
    // The market's PC comes with some RAM, so a larger kit costs only the difference.
    const included = this.kits.find((kit) => isMarkets && kit.memory_gb === this.host?.memory_gb);
    const kit = this.kits.find((each) => each.memory_gb === ram && each !== included);
    if (kit) {
      const more = { ...kit, price_usd: kit.price_usd - (included?.price_usd ?? 0) };
      items.push({
        count: 1,
        quote: this.#price(`ram_${ram}`, `${included ? "raising it to " : ""}${ram} GB of RAM`, more),
      });
    }
    return billOf(items);
  }

  /** The same for an answered case, with the RAM that its offload takes. @param {Prediction} prediction */
  billFor({ case: c, offload }) {
    return this.bill(c, (offload && this.kits.find((kit) => kit.memory_gb >= c.ram_gb)?.memory_gb) || 0);
  }

  /** An hour of the machine. @param {Pick<Offer, "device" | "count">} offer */
  rent({ device, count }) {
    const row = this.market.rents.find((r) => r.device === device.id);
    const found = {
      value: row?.usd_per_hour,
      source: row?.one_host ? `one host at ${row.provider}` : row?.provider,
      date: row?.as_of,
    };
    return billOf([{ count, quote: this.quote(`rent_${device.id}`, "an hour", found) }]);
  }

  /** A million tokens of each kind. Cached input with no price of its own costs as other input does. @param {CatalogModel} model @param {Stated} stated */
  api(model, stated) {
    const row = this.market.apis.find((a) => a.model === model.id);
    const source = row && (row.providers > 1 ? `median of ${row.providers} providers` : "one provider");
    /** @type {(kind: string, label: string, value?: number) => Quote} */
    const price = (kind, label, value) =>
      this.quote(`${kind}_${model.id}`, label, { value, source, date: row?.as_of }, numberOf(stated, `api_${kind}`));
    const input = price("input", "a million in", row?.input);
    const cached = price("cached", "a million cached", row?.cached_input || input.value);
    return { input, cached, output: price("output", "a million out", row?.output) };
  }

  /** Each device at each size that the market or the reader has priced. */
  onSale() {
    const listed = new Set([
      ...this.market.prices.map((p) => p.device),
      ...[...this.edits.keys()].map((key) => key.split("_")[0]),
    ]);
    return this.known.tables.devices
      .filter((d) => listed.has(d.id))
      .flatMap((device) => sizesOf(device).map((memory_gb) => ({ device, memory_gb })))
      .filter(({ device, memory_gb }) => this.device(device, memory_gb).quote.value > 0);
  }

  /** The devices that have no price at any size. */
  unpriced() {
    const priced = new Set(this.onSale().map(({ device }) => device));
    return this.known.tables.devices
      .filter((d) => !priced.has(d))
      .map((device) => ({ device, memory_gb: plainSize(device) }));
  }

  /** The devices that a provider lists, or the reader has a rent for, and that are recent enough for today's servers. */
  forRent() {
    const listed = new Set(this.market.rents.filter((r) => !r.one_host).map((r) => r.device));
    return this.known.tables.devices
      .filter(({ id, matrix_units }) => matrix_units && (listed.has(id) || this.edits.has(`rent_${id}`)))
      .map((device) => ({ device, memory_gb: device.memory_gb }));
  }

  get assumption() {
    let host = "you have a PC for any cards";
    if (this.ownHost > 0) host = `${dollars(this.ownHost)} for a PC around any cards`;
    else if (this.ownHost !== 0 && this.host)
      host = `a tower PC's price for every two bare cards, ${dollars(this.host.price_usd)} (${this.host.as_of}; make it 0 if you have one)`;
    return `US street prices before tax; ${host}`;
  }
}

/** The numbers of a device that one machine holds. @param {CatalogDevice} d */
export function countsOf(d) {
  if (d.kind !== "gpu" || d.form === "laptop") return [1];
  return d.form === "server" ? [1, 2, 4, 8] : [1, 2, 4];
}

/** The part of a question that names an offer. @param {Offer} offer */
export const machineOf = ({ device, count, memory_gb }) => ({ device: device.id, count, memory_gb });
