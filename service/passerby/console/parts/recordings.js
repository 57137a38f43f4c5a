// Importing a VMS export, and how far each import has come.

import { api } from "../core/api.js";
import { formDialog } from "../core/dialogs.js";
import { fill, h, keyedList } from "../core/dom.js";
import { field } from "../core/forms.js";
import { poll } from "../core/poll.js";
import { badge, button, errorLine, panel } from "../core/widgets.js";
import { capital, count, moment, utc } from "../core/words.js";
import { CAMERA_ID } from "./camera-forms.js";
import { cameraName } from "./directory.js";

const BUSY_MS = 1000;
const IDLE_MS = 3000;
const SHOWN = 10;
const TONES = { waiting: "plain", running: "warn", done: "good", failed: "bad" };

function upload(cameras) {
  const progress = h("progress", { hidden: true, "aria-label": "Uploaded" });
  const fields = [
    field("Video file", "file", { type: "file", required: true }),
    field("Camera", "camera", { ...CAMERA_ID, list: "camera-ids", hint: "The id of the camera that recorded it." }),
    h(
      "datalist",
      { id: "camera-ids" },
      cameras.map(({ id }) => h("option", { value: id })),
    ),
    field("Start", "start", {
      type: "datetime-local",
      step: 1,
      required: true,
      hint: "Of its first frame, in your time zone.",
    }),
    progress,
  ];
  return formDialog("Import a recording", fields, "Import", (values) =>
    api
      .form("/v1/recordings", { ...values, start: utc(values.start) }, (value) =>
        Object.assign(progress, { value, hidden: false }),
      )
      .finally(() => (progress.hidden = true)),
  );
}

function job() {
  const element = h("li.job");
  const update = ({ camera, start, state, progress, tracklets, error }) =>
    fill(
      element,
      h(
        "div.spread",
        h("span", h("strong", cameraName(camera)), ` from ${moment(start)}`),
        badge(capital(state), TONES[state]),
      ),
      h("progress", { value: progress, "aria-label": "Imported" }),
      h("small.muted", error ? capital(error) : count(tracklets, "sighting")),
    );
  return { element, update };
}

export function recordingsPanel(camerasNow, signal) {
  const list = h("ul.stack");
  const show = keyedList(list, ({ id }) => id, job);
  const trouble = errorLine();
  let busy = false;

  async function refresh() {
    const { items } = await api.get("/v1/recordings");
    busy = items.some(({ state }) => state === "waiting" || state === "running");
    show(items.slice(0, SHOWN));
  }

  const add = async () => (await upload(camerasNow())) && refresh();

  poll(signal, () => (busy ? BUSY_MS : IDLE_MS), refresh, trouble.report);
  const about = h(
    "p.muted",
    "The people in an imported recording can be searched like any others. They raise no alerts.",
  );
  return panel("Recordings", button("Import a recording", add), about, trouble.element, list);
}
