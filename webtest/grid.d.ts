// The shapes that internal/site/grid gives to the browser.

declare module "go:grid" {
  export const commands: Record<string, string[]>, roomyContext: number;
}
