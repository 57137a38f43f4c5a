// Modal dialogs. The browser traps the focus in them, closes them on Escape, and gives the focus back.

import { h } from "./dom.js";
import { form } from "./forms.js";
import { icon } from "./icons.js";
import { button } from "./widgets.js";

/** `content(close)` builds its body. Resolves with what `close` was given, or undefined if it was dismissed. */
export function dialog(title, content) {
  return new Promise((resolve) => {
    const element = h("dialog", { "aria-label": title });
    const close = (result) => {
      resolve(result);
      element.close();
    };
    const dismiss = button(icon("close"), () => close(), { kind: "quiet", "aria-label": "Close" });
    element.append(h("header", h("h2", title), dismiss), h("div.stack", content(close)));
    element.addEventListener("close", () => {
      element.remove();
      resolve();
    });
    document.body.append(element);
    element.showModal();
    element.querySelector("input, select")?.focus();
  });
}

/** Stays open until `submit` works, and resolves with what that gave, or true. */
export function formDialog(title, fields, verb, submit, kind = "primary") {
  return dialog(title, (close) => {
    const buttons = [button("Cancel", () => close()), h(`button.${kind}`, verb)];
    return form(fields, buttons, async (values) => close((await submit(values)) ?? true));
  });
}

export const confirmDialog = (title, text, verb, action) => formDialog(title, h("p", text), verb, action, "danger");
