/** verify/trust.js, which the build writes. */
declare const SiteTrust: Parameters<typeof DroppedFiles.judge>[1];
