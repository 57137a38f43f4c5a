import { address, api, may } from "../core/api.js";
import { h } from "../core/dom.js";
import { changing, go, link, redraw } from "../core/router.js";
import { badge, button, facts, heading, paged, panel, personTag, picture, toast } from "../core/widgets.js";
import { capital, colourOf, moment, whyNoGait } from "../core/words.js";
import { erase, merge, removeExample, rename, split } from "../parts/corrections.js";
import { cameraName, loadCameras } from "../parts/directory.js";
import { enrolAnonymous, enrolFromFiles } from "../parts/enrolment.js";
import { refreshInbox } from "../parts/inbox.js";
import { openSighting } from "../parts/sighting.js";
import { skeleton } from "../parts/skeleton.js";
import { timeline } from "../parts/timeline.js";

const PAGE_SIZE = 24;

function actions(person) {
  async function mergeAndShow() {
    const kept = await merge(person);
    if (kept?.id === person.id) redraw();
    else if (kept) go(`/people/${kept.id}`);
  }
  async function eraseAndLeave() {
    if (!(await erase(person))) return;
    toast("Erased");
    refreshInbox();
    go("/people");
  }
  return [
    person.enrolled
      ? changing("Rename", () => rename(person))
      : changing("Enrol", () => enrolAnonymous(person), { kind: "primary" }),
    h("a.button", { href: link("/search", { person_id: person.id, among: "sightings" }) }, "Find elsewhere"),
    button("Merge", mergeAndShow),
    button("Erase", eraseAndLeave, { kind: "danger" }),
  ];
}

function profile(person) {
  const details = facts({
    Number: person.id,
    "External id": person.external_id,
    "Legal basis": person.legal_basis,
    Enrolled: person.enrolled_at && moment(person.enrolled_at),
    "First seen": person.first_seen && moment(person.first_seen),
    "Last seen": person.last_seen ? moment(person.last_seen) : "Not lately",
    Cameras: person.cameras.map(cameraName).join(", "),
    Sightings: person.tracklets,
  });
  return panel("Details", null, h("div.summary", picture(person.thumbnail, "Their clearest picture"), details));
}

/** From an example if one has gait, else from a sighting. */
async function walkPanel(examples, tracklets, signal) {
  const sources = [
    ...examples.map(({ id, gait }) => ({ gait, path: `/v1/examples/${id}/walk` })),
    ...tracklets.map(({ id, gait }) => ({ gait, path: `/v1/tracklets/${id}/walk` })),
  ];
  const walked = sources.find(({ gait }) => gait === "yes");
  const none = (why) => h("p.muted", `No walk to show${why ? `: ${why}` : ""}.`);
  if (!walked) return panel("Walk", null, none(sources.length ? whyNoGait(sources[0].gait) : ""));
  const played = await api.get(walked.path).then(
    (walk) => skeleton(walk, signal),
    (error) => none(error.message),
  );
  return panel("Walk", null, played);
}

const caption = (place, time, gait) => [
  h("strong", place),
  h("small.muted", moment(time)),
  gait === "yes" && badge("Gait"),
];

function examplesPanel(person, examples) {
  const shot = (example) =>
    h(
      "li.shot",
      picture(example.thumbnail, `Example ${example.id}`),
      caption(example.camera ? cameraName(example.camera) : capital(example.source), example.taken_at, example.gait),
      may("operator") &&
        changing("Remove", () => removeExample(person, example), { "aria-label": `Remove example ${example.id}` }),
    );
  return panel(
    "Examples",
    may("operator") && changing("Add examples", () => enrolFromFiles(person)),
    h(
      "p.muted",
      examples.length ? "Only these define who they are." : "None. They cannot be recognised until one is added.",
    ),
    h("ul.shots", examples.map(shot)),
  );
}

async function sightingsPanel(person, loadPage) {
  const list = h("ul.shots");
  const ticked = () => [...list.querySelectorAll(":checked")].map((box) => box.value);
  const splitOff = changing("Split off", () => split(person, ticked()), { disabled: true });
  list.addEventListener("change", () => (splitOff.disabled = !ticked().length));
  const shot = (tracklet) =>
    h(
      "li",
      h(
        "label.shot",
        may("operator") && h("input", { type: "checkbox", value: tracklet.id }),
        picture(tracklet.thumbnail),
        caption(cameraName(tracklet.camera), tracklet.start, tracklet.gait),
        tracklet.confirmed && badge("Confirmed", "good"),
      ),
    );
  const more = await paged(list, loadPage, shot);
  if (!person.tracklets) return panel("Sightings", null, h("p.muted", "No camera has seen them lately."));
  const exported = h(
    "a.button",
    { href: address("/v1/tracklets.csv", { person_id: person.id }), download: true },
    "Export CSV",
  );
  const advice = may("operator") && h("p.muted", "Tick any that show someone else, and split them off.");
  return panel("Sightings", may("operator") && [exported, splitOff], advice, list, more);
}

export async function personPage({ id, signal }) {
  const [person] = await Promise.all([api.get(`/v1/people/${id}`), loadCameras()]);
  const tracklets = (cursor) => api.get("/v1/tracklets", { person_id: id, limit: PAGE_SIZE, cursor });
  const [examples, journey, latest] = await Promise.all([
    api.get(`/v1/people/${id}/examples`),
    api.get(`/v1/people/${id}/journey`),
    tracklets(),
  ]);
  const lead = person.enrolled ? "Enrolled" : "Anonymous: they are forgotten when their sightings expire.";
  return [
    heading(personTag(person.id, person.name), lead, may("operator") && actions(person)),
    h(
      "div.stack",
      { "--colour": colourOf(person.id) },
      h("div.profile", profile(person), await walkPanel(examples.items, latest.items, signal)),
      journey.stays.length > 0 &&
        panel(
          "Timeline",
          null,
          timeline(journey, (stay) => openSighting(stay.tracklet_ids[0])),
        ),
      person.enrolled && examplesPanel(person, examples.items),
      await sightingsPanel(person, (cursor) => (cursor ? tracklets(cursor) : latest)),
    ),
  ];
}
