// Enrolling from files or from what was already seen, and what came of it.

import { api } from "../core/api.js";
import { dialog, formDialog } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { field, pair } from "../core/forms.js";
import { button, personLink, toast } from "../core/widgets.js";
import { count, score } from "../core/words.js";
import { ACCEPTED, choose } from "./chooser.js";

export function detailFields(person = {}) {
  const text = (label, name, options) => field(label, name, { maxlength: 200, value: person[name], ...options });
  return [
    text("Name", "name", { required: true }),
    pair(
      text("Legal basis", "legal_basis", { hint: "Such as consent, or a contract." }),
      text("External id", "external_id", { hint: "Their id in your own system." }),
    ),
  ];
}

/** A plain success is a toast. Resemblances and refusals wait to be read. */
export async function showOutcome({ name, resembles, refusals = [] }) {
  const title = `${name} is enrolled`;
  if (!resembles.length && !refusals.length) return toast(title);
  const alike = (other) => h("li", personLink(other.person_id, other.name), ` similarity ${score(other.score)}`);
  const advice =
    "They look like someone who was already enrolled. If it is one person, merge the two from either page.";
  await dialog(title, (close) => [
    resembles.length > 0 && h("div.notice.warn", h("p", advice), h("ul", resembles.map(alike))),
    refusals.length > 0 &&
      h(
        "div.notice.bad",
        h("p", `${count(refusals.length, "file")} refused:`),
        h(
          "ul",
          refusals.map((why) => h("li", why)),
        ),
      ),
    h(
      "div.actions",
      button("Done", () => close(), { kind: "primary" }),
    ),
  ]);
}

async function enrolFile(details, file) {
  try {
    return await api.form("/v1/enroll", { ...details, file });
  } catch (error) {
    if (!error.choices) throw error;
    const choice = await choose(file, error.choices);
    if (choice === undefined) throw new Error(`${file.name}: nobody was chosen`);
    return api.form("/v1/enroll", { ...details, file, choice });
  }
}

/** A request a file, since each may need its own choice and one poor file should not cost the rest. */
async function enrolFiles(details, files) {
  const [resembles, refusals] = [new Map(), []];
  let person_id = null;
  for (const file of files) {
    try {
      const done = await enrolFile(person_id ? { person_id } : details, file);
      person_id = done.person_id;
      for (const other of done.resembles) resembles.set(other.person_id, other);
    } catch (error) {
      refusals.push(error.message);
    }
  }
  if (!person_id) throw new Error([...new Set(refusals)].join("\n"));
  return { person_id, resembles: [...resembles.values()], refusals };
}

async function enrolling(title, fields, verb, submit) {
  const enrolled = await formDialog(title, fields, verb, submit);
  if (enrolled) await showOutcome(enrolled);
  return enrolled?.person_id;
}

/** Someone new, or more examples of `person`. Resolves with their id, or undefined. */
export function enrolFromFiles(person) {
  const hint = "Show the whole body, head to feet. A clip of them walking also gives gait.";
  const files = field("Photos or clips", "file", {
    type: "file",
    accept: ACCEPTED,
    multiple: true,
    required: true,
    hint,
  });
  const [title, verb] = person ? ["Add examples", "Add"] : ["Enrol a person", "Enrol"];
  return enrolling(title, [!person && detailFields(), files], verb, async (values) => ({
    ...(await enrolFiles(person ? { person_id: person.id } : values, values.all("file"))),
    name: person?.name ?? values.name,
  }));
}

export function enrolAnonymous(person) {
  const note = h(
    "p.muted",
    "This vouches for every sighting on their page. Split off any that show someone else first.",
  );
  return enrolling("Enrol this person", [note, detailFields()], "Enrol", async (details) => ({
    ...(await api.form("/v1/enroll", { ...details, person_id: person.id })),
    name: details.name,
  }));
}
