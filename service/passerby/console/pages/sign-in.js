import { signIn } from "../core/api.js";
import { h } from "../core/dom.js";
import { field, form } from "../core/forms.js";
import { errorLine } from "../core/widgets.js";

const explained = (error) => (error.status === 401 ? new Error("That key is wrong, or has been revoked.") : error);

/** `linkError` is why the key in a link was not taken, if there was one. */
export function signInPage(onSignedIn, linkError) {
  const earlier = errorLine();
  earlier.report(linkError && explained(linkError));
  const hint = "The server prints the admin key at its first start. An admin makes the others under Settings.";
  const key = field("API key", "key", { type: "password", required: true, hint });

  async function submit(values) {
    earlier.report(null);
    try {
      await signIn(values.key);
    } catch (error) {
      throw explained(error);
    }
    onSignedIn();
  }

  return h(
    "main.sign-in",
    h("div.brand", h("img", { src: "/console/icon.svg", alt: "" }), "Passerby"),
    h("section.panel.stack", h("h1", "Sign in"), form([key, earlier.element], h("button.primary", "Sign in"), submit)),
    h("p.muted", "What you view and change is recorded in the audit log."),
  );
}
