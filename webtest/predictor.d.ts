// The shapes that internal/estimate and internal/physics give to the browser.

type CatalogNames = ReturnType<typeof import("../templates/assets/names/resolver.js").from>;
type Knowledge = import("../templates/assets/estimate/estimator.js").Estimator;

/** A case with its names looked up. `npm run types` writes the type Inputs from Go's table. */
interface OpenCase extends Inputs {
  model: CatalogModel;
  device: CatalogDevice;
  quantization?: CatalogQuantization;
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

interface PredictWorking {
  phase: string;
  terms: { name: string; label: string; base_ms: number; factors: PredictWorking["whole"]; ms: number }[];
  whole: { key: string; factor: number }[];
  formula_ms: number;
  runs: { title: string; publisher: string; run: string; ratio: number; share: number }[];
  correction: number;
  floor_ms: number;
  ms: number;
  basis: string;
}

interface Prediction {
  /** The question, before it was completed. Only scripts have it. */
  asked: Partial<Inputs>;
  command: string;
  ceilings: { prefill_tps: number; decode_tps: number };
  working?: PredictWorking[];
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
  shown?: boolean;
  leads?: boolean;
  departure: number;
  aside?: boolean;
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
}

/** A series as data/estimate/ holds it, without what is 0 or empty. */
interface PackedSeries extends Omit<Series, "case"> {
  case: Record<"model" | "device" | "quantization", string>;
}

interface PredictTables extends CatalogData {
  forms: {
    effects: { term: number; traits: string[]; measure?: string; deviation: number }[];
    coefficients: Record<string, [number, number]>;
    noise: number;
  }[];
  reach: Record<string, [number, number]>;
  seen: Record<string, boolean>;
  newest_build: string;
}

/** Defined by data/predictor.js. */
declare const PredictorData: PredictTables;

declare module "go:physics" {
  export const maxContext: number, maxUsers: number, deviceOverhead: number, bufferShare: number;
}

declare module "go:estimate" {
  export const inputs: {
    name: keyof Inputs;
    param: string;
    kind: "text" | "number" | "length" | "whole" | "optional";
    low: number;
    high: number;
    default: number;
    choices?: string[];
    apart?: "always" | "stated";
  }[];
  export const terms: { name: string; label: string; limit: string }[][];
  export const limits: Record<string, number>;
  export const constants: Record<"narrowBatch" | "distinctUsers" | "quantizedShare" | "floatShare" | "expertTile" | "sentBatch" | "coreBandwidth", number> & { linkBandwidth: Record<string, number> };
  export const usual: Record<"prompt" | "output" | "servingUsers" | "ramGBs", number> &
    Record<"local" | "serving" | "mac" | "native" | "ramName", string> & { files: Record<string, Record<number, string>>; widths: Record<number, [number, number]> };
  export const noSpeculation: string[], backends: string[], linkWords: [string, string][];
  export const backendWords: Record<string, string>, vendorBackends: Record<string, string>;
  export const maxTerms: number, unstatedRAMGBs: number, switchWords: Record<string, string>;
  export const commands: Record<string, string[]>, roomyContext: number;
}
