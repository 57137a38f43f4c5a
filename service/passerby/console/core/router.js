// Shows the page that the address's fragment names.

import { address, may } from "./api.js";
import { fill } from "./dom.js";
import { button, empty, failure, loading } from "./widgets.js";

export const link = (path, query) => `#${address(path, query)}`;

export function go(path, query) {
  location.hash = link(path, query);
}

/** Notes a page's filters in the address without drawing the page again. */
export const remember = (path, query) => history.replaceState(null, "", link(path, query));

/** Draws the current page afresh. */
export const redraw = () => window.dispatchEvent(new Event("redraw"));

/** A button that draws the page afresh if its action gives a true value. */
export const changing = (label, action, options) => button(label, async () => (await action()) && redraw(), options);

/**
 * A route is `{ pattern, title, role, page }`. Its page is an async function of `{ id, query, signal }` that
 * gives its content; `signal` aborts when the page is left.
 */
export function startRouter(outlet, routes, signal, onRoute) {
  let visit = null;

  async function show({ type } = {}) {
    visit?.abort();
    const own = (visit = new AbortController());
    const [path, search] = (location.hash.slice(1) || "/").split("?");
    const route = routes.find(({ pattern }) => pattern.test(path));
    onRoute(route);
    if (type !== "redraw") {
      for (const dialog of document.querySelectorAll("dialog")) dialog.close();
      fill(outlet, loading());
    }
    const request = { id: route?.pattern.exec(path)[1], query: new URLSearchParams(search), signal: own.signal };
    const content = await contentOf(route, request);
    if (own.signal.aborted) return;
    fill(outlet, content);
    if (type) outlet.focus({ preventScroll: true });
    if (type === "hashchange") scrollTo(0, 0);
  }

  for (const type of ["hashchange", "redraw"]) window.addEventListener(type, show, { signal });
  signal.addEventListener("abort", () => visit.abort());
  show();
}

async function contentOf(route, request) {
  if (!route) return empty("search", "No such page", "Check the address, or choose a page from the menu.");
  if (!may(route.role)) return empty("key", "Not for this key", `This page needs the ${route.role} role.`);
  try {
    return await route.page(request);
  } catch (error) {
    return failure(error, redraw);
  }
}
