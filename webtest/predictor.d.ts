// The shapes that internal/estimate and internal/physics give to the browser.

type CatalogNames = ReturnType<typeof import("../templates/assets/names/resolver.js").from>;
type Knowledge = import("../templates/assets/estimate/estimator.js").Estimator;

/** A case with its names looked up. `npm run types` writes the type Inputs from Go's table. */
interface OpenCase extends Inputs {
  model: CatalogModel;
  device: CatalogDevice;
  quantization?: CatalogQuantization;
  notes: string[];
  /** The name of all the unlike cards, where some stay idle. */
  machine?: string;
  /** These come from a typed command. */
  unknownFlags?: string[];
  pinned?: boolean;
  fills?: boolean;
  refusal?: string;
}

type PredictDetail = "figures" | "words" | "working";

interface PublishedDownload {
  format: string;
  name: string;
  quantizations?: string[];
  mtp_head?: boolean;
}

interface PublishedModel {
  downloads?: PublishedDownload[];
  mtp?: string;
  draft_models?: string[];
}

interface CommandProgram {
  runtime: string;
  start: string;
  pattern: string;
  flags: { setting: string; names: string[]; means?: string; values?: string[] }[];
}

/** Another setup: the nearest that starts, or one that is clearly faster. */
interface PredictChange {
  /** "nearest", or the setting that changes, such as "speculative". */
  kind: string;
  text: string;
  command: string;
  decode_tps: PredictRange | null;
  ttft_ms: PredictRange | null;
  needed_gib: number;
}

interface PredictCase extends OpenCase {
  quantization: CatalogQuantization;
}

/** A case as it is asked: by any name or by facts, with any other field left out. */
interface PredictQuestion extends Partial<Omit<OpenCase, "model" | "quantization" | "device" | "notes">> {
  /** It may be left out where a command names it. */
  model?: string | CatalogModel;
  /** A server's command line, which states whatever the rest leaves open. */
  command?: string;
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
  changes: PredictChange[];
  unknown_flags: string[];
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
  memory: Record<"weights_gib" | "cache_gib" | "overhead_gib" | "needed_gib" | "usable_gib" | "context" | "longest_context" | "most_users", number> & { tight: boolean };
  offload: PredictOffload | null;
  queued: number;
  remedies: string[];
  limit: string;
  prefill_split: PredictSplit | null;
  decode_split: PredictSplit | null;
  basis: string;
  assumed: string[];
  preparations: string[];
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
  published: Record<string, PublishedModel>;
  listed_as: Record<string, string>;
}

/** Defined by data/predictor.js. */
declare const PredictorData: PredictTables;

declare module "go:physics" {
  export const maxContext: number, maxUsers: number, shares: Record<"card" | "checked" | "shared" | "macStep" | "oldSmallMac" | "oldMac", number>;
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
  export const usual: Record<"prompt" | "output" | "context" | "teamContext" | "largePass" | "sharedShare" | "ramGBs", number> &
    Record<"local" | "serving" | "mac" | "managed" | "wholeWindows", string> &
    Record<"native" | "tooOld", string[]> &
    Record<"shares" | "ramRange" | "sharedSizes", number[]> & {
      formats: Record<string, string[]>;
      files: Record<string, Record<number, string[]>>;
      widths: Record<number, [number, number]>;
      pass: Record<string, number>;
      ownFiles: Record<string, string>;
    };
  export const allocation: Record<"driverContext" | "margin" | "cellStep" | "convolution" | "sampler" | "links" | "expertPadding" | "fusedHead", number> & { activations: Record<string, number>; logitsUntil: string };
  export const unstated: Record<"ggmlSlots" | "ggmlBatch" | "serverShare", number> & Record<"managedContexts" | "serverSlots", [number, number][]>;
  export const drafters: { name: string; words: string[]; usual: number; accepts: Record<string, number>; layers: number; at_once: boolean; spelt: Record<string, string> }[];
  export const noSpeculation: string[], backends: string[], linkWords: [string, string][];
  export const backendWords: Record<string, string>, vendorBackends: Record<string, string>;
  export const maxTerms: number, unstatedRAMGBs: number, switchWords: Record<string, string>;
  export const mostSlots: number, templateTokens: number, mostFilled: number, mostSqueezed: number, mostInMachine: number, quantizedBlock: number;
  export const allLayers: string, placeholder: string, nearestCommand: string, mixedKinds: string[], fastCaches: string[];
  export const cacheNames: Record<string, Record<string, string> | undefined>;
  export const programs: CommandProgram[], commandPatterns: Record<string, string>, commandTidying: [string, string][];
}
