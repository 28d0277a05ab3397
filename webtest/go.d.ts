// The modules that internal/site/scripts makes from Go's own tables.

declare module "go:fields" {
  export const metrics: { key: string; label: string; unit: string; term: string }[];
}

declare module "go:names" {
  export const brandWords: string[];
  export const packaging: string[];
  export const driverSuffix: string;
  export const memorySuffix: string;
  export const longestName: number;
  export const mostNear: number;
}

declare module "go:hfconfig" {
  export const ungated: string[];
  export const classDefaults: Record<string, Record<string, number>>;
}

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
