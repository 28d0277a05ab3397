// What internal/run gives to the browser.

declare module "go:fields" {
  export const metrics: { key: string; label: string; unit: string; term: string }[];
  export const likeBuildMonths: number;
}

