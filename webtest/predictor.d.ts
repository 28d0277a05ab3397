// The shapes that internal/catalog and internal/predict give to the browser.
// A fact of 0 is unknown.

interface CatalogDevice {
  id: string;
  name: string;
  short_name: string;
  aliases?: string[];
  vendor: string;
  kind: string;
  family: string;
  memory_gb: number;
  other_memory_gb?: number[];
  usable_share: number;
  memory_type: string;
  bandwidth_gb_s: number;
  fp16_dense_tflops: number;
  vector_fp32_tflops: number;
  matrix_units: boolean;
  compute_units: number;
  power_limit_w: number;
  dies: number;
  unverified?: string[];
}

interface CatalogModel {
  id: string;
  name: string;
  aliases?: string[];
  total_params_b: number;
  active_params_b: number;
  text_params_b: number;
  layers: number;
  hidden_size: number;
  vocab_size: number;
  tied_embeddings: boolean;
  max_context: number;
  attention_heads: number;
  kv_heads: number;
  head_dim: number;
  full_attention_layers: number;
  full_kv_heads: number;
  full_head_dim: number;
  sliding_layers: number;
  sliding_window: number;
  latent_dim: number;
  linear_layers: number;
  linear_state: number;
  expert_layers: number;
  experts: number;
  experts_per_token: number;
  expert_ffn: number;
  shared_expert_ffn: number;
  expert_params_b: number;
  expert_bits: number;
  unverified?: string[];
}

interface CatalogQuantization {
  id: string;
  aliases?: string[];
  family: string;
  bits_per_weight: number;
  output_bits: number;
  shared_bits: number;
}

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
