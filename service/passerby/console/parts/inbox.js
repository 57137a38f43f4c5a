// The latest alerts, kept fresh for the navigation's count and the alerts page.

import { address, api } from "../core/api.js";

const ALERTS = ["person.matched", "person.possible"];
const REFRESH_MS = 15000; // other operators' verdicts raise no event
export const PAGE_SIZE = 100;

/** Fires `change` once `alerts` or `error` is new. */
export const inbox = Object.assign(new EventTarget(), { alerts: null, error: null });

export const isOpen = (alert) => !alert.verdict;

export async function alertsBefore(before) {
  return (await api.get("/v1/events", { type: ALERTS, before, limit: PAGE_SIZE })).items;
}

let queued = null;
let running = Promise.resolve();

/** A burst of calls makes one request after the one under way. */
export function refreshInbox() {
  queued ??= running = running.then(async () => {
    queued = null;
    try {
      Object.assign(inbox, { alerts: await alertsBefore(Number.MAX_SAFE_INTEGER), error: null });
    } catch (error) {
      inbox.error = error;
    }
    inbox.dispatchEvent(new Event("change"));
  });
  return running;
}

export function watchAlerts(signal) {
  let stream = null;

  // A browser allows six connections to a server, so hidden tabs give up their stream and only poll.
  function keepUp() {
    if (document.hidden) stream?.close();
    else if (!stream || stream.readyState === EventSource.CLOSED) {
      stream = new EventSource(address("/v1/events/stream", { type: [...ALERTS, "person.erased"] }));
      stream.onopen = stream.onmessage = stream.onerror = refreshInbox;
    }
    refreshInbox();
  }

  const timer = setInterval(keepUp, REFRESH_MS);
  document.addEventListener("visibilitychange", keepUp, { signal });
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    stream?.close();
    inbox.alerts = null;
  });
  keepUp();
}
