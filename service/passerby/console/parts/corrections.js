// What an operator can put right about a person. Each resolves with a true value if it was done.

import { api } from "../core/api.js";
import { confirmDialog, formDialog } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { field } from "../core/forms.js";
import { latestInto, personTag, picture } from "../core/widgets.js";
import { count, nameOf } from "../core/words.js";
import { detailFields } from "./enrolment.js";

const CANDIDATES = 12;
const TYPING_MS = 250;

const pathOf = (person) => `/v1/people/${person.id}`;

export const rename = (person) =>
  formDialog("Rename or amend", detailFields(person), "Save", ({ name, external_id, legal_basis }) =>
    api.patch(pathOf(person), { name, external_id, legal_basis: legal_basis ?? undefined }),
  );

/** By part of a name, or by a number such as 17 or "Person 17". */
async function peopleLike(text) {
  const number = /^(?:person\s*)?(\d{1,15})$/i.exec(text)?.[1];
  const { items } = await api.get("/v1/people", { name: text, limit: CANDIDATES });
  if (!number || items.some(({ id }) => id === Number(number))) return items;
  try {
    return [await api.get(`/v1/people/${number}`), ...items];
  } catch (error) {
    if (error.status === 404) return items;
    throw error;
  }
}

export function merge(person) {
  const finder = field("Name or number of the other", "other", { type: "search", maxlength: 200 });
  const options = h("div.options", { role: "radiogroup", "aria-label": "The other person" });
  const show = latestInto(options);
  const option = ({ id, name, thumbnail }) =>
    h(
      "label.option",
      h("input", { type: "radio", name: "person_id", value: id }),
      picture(thumbnail),
      personTag(id, name),
    );
  const find = (text) =>
    show(async () => {
      const others = (await peopleLike(text)).filter(({ id }) => id !== person.id);
      return others.length ? others.map(option) : h("p.muted", "Nobody else fits.");
    });
  let timer = null;
  finder.addEventListener("input", (event) => {
    clearTimeout(timer);
    timer = setTimeout(find, TYPING_MS, event.target.value.trim());
  });
  find("");
  const note = h("p.muted", "Their sightings and examples become one person's. If both have a name, this one's stays.");
  return formDialog(
    `Merge with ${nameOf(person.id, person.name)}`,
    [note, finder, options],
    "Merge",
    ({ person_id }) => {
      if (!person_id) throw new Error("Choose the other person.");
      return api.post(`${pathOf(person)}/merge`, { person_id: Number(person_id) });
    },
  );
}

export function split(person, tracklet_ids) {
  const text = `${count(tracklet_ids.length, "sighting")} will become someone else, and stop being examples of this person.`;
  return confirmDialog("Split off", text, "Split off", () => api.post(`${pathOf(person)}/split`, { tracklet_ids }));
}

export function erase(person) {
  const text = "Their examples, sightings, pictures, skeletons and events are erased at once. This cannot be undone.";
  return confirmDialog(`Erase ${nameOf(person.id, person.name)}?`, text, "Erase for good", () =>
    api.delete(pathOf(person)),
  );
}

export function removeExample(person, example) {
  const last = person.examples === 1 ? " It is their only one: without it they cannot be recognised." : "";
  const remove = () => api.delete(`${pathOf(person)}/examples/${example.id}`);
  return confirmDialog("Remove this example?", `It will no longer be used to recognise them.${last}`, "Remove", remove);
}
