// Labelled fields, and forms that show why they were refused.

import { h } from "./dom.js";
import { errorLine } from "./widgets.js";

let hints = 0;

function labelled(label, control, hint) {
  const id = hint && `hint-${++hints}`;
  if (id) control.setAttribute("aria-describedby", id);
  return h("div.field", h("label", h("span", label), control), hint && h("small.muted", { id }, hint));
}

export const field = (label, name, { hint, ...options } = {}) =>
  labelled(label, h("input", { name, autocomplete: "off", ...options }), hint);

export const textArea = (label, name, { hint, ...options } = {}) =>
  labelled(label, h("textarea", { name, rows: 3, ...options }), hint);

/** `choices` are pairs of a value and its text. */
export function select(label, name, choices, { value: chosen, hint } = {}) {
  const options = choices.map(([value, text]) => h("option", { value, selected: value === chosen }, text));
  return labelled(label, h("select", { name, "aria-label": label }, options), hint);
}

export const check = (label, name, options = {}) =>
  h("label.check", h("input", { type: "checkbox", name, ...options }), h("span", label));

export const group = (legend, ...fields) => h("fieldset", h("legend", legend), h("div.checks", fields));

export const pair = (...fields) => h("div.pair", fields);

/** A form's values by name, with null for what was left empty. `all(name)` gives those of a repeated name. */
export function valuesOf(element) {
  const data = new FormData(element);
  const values = Object.fromEntries([...data].map(([name, value]) => [name, value === "" ? null : value]));
  return Object.defineProperty(values, "all", { value: (name) => data.getAll(name) });
}

/** Calls `submit(values)`, once at a time, and shows what it throws above the buttons. */
export function form(fields, buttons, submit) {
  const refusal = errorLine();
  const element = h("form.stack", fields, refusal.element, h("div.actions", buttons));
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    refusal.report(null);
    try {
      await submit(valuesOf(element));
    } catch (error) {
      refusal.report(error);
    } finally {
      element.ariaBusy = null;
    }
  });
  return element;
}
