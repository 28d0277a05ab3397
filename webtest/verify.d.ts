/** verify/trust.js, which the build writes. */
declare const SiteTrust: Parameters<typeof import("../templates/assets/verify/dropped-files.js").judge>[1];
