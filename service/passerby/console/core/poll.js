// Work that repeats until its page is left.

const RETRY_MS = 2000;

export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

const shownAgain = (signal) =>
  new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true, signal }));

/**
 * Runs `step` now and then every `everyMs` (a number, or a function that gives one): never two at once,
 * and never while the tab is hidden. `report` hears each step's error, or null after one that worked.
 */
export async function poll(signal, everyMs, step, report) {
  while (!signal.aborted) {
    if (document.hidden) await shownAgain(signal);
    const started = performance.now();
    let waitMs = typeof everyMs === "function" ? everyMs() : everyMs;
    try {
      await step();
      report(null);
    } catch (error) {
      report(error);
      waitMs = Math.max(waitMs, RETRY_MS);
    }
    await sleep(waitMs - (performance.now() - started));
  }
}
