// The shapes that internal/site and internal/site/grid give to the front page.

/** A column of the grid, to spread into a question. */
interface GridMachine {
  device: string;
  count: number;
  memory_gb: number;
  ram_gb: number;
  ram_bandwidth_gb_s?: number;
}

interface GridChoice {
  models: string[];
  /** The rows and the other models among which a page advises. */
  current: string[];
  scores: Record<string, number | undefined>;
  groups: { name: string; machines: GridMachine[] }[];
  ram_gb: number;
}

/** Defined by data/grid/choice.js. */
declare const SiteGrid: GridChoice;

type GridWork = Record<"id" | "label" | "about", string> & Record<"prompt_tokens" | "output_tokens" | "context_depth" | "concurrency", number>;

interface GridMetric {
  id: string;
  label: string;
  about: string;
  field: "decode_tps" | "prefill_tps" | "ttft_ms";
  steps: number[];
  shades: string[];
}

declare module "go:grid" {
  export const works: GridWork[], metrics: GridMetric[];
}

/** What a cell shows of a prediction. */
type GridFace = Pick<Prediction, "limit" | "queued"> & { offload: unknown } & Partial<
    Record<GridMetric["field"], Pick<PredictRange, "value" | "text" | "basis" | "dated"> | null>
  >;

/** Defined by the files of data/grid/: each view's cells, by row and column. */
declare const GridViews: Record<string, GridFace[][]>;

/** Defined by data/sheet.js, and the files of data/sheet/. */
declare const SheetData: import("../templates/assets/lib/sheet-query.js").Data;
declare const SheetParts: Record<string, import("../templates/assets/lib/sheet-query.js").Data>;
declare const SheetChoices: Record<"model" | "hardware" | "quantization" | "runtime" | "age", Record<string, string>>;
