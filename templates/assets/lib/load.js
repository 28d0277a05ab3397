/** Loads the site's data files on demand, as scripts, which also works from disk. */

/** The site's top, found from the page's bundle at assets/PAGE/main.js. */
export const ROOT = new URL(
  "../../",
  /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src ?? location.href,
);

export class LoadError extends Error {}

/** For data loaded ahead of need: whatever needs it will try again, and say if it fails. @param {unknown} error */
export function ignoreFailedLoad(error) {
  if (!(error instanceof LoadError)) throw error;
}

/** @type {Map<string, Promise<void>>} */
const loading = new Map();

/**
 * Runs a script of the site once. After a failure, the next call tries again.
 * @param {string} path From the site's top.
 */
export function script(path) {
  const loaded =
    loading.get(path) ??
    new Promise((resolve, reject) => {
      const element = Object.assign(document.createElement("script"), { src: new URL(path, ROOT).href });
      element.onload = () => resolve(undefined);
      element.onerror = () => {
        loading.delete(path);
        reject(new LoadError(`${path} did not load`));
      };
      document.head.append(element);
    });
  loading.set(path, loaded);
  return loaded;
}
