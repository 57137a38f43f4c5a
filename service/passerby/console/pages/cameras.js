import { api, may } from "../core/api.js";
import { confirmDialog } from "../core/dialogs.js";
import { fill, h, keyedList } from "../core/dom.js";
import { poll } from "../core/poll.js";
import { badge, button, empty, errorLine, facts, heading, toast } from "../core/widgets.js";
import { capital } from "../core/words.js";
import { addCamera, changeCamera } from "../parts/camera-forms.js";
import { cameraName, loadCameras, toneOf } from "../parts/directory.js";
import { recordingsPanel } from "../parts/recordings.js";

const REFRESH_MS = 2000;

function health(camera) {
  const live = camera.state === "live";
  return facts({
    Rate: live ? `${camera.rate_hz.toFixed(1)} frames/s` : "–",
    Lag: live ? `${camera.lag_s.toFixed(2)} s` : "–",
    Picture: camera.width ? `${camera.width} × ${camera.height}` : "–",
    "Steps shed": camera.shed,
    "Reports lost": camera.lost,
    Reconnects: camera.reconnects,
    Worker: camera.worker ?? (live ? "This server" : "–"),
    "Clock skew": `${camera.skew_s.toFixed(2)} s`,
  });
}

function card(camera, refresh) {
  const path = `/v1/cameras/${camera.id}`;
  const act = (label, action, kind) => button(label, async () => (await action()) && refresh(), { kind });
  const pause = act("Pause", () => api.patch(path, { paused: !camera.paused }));
  const remove = () =>
    confirmDialog(`Remove ${cameraName(camera.id)}?`, "Its sightings stay until they expire.", "Remove", () =>
      api.delete(path),
    );
  const recalibrate = () =>
    confirmDialog(
      "Recalibrate?",
      "Do this after a camera was moved. It learns its view afresh.",
      "Recalibrate",
      async () => {
        await api.post(`${path}/recalibrate`);
        toast("It is being calibrated afresh");
      },
    );
  const actions = [
    act("Change", () => changeCamera(camera)),
    pause,
    act("Recalibrate", recalibrate),
    act("Remove", remove, "danger"),
  ];
  const about = h("div.stack");
  const element = h("li.panel.camera", about, may("admin") && h("div.actions", actions));
  let shown = null;

  function update(latest) {
    camera = latest;
    if (shown === JSON.stringify(camera)) return;
    shown = JSON.stringify(camera);
    element.ariaLabel = cameraName(camera.id);
    pause.textContent = camera.paused ? "Resume" : "Pause";
    fill(
      about,
      h("div.spread", h("h2", cameraName(camera.id)), badge(capital(camera.state), toneOf(camera))),
      h("code.muted", camera.name ? `${camera.id} · ${camera.source}` : camera.source),
      camera.last_error &&
        h(`p.notice.${camera.state === "live" ? "plain" : "bad"}`, `Last error: ${camera.last_error}`),
      health(camera),
    );
  }
  return { element, update };
}

export async function camerasPage({ signal }) {
  const list = h("ul.cameras", { "aria-label": "Cameras" });
  const none = empty("camera", "No cameras yet", "An admin can add an RTSP or HTTP stream, a video file or a webcam.");
  const trouble = errorLine("These figures are old: ");
  const show = keyedList(
    list,
    ({ id }) => id,
    (camera) => card(camera, refresh),
  );
  let cameras = [];

  async function refresh() {
    show((cameras = await loadCameras()));
    none.hidden = cameras.length > 0;
  }

  await refresh();
  poll(signal, REFRESH_MS, refresh, trouble.report);
  const add = may("admin") && button("Add camera", async () => (await addCamera()) && refresh(), { kind: "primary" });
  return [
    heading("Cameras", "A camera that falls behind sheds detection steps rather than showing the past.", add),
    trouble.element,
    h("div.stack", list, none, may("operator") && recordingsPanel(() => cameras, signal)),
  ];
}
