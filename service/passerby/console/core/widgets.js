// The small pieces that pages are made of.

import { fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { capital, colourOf, nameOf } from "./words.js";

const TOAST_MS = 6000;

export function toast(message, tone = "good") {
  const note = h(`div.toast.${tone}`, message);
  document.getElementById("toasts").append(note);
  setTimeout(() => note.remove(), TOAST_MS);
}

/** While its action runs it takes no second press, and if the action fails it says why. */
export function button(label, action, { kind, ...options } = {}) {
  const element = h(kind ? `button.${kind}` : "button", { type: "button", ...options }, label);
  element.addEventListener("click", async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await action();
    } catch (error) {
      toast(capital(error.message), "bad");
    } finally {
      element.ariaBusy = null;
    }
  });
  return element;
}

export const heading = (title, lead, ...actions) =>
  h("header.heading", h("div", h("h1", title), lead && h("p.muted", lead)), h("div.actions", actions));

export const panel = (title, actions, ...content) =>
  h("section.panel", { "aria-label": title }, h("header", h("h2", title), h("div.actions", actions)), content);

export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);

export const loading = (text = "Loading…") => h("div.state", { role: "status" }, h("span.spinner"), h("p.muted", text));

export const empty = (symbol, title, text, action) =>
  h("div.state", icon(symbol), h("h2", title), h("p.muted", text), action);

export function failure(error, retry) {
  const gone = error.status === 404;
  const again = retry && !gone && button("Try again", retry);
  const state = empty("warning", gone ? "Not found" : "That did not work", capital(error.message), again);
  state.role = "alert";
  return state;
}

/** A line that shows the error it was last given, and nothing after null. */
export function errorLine(prefix = "") {
  const element = h("p.notice.bad", { role: "alert", hidden: true });
  const report = (error) => {
    const text = error ? capital(prefix + error.message) : "";
    element.hidden = !error;
    if (element.textContent !== text) element.textContent = text;
  };
  return { element, report };
}

/** A crop of a person, or a silhouette if there is none or it has expired. */
export function picture(source, alt = "") {
  const frame = h("span.crop");
  const missing = () => fill(frame, icon("person"));
  return source ? fill(frame, h("img", { loading: "lazy", src: source, alt, onerror: missing })) : missing();
}

export const personTag = (id, name) => h("span.tag", { "--colour": colourOf(id) }, nameOf(id, name));

export const personLink = (id, name) => h("a.person-link", { href: `#/people/${id}` }, personTag(id, name));

/** Terms and their values; a term with no value is left out. */
export function facts(values) {
  const given = Object.entries(values).filter(([, value]) => value || value === 0);
  return h(
    "dl.facts",
    given.map(([term, value]) => h("div", h("dt", term), h("dd", value))),
  );
}

export const row = (...cells) =>
  h(
    "tr",
    cells.map((cell) => h("td", cell)),
  );

export function table(columns, rows) {
  const head = h(
    "thead",
    h(
      "tr",
      columns.map((column) => h("th", { scope: "col" }, column)),
    ),
  );
  return h("div.scrolls", h("table", head, rows instanceof Node ? rows : h("tbody", rows)));
}

/**
 * Fills `list` from a paged route, and gives the button that adds the next page.
 * `load(cursor)` gives a page, and `show(item)` an element.
 */
export async function paged(list, load, show) {
  let cursor = null;
  const more = button("Show more", next, { kind: "more" });
  async function next() {
    const page = await load(cursor);
    list.append(...page.items.map(show));
    cursor = page.next_cursor;
    more.hidden = cursor === null;
  }
  await next();
  return more;
}

/** Returns `show(make)`, which puts what `make` gives into `outlet` unless a later call has overtaken it. */
export function latestInto(outlet, waitingText) {
  let latest = null;
  return async function show(make) {
    const own = (latest = Symbol());
    fill(outlet, loading(waitingText));
    const content = await make().catch((error) => failure(error, () => show(make)));
    if (own === latest) fill(outlet, content);
  };
}
