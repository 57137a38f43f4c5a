import { address, api, may } from "../core/api.js";
import { h } from "../core/dom.js";
import { field, select, valuesOf } from "../core/forms.js";
import { go, remember } from "../core/router.js";
import { button, empty, heading, latestInto, paged, personTag, picture } from "../core/widgets.js";
import { ago } from "../core/words.js";
import { cameraName, loadCameras } from "../parts/directory.js";
import { enrolFromFiles } from "../parts/enrolment.js";

const PAGE_SIZE = 36;
const TYPING_MS = 250;
const KINDS = [
  ["", "Everyone"],
  ["true", "Enrolled"],
  ["false", "Anonymous"],
];

function card(person) {
  const about = h(
    "span.about",
    personTag(person.id, person.name),
    h("small", person.enrolled ? ["Enrolled", person.external_id && ` · ${person.external_id}`] : "Anonymous"),
    h("small.muted", person.last_seen ? `Seen ${ago(person.last_seen)}` : "Not seen lately"),
    h("small.muted", person.cameras.map(cameraName).join(", ")),
  );
  return h("li", h("a.card", { href: `#/people/${person.id}` }, picture(person.thumbnail), about));
}

async function listing(filter) {
  const list = h("ul.cards", { "aria-label": "People" });
  const more = await paged(list, (cursor) => api.get("/v1/people", { ...filter, cursor, limit: PAGE_SIZE }), card);
  if (list.children.length) return [list, more];
  return Object.values(filter).some(Boolean)
    ? empty("search", "Nobody fits", "Try fewer filters. Only enrolled people have a name or an external id.")
    : empty("person", "Nobody yet", "People appear here once a camera has seen them, or once they are enrolled.");
}

async function enrol() {
  const id = await enrolFromFiles();
  if (id) go(`/people/${id}`);
}

export async function peoplePage({ query, signal }) {
  await loadCameras();
  const outlet = h("div.stack");
  const show = latestInto(outlet);
  const exported = h("a.button", { download: true }, "Export CSV");
  const filters = h(
    "form.filters",
    { role: "search" },
    field("Name contains", "name", { type: "search", maxlength: 200, value: query.get("name") }),
    field("External id is", "external_id", { type: "search", maxlength: 200, value: query.get("external_id") }),
    select("Show", "enrolled", KINDS, { value: query.get("enrolled") }),
  );
  let timer = null;

  function apply() {
    if (signal.aborted) return;
    const { name, external_id, enrolled } = valuesOf(filters);
    const filter = { name: name?.trim(), external_id: external_id?.trim(), enrolled };
    remember("/people", filter);
    exported.href = address("/v1/people.csv", { enrolled });
    show(() => listing(filter));
  }

  filters.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_MS);
  });
  apply();
  const actions = may("operator") && [exported, button("Enrol from files", enrol, { kind: "primary" })];
  return [
    heading("People", "Anonymous people expire with their sightings. Enrolled people stay.", actions),
    filters,
    outlet,
  ];
}
