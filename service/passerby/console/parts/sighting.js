// What opens when an operator chooses someone on the wall.

import { api, may } from "../core/api.js";
import { dialog } from "../core/dialogs.js";
import { h } from "../core/dom.js";
import { form } from "../core/forms.js";
import { link } from "../core/router.js";
import { facts, personTag, picture, toast } from "../core/widgets.js";
import { capital, clock, score, whyNoGait } from "../core/words.js";
import { cameraName } from "./directory.js";
import { detailFields, showOutcome } from "./enrolment.js";

function summary(tracklet) {
  const { id, person_id, name, gait } = tracklet;
  const details = facts({
    Camera: cameraName(tracklet.camera),
    Since: clock(tracklet.start),
    "Clear views": tracklet.clean_crops,
    Gait: gait === "yes" ? "Recorded" : `None: ${whyNoGait(gait)}`,
    Named: name && (tracklet.confirmed ? "By an operator" : `Automatically, similarity ${score(tracklet.score ?? 0)}`),
  });
  const find = link("/search", { tracklet_id: id, among: "sightings" });
  const actions = h(
    "div.actions",
    may("operator") && h("a.button", { href: find }, "Find elsewhere"),
    h("a.button", { href: `#/people/${person_id}` }, "Open their page"),
  );
  const about = h("div.stack", h("h3", personTag(person_id, name)), details, actions);
  return h("div.summary", picture(tracklet.thumbnail, "The person you chose"), about);
}

function enrolForm(tracklet, close) {
  return form([h("h3.ruled", "Enrol this person"), detailFields()], h("button.primary", "Enrol"), async (details) => {
    close({ ...(await api.form("/v1/enroll", { ...details, tracklet_id: tracklet.id })), name: details.name });
  });
}

let opening = false; // a double click opens one dialog

export async function openSighting(trackletId) {
  if (opening) return;
  opening = true;
  const tracklet = await api.get(`/v1/tracklets/${trackletId}`).catch((error) => toast(capital(error.message), "bad"));
  opening = false;
  if (!tracklet) return;
  const mayEnrol = may("operator") && tracklet.name === null;
  const enrolled = await dialog("Sighting", (close) => [summary(tracklet), mayEnrol && enrolForm(tracklet, close)]);
  if (enrolled) await showOutcome(enrolled);
}
