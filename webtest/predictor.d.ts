// The shapes that internal/predict and internal/physics give to the browser.

/** A case with nothing left open. */
interface PredictCase {
  model: CatalogModel;
  quantization: CatalogQuantization;
  device: CatalogDevice;
  count: number;
  memory_gb: number;
  size_gib: number;
  runtime: string;
  runtime_version: string;
  backend: string;
  flash_attention: string;
  ubatch: number;
  kv_cache: string;
  prompt_tokens: number;
  output_tokens: number;
  context_depth: number;
  concurrency: number;
  load: string;
}

/** A case as it is asked: by catalog id or by facts, with any other field left out. */
interface PredictQuestion extends Partial<Omit<PredictCase, "model" | "quantization" | "device">> {
  model: string | CatalogModel;
  quantization: string | CatalogQuantization;
  device: string | CatalogDevice;
}

interface PredictProblem {
  field: string;
  message: string;
}

interface PredictRange {
  value: number;
  low: number;
  high: number;
  text: string;
  range_text: string;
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
  prefill: PredictReading | null;
  decode: PredictReading | null;
}

interface Prediction {
  case: PredictCase;
  prefill_tps: PredictRange | null;
  decode_tps: PredictRange | null;
  aggregate_tps: PredictRange | null;
  ttft_ms: PredictRange | null;
  total_ms: PredictRange | null;
  fits: boolean | null;
  memory: {
    weights_gib: number;
    cache_gib: number;
    overhead_gib: number;
    needed_gib: number;
    usable_gib: number;
    longest_context: number;
    most_users: number;
  };
  remedies: string[];
  limit: string;
  prefill_split: PredictSplit | null;
  decode_split: PredictSplit | null;
  basis: string;
  caveats: string[];
  measured: PredictEvidence[];
  nearest: PredictEvidence[];
}

interface PredictFigure {
  run: string;
  result: number;
  phase: number;
  tps: number;
  prompt?: number;
  output?: number;
  depth?: number;
  users: number;
}

interface PredictMeasured {
  title: string;
  publisher: string;
  model: string;
  quantization: string;
  device: string;
  count: number;
  runtime: string;
  backend: string;
  flash_attention?: string;
  kv_bits: number;
  figures: PredictFigure[];
}

interface PredictPhase {
  terms: { name: string; label: string; limit: string }[];
  effects: { term: number; traits: string[]; measure?: string; deviation: number }[];
  noise: number;
  coefficients: Record<string, [number, number]>;
  reach: [number, number][];
}

interface PredictTables {
  phases: PredictPhase[];
  queueing: number[];
  seen: Record<string, boolean>;
  measured: PredictMeasured[];
  devices: CatalogDevice[];
  models: CatalogModel[];
  quantizations: CatalogQuantization[];
}

/** Defined by data/predictor.js. */
declare const PredictorData: PredictTables;

declare module "go:physics" {
  export const kvTypes: Record<string, number>;
  export const maxContext: number;
  export const maxUsers: number;
  export const deviceOverhead: number;
  export const bufferShare: number;
}

declare module "go:predict" {
  type NumberField = { [K in keyof PredictCase]: PredictCase[K] extends number ? K : never }[keyof PredictCase];
  export const engines: Record<string, string>;
  export const formatRuntimes: Record<string, string>;
  export const vendorBackends: Record<string, string>;
  export const backends: string[];
  export const runtimeSpellings: Record<string, { Label: string }>;
  export const backendSpellings: Record<string, { Label: string }>;
  export const bounds: { field: NumberField; low: number; high: number }[];
  export const usualPrompt: number;
  export const usualOutput: number;
  export const pinnedCommit: string;
  export const firstAgingBuild: number;
  export const firstCurrentBuild: number;
  export const constants: Record<string, number>;
}
