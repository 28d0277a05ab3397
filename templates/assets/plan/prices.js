/** The catalog's prices, said to be what they are, and the reader's own in their place. */
import * as Amount from "../lib/amount.js";
import { make } from "../lib/dom.js";
import * as Numfmt from "../lib/numfmt.js";
import { small } from "../tools/page.js";
import { index } from "../tools/records.js";
import { recent } from "./question.js";

/** An older device's first price says nothing of what it costs. */
const ON_SALE_MONTHS = 76;
const CENTS = new Intl.NumberFormat("en-US", { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const DIGITS = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });
const EXACT = new Intl.NumberFormat("en-US", { maximumFractionDigits: 2 });
const LIMITS = { min: 1, max: 1e7 };

/** $1,999 or $0.40 or $0.000376. @param {number} amount */
export function dollars(amount) {
  if (amount >= 100 || Number.isInteger(amount)) return `$${Numfmt.count(amount)}`;
  return `$${(amount >= 0.1 ? CENTS : DIGITS).format(amount)}`;
}

/** The address holds them as "rtx-3090:700,gb10:3000". @param {string} text */
export function checkPrices(text) {
  return /^[\w.-]+:[1-9]\d{0,7}(\.\d+)?(,[\w.-]+:[1-9]\d{0,7}(\.\d+)?)*$/.test(text) ? "" : "Not a list of prices.";
}

/** A whole machine's price is that of its largest memory. @param {CatalogDevice} d */
export const pricedMemory = (d) =>
  d.kind === "gpu" ? d.memory_gb : Math.max(d.memory_gb, ...(d.other_memory_gb ?? []));

export class Prices {
  /** @param {FormState} state */
  constructor(state) {
    const pairs = state.text("prices").split(",").filter(Boolean);
    this.state = state;
    this.host = state.number("host") || 0;
    this.own = new Map(pairs.map((pair) => pair.split(":")).map(([id, price]) => [id, Number(price)]));
  }

  /** Of one; NaN if it has none. @param {CatalogDevice} d */
  each(d) {
    return this.own.get(d.id) ?? (d.launch_price_usd || Number.NaN);
  }

  /** @param {Pick<PredictCase, "device" | "count">} machine */
  total({ device, count }) {
    return count * this.each(device) + (device.kind === "gpu" ? this.host : 0);
  }

  /** The devices worth ranking by price. @param {CatalogDevice[]} devices */
  onSale(devices) {
    const current = new Set(recent(devices, ON_SALE_MONTHS));
    return devices.filter((d) => this.own.has(d.id) || (d.launch_price_usd && current.has(d)));
  }

  /** @param {CatalogDevice} d */
  source(d) {
    if (this.own.has(d.id)) return "your price";
    if (!d.launch_price_usd) return "no price in the catalog";
    const note = index.priceNotes[d.id] ?? "";
    if (note.includes("street")) return "a past street price";
    return /rounded|whole/.test(note) ? "a rough past price" : `${d.released?.slice(0, 4) ?? "its"} launch price`;
  }

  /** What the total buys. @param {Pick<PredictCase, "device" | "count">} machine */
  scope({ device, count }) {
    if (device.kind !== "gpu") return "whole machine";
    return this.host > 0 ? "with the computer" : `${count > 1 ? "cards" : "card"} only`;
  }

  /** "$1,499 (2020 launch price, card only)" @param {Pick<PredictCase, "device" | "count">} machine */
  text(machine) {
    return `${dollars(this.total(machine))} (${this.source(machine.device)}, ${this.scope(machine)})`;
  }

  get assumption() {
    const host =
      this.host > 0 ? `${dollars(this.host)} for the computer around any cards` : "you have a computer for any cards";
    return `past prices, not today's, which you can edit below; ${host}`;
  }

  /**
   * A table cell in which the reader can correct one device's price. Blank brings back the catalog's.
   * @param {Pick<PredictCase, "device" | "count">} machine
   */
  cell(machine) {
    const { device, count } = machine;
    const [each, total] = [this.each(device), this.total(machine)];
    const box = make("input", {
      id: `price-${device.id}-${count}`,
      class: "price",
      inputmode: "decimal",
      "aria-label": `Price of one ${device.short_name}, $`,
      value: each ? EXACT.format(each) : "",
    });
    const message = make("small", { class: "field-error", role: "alert", hidden: "" });
    box.addEventListener("change", () => {
      const text = box.value.trim();
      message.textContent = text && Amount.fault(text, LIMITS);
      box.setAttribute("aria-invalid", String(Boolean(message.textContent)));
      message.hidden = !message.textContent;
      if (message.textContent) return;
      if (text) this.own.set(device.id, Amount.parse(text));
      else this.own.delete(device.id);
      // After the focus has moved on, so that the next answer keeps it there.
      setTimeout(() => this.state.set({ prices: [...this.own].map((pair) => pair.join(":")).join(",") }));
    });
    const sum = total && total !== each ? `${dollars(total)} in all · ` : "";
    return [
      make("span", { class: "priced" }, count > 1 ? `${count} × $` : "$", box),
      small(`${sum}${this.source(device)}, ${this.scope(machine)}`),
      message,
    ];
  }
}
