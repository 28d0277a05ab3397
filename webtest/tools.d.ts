// The shapes that Compare and the planner share.
// internal/site/toolrecord.go writes the records.

type MetricName = "prefill" | "decode" | "aggregate" | "ttft" | "tpot" | "itl" | "e2e" | "decode_aggregate";

type PackedAge = [text: string, date: string, oldestBuild: string, newestBuild: string];

/** The age of a figure's runs. Dates and months order as text, and are empty where no run is dated. */
interface Age {
  /** "2026-03-30", "≈2024-05", "≈2024-05 to 2026-03" or "undated". */
  text: string;
  /** Of the newest run: YYYY-MM-DD, or YYYY-MM. */
  date: string;
  oldestBuild: string;
  newestBuild: string;
}

interface Workload {
  prompt: number;
  output: number;
  depth: number;
  users: number;
}

/**
 * A metric is a position in Records.METRICS, and an age one in its record's ages. The marks are derived, flagged,
 * cached, the evidence kinds, second-hand, unconfirmed and newcomers.
 */
type PackedFigure = [
  run: string,
  statistic: string,
  result: number,
  metric: number,
  value: number,
  prompt: number,
  output: number,
  depth: number,
  users: number,
  rate: number,
  band: number,
  marks: number,
  age: number,
  stddev?: number,
  runs?: number,
  low?: number,
  high?: number,
];

/** One metric of one workload, pooled over a configuration's runs. */
interface MeasuredFigure extends Workload {
  run: string;
  result: number;
  metric: MetricName;
  statistic: string;
  value: number;
  low: number;
  high: number;
  stddev: number;
  runs: number;
  /** Offered requests per second; 0 for a closed loop. */
  rate: number;
  /** Equal for workloads alike enough to be ranked on this metric. */
  band: number;
  derived: boolean;
  flagged: boolean;
  unconfirmed: boolean;
  /** Neither flagged nor unconfirmed, so it may be ranked. */
  counts: boolean;
  /** No established voice is among its runs. */
  newcomers: boolean;
  cached: boolean;
  kinds: string[];
  secondHand: boolean;
  age: Age;
}

/** A configuration, or one run. */
interface Subject {
  id: string;
  title: string;
  detail: string;
  model: string;
  device: string;
  count: number;
  runs: number;
  status: string;
  standing: string;
  publisher: string;
  /** By key; absent when not stated, and null where the runs differ. */
  conditions: Record<string, string | null | undefined>;
  /** What one run says beside its results. Times are in ms. */
  stated?: { run: string; currency: string } & Partial<
    Record<"size" | "peak" | "watts" | "price" | "hourly" | "download" | "load" | "init" | "first", number>
  >;
  figures: MeasuredFigure[];
  /** Figures left out to bound the record. */
  omitted?: number;
}

interface Condition {
  key: string;
  label: string;
  unit?: string;
  term: string;
  follows: string[] | null;
}

/** What a tool shows: a verdict that is announced, and what backs it. */
interface Answer {
  verdict: Content[];
  tone?: string;
  body?: Content[];
  /** Called once the body is on the page. */
  shown?: () => unknown;
}

type FormState = ReturnType<typeof import("../templates/assets/lib/form.js").bind>;
type Content = Node | string;
type Cell = Content | Content[];
