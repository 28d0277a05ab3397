/** Code is several times slower the first time it runs, so pages rehearse a keystroke's work before one comes. */

const schedule = globalThis.requestIdleCallback ?? setTimeout; // Safari has none

/**
 * Runs each step in a pause of its own, so that a keystroke waits for one at most.
 * @param {...(() => unknown)} steps
 */
export function whenIdle(...steps) {
  const [first, ...rest] = steps;
  if (!first) return;
  schedule(() => {
    first();
    whenIdle(...rest);
  });
}
