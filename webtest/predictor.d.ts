// The shapes that internal/predict and internal/physics give to the browser.

type CatalogNames = ReturnType<typeof import("../templates/assets/estimate/names.js").from>;
type Knowledge = import("../templates/assets/estimate/predictor.js").Predictor;

/** A case with its names looked up. 0 and "" are left open; internal/predict/case.go has the meanings. */
interface OpenCase {
  model: CatalogModel;
  device: CatalogDevice;
  quantization?: CatalogQuantization;
  count: number;
  memory_gb: number;
  size_gib: number;
  bits: number;
  runtime: string;
  runtime_version: string;
  backend: string;
  flash_attention: string;
  ubatch: number;
  kv_cache: string;
  speculative: string;
  power_limit_w: number;
  tensor_parallel: number;
  interconnect: string;
  gpu_layers?: number;
  cpu_moe_layers: number;
  ram_gb: number;
  ram_bandwidth_gb_s: number;
  prompt_tokens: number;
  output_tokens: number;
  context_depth: number;
  concurrency: number;
  load: string;
  statistic: string;
  notes: string[];
}

interface PredictCase extends OpenCase {
  quantization: CatalogQuantization;
}

/** A case as it is asked: by any name or by facts, with any other field left out. */
interface PredictQuestion extends Partial<Omit<OpenCase, "model" | "quantization" | "device" | "notes">> {
  model: string | CatalogModel;
  device: string | CatalogDevice;
  quantization?: string | CatalogQuantization;
  /** A row of system memory, such as "ddr5-6000-2ch". */
  ram?: string;
}

interface PredictProblem {
  field: string;
  message: string;
  /** The ids that an unknown name may mean. */
  candidates?: string[];
}

interface PredictAnswer {
  prediction: Prediction | null;
  problems: PredictProblem[];
  /** One replica, for ceilings. */
  system?: import("../templates/assets/estimate/physics.js").System;
}

interface PredictRange {
  value: number;
  low: number;
  high: number;
  text: string;
  range_text: string;
  basis: "measured" | "anchored" | "estimated";
  run?: string;
  result?: number;
  dated?: string;
}

interface PredictSplit {
  limit: string;
  parts: { label: string; limit: string; ms: number }[];
  ceiling_tps: number;
  flops_per_byte: number;
  tflops: number;
}

interface PredictReading {
  run: string;
  result: number;
  tps: number;
  text: string;
}

interface PredictEvidence {
  title: string;
  publisher: string;
  version: string;
  dated: string;
  prefill: PredictReading | null;
  decode: PredictReading | null;
}

interface PredictOffload {
  flag: string;
  gpu_layers: number;
  cpu_moe_layers: number;
  ram_gib: number;
}

interface Prediction {
  case: PredictCase;
  kind: "measured" | "estimated" | "offload" | "none";
  prefill_tps: PredictRange | null;
  decode_tps: PredictRange | null;
  aggregate_tps: PredictRange | null;
  ttft_ms: PredictRange | null;
  ttft_p95_ms: PredictRange | null;
  total_ms: PredictRange | null;
  fits: boolean | null;
  memory: Record<"weights_gib" | "cache_gib" | "overhead_gib" | "needed_gib" | "usable_gib" | "longest_context" | "most_users", number>;
  offload: PredictOffload | null;
  queued: number;
  remedies: string[];
  limit: string;
  prefill_split: PredictSplit | null;
  decode_split: PredictSplit | null;
  basis: string;
  assumed: string[];
  caveats: string[];
  measured: PredictEvidence[];
  older: PredictEvidence[];
  nearest: PredictEvidence[];
}

interface Requests {
  prompt: number;
  output: number;
  depth: number;
  users: number;
  batch: boolean;
  statistic: string;
}

interface SeriesFigure extends Requests {
  phase: number;
  value: number;
  run: string;
  result: number;
  from_wait?: boolean;
}

/** One publisher's figures on one configuration and version. */
interface Series {
  title: string;
  publisher: string;
  voter: string;
  newcomer?: boolean;
  dated: string;
  age: number;
  case: PredictCase;
  figures: SeriesFigure[];
  setup: import("../templates/assets/estimate/setup.js").Setup;
  fitted: import("../templates/assets/estimate/estimate.js").Fitted;
}

/** A series as data/estimate/ holds it, without what is 0 or empty. */
interface PackedSeries extends Omit<Series, "case" | "setup" | "fitted"> {
  case: Record<"model" | "device" | "quantization", string>;
}

interface PredictTables extends CatalogData {
  coefficients: Record<string, [number, number]>[];
  reach: Record<string, [number, number]>;
  speculation: number[];
  seen: Record<string, boolean>;
  newest: string;
}

/** Defined by data/predictor.js. */
declare const PredictorData: PredictTables;

declare module "go:physics" {
  export const maxContext: number, maxUsers: number, deviceOverhead: number, bufferShare: number;
}

declare module "go:predict" {
  type NumberField = { [K in keyof OpenCase]-?: OpenCase[K] extends number ? K : never }[keyof OpenCase];
  export const forms: {
    terms: { name: string; label: string; limit: string }[];
    effects: { term: number; traits: string[]; measure?: string; deviation: number }[];
    noise: number;
  }[];
  export const constants: Record<"narrowBatch" | "distinctUsers" | "quantizedShare" | "floatShare" | "expertTile" | "sentBatch" | "coreBandwidth", number> & { linkBandwidth: Record<string, number> };
  export const usual: Record<"prompt" | "output" | "servingUsers" | "ramGBs", number> &
    Record<"local" | "serving" | "mac" | "native" | "ramName", string> & { files: Record<string, Record<number, string>>; widths: Record<number, [number, number]> };
  export const bounds: { field: NumberField; low: number; high: number }[];
  export const noSpeculation: string[], backends: string[], linkWords: [string, string][];
  export const backendWords: Record<string, string>, vendorBackends: Record<string, string>;
  export const allTerms: number, unstatedRAMGBs: number, priorReach: number, shortContext: number, relatedShare: number;
  export const fading: { lengths: number; users: number };
  export const normal: { slack: number; margin: number };
  export const usualAge: number, oldestAge: number, currentAge: number, sameAge: number, nearWorkload: number, sway: number;
  export const systemRAM: number, readableTPS: number, decentBits: number, mostDevices: number;
  export const mostListed: number, notableChange: number;
}
