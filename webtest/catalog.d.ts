// The shapes that internal/catalog gives to the browser.
// A fact of 0 is unknown.

interface CatalogDevice {
  /** The cards of a mixed set. */
  members?: CatalogDevice[];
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
  released?: string;
  pcie?: string;
  form?: string;
  variants?: string[];
  sold_in?: string[];
  unverified?: string[];
}

interface CatalogModel {
  id: string;
  name: string;
  aliases?: string[];
  fine_tunes?: string[];
  total_params_b: number;
  active_params_b: number;
  text_params_b: number;
  table_params_b?: number;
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
  released?: string;
  hf_repo?: string;
  downloads?: number;
  use?: string;
  ollama_tag?: string;
  /** GiB, by quantization id. */
  files?: Record<string, number>;
  unverified?: string[];
}

interface CatalogQuantization {
  id: string;
  aliases?: string[];
  family: string;
  bits_per_weight: number;
  output_bits: number;
  shared_bits: number;
  assumed?: boolean;
}

interface CatalogRuntime {
  id: string;
  name: string;
  aliases?: string[];
  engine: string;
  formats?: string[];
  vendors?: string[];
}

interface CatalogBuild {
  runtime: string;
  version: string;
  date: string;
}

interface CatalogKVType {
  id: string;
  aliases?: string[];
  bits: number;
}

interface CatalogProcessor {
  name: string;
  memory_kind: string;
  channels: number;
  mt_s: number;
}

interface CatalogData {
  devices: CatalogDevice[];
  models: CatalogModel[];
  quantizations: CatalogQuantization[];
  runtimes: CatalogRuntime[];
  builds: CatalogBuild[];
  kv_types: CatalogKVType[];
  processors: CatalogProcessor[];
}

declare const SearchCatalog: CatalogData;
/** Titles by run id, of the lists that the search has loaded. */
declare var SearchRuns: Record<string, string> | undefined;

interface MachineMatch {
  device: CatalogDevice | undefined;
  count: number;
  memoryGB: number;
  ramGB: number;
  ram: CatalogDevice | undefined;
  candidates: CatalogDevice[];
}

interface ModelMatch {
  model: CatalogModel | undefined;
  fineTune: boolean;
  quantization: CatalogQuantization | undefined;
  candidates: CatalogModel[];
}

type CatalogHit =
  | { kind: "device"; entry: CatalogDevice }
  | { kind: "model"; entry: CatalogModel }
  | { kind: "quantization"; entry: CatalogQuantization }
  | { kind: "runtime"; entry: CatalogRuntime };

declare module "go:names" {
  export const usualSpeeds: Record<string, number>;
  export const patterns: Record<string, string>;
  export const storagePatterns: string[];
  export const widthRules: { pattern: string; family: string; scale_bits: number; output_bits: number }[];
  export const machineTidying: [string, string][];
  export const deviceSpacing: [string, string][];
  export const modelSpacing: [string, string][];
  export const brandWords: string[];
  export const makerWords: Record<string, string>;
  export const seriesWords: string[];
  export const idleWords: string[];
  export const packaging: string[];
  export const otherModelWords: string[];
  export const longestName: number;
  export const longestStem: number;
  export const mostNear: number;
  export const mostCandidates: number;
}

declare module "go:hfconfig" {
  export const tiedByDefault: string[];
  export const layerLists: { key: string; kinds: Record<string, string> }[];
  export const readKeys: string[];
  export const shapingKey: string;
  export const idleKey: string;
  export const mostUnread: number;
  export const maxBytes: number;
  export const ungated: string[];
  export const classDefaults: Record<string, Record<string, number>>;
}

