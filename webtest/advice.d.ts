// The shapes that internal/market and templates/assets/advice share with the pages.

/** A page's parameters, as typed. */
type Stated = Record<string, string>;

/** What advice asks of the estimate. A command answers it in Go. */
type Estimates = Pick<Knowledge, "tables" | "models" | "devices" | "names" | "read" | "predict" | "figures" | "files">;

interface MarketPrice {
  device: string;
  memory_gb: number;
  covers: string;
  condition: string;
  price_usd: number;
  seen_at: string;
  as_of: string;
}

interface Market {
  scores: { model: string; index: string; score: number; publisher: string; as_of: string }[];
  prices: MarketPrice[];
  rents: { device: string; usd_per_hour: number; provider: string; one_host?: boolean; as_of: string }[];
  apis: (Record<"input" | "cached_input" | "output" | "providers", number> & { model: string; as_of: string })[];
  /** The preferred one first. */
  indexes: string[];
  current: string[];
  usual_model: string;
  /** Assumed beside a card. */
  ram_gb: number;
}

/** What a plan is worked out from. */
interface Desk {
  known: Estimates;
  market: Market;
  /** A map that lets a page take input meanwhile. */
  each<T, R>(items: T[], work: (item: T) => R): Promise<R[]>;
  withRuns(ids: { models?: string[]; devices?: string[] }): Promise<unknown>;
}

/** A score or a price that the reader can replace under its key. Its value is NaN if none is known. */
interface Quote {
  key: string;
  label: string;
  value: number;
  source: string;
  /** Empty for the reader's own. */
  date: string;
}

interface Bill {
  total: number;
  items: { count: number; quote: Quote }[];
}

type Offer = Pick<PredictCase, "device" | "count" | "memory_gb">;

/** "likely" meets the objectives, but its range reaches past one. "unsure" has a range too wide to tell. */
type OptionVerdict = "pass" | "likely" | "unsure" | "fail";

interface Option {
  prediction: Prediction;
  /** Under a load, at the objectives' statistics. */
  figures?: Record<"decode_tps" | "ttft_ms" | "total_ms", PredictRange | null>;
  /** The median and the p95 under that load, in ms. */
  waits?: number[];
  /** Requests a second. */
  rate?: number;
  verdict?: OptionVerdict;
  /** Why it has no figures. */
  why?: string;
  /** In place of its machine's or model's name. */
  label?: string;
  score?: Quote;
  bill?: Bill;
  way?: "owned" | "rented" | "api";
}

/** One way to pay for a load. An API has no prediction. */
interface Way extends Partial<Option>, Partial<Record<"machines" | "capacity" | "break_even" | "power_per_month", number>> {
  name: string;
  model?: string;
  bill: Bill;
  usd_per_month: number;
}

/** Its empty texts are left out. */
interface Plan {
  answer: string;
  more: string[];
  assumed: string[];
  notes: string[];
  pick?: Option | Way;
  /** Changes that would speed the pick up. */
  tips?: { text: string; command: string }[];
  /** The bench command that would settle it. */
  measure?: string;
  /** One that is set aside holds no answer to the question. */
  bands: { title: string; options: (Option | Way)[]; aside?: boolean }[];
}

type Planner = (desk: Desk, stated: Stated) => Promise<Plan>;

/** Defined by data/market.js. */
declare const MarketData: Market;
