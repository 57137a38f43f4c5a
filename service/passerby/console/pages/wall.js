import { may } from "../core/api.js";
import { h, keyedList } from "../core/dom.js";
import { poll } from "../core/poll.js";
import { changing } from "../core/router.js";
import { empty, errorLine, heading } from "../core/widgets.js";
import { addCamera } from "../parts/camera-forms.js";
import { loadCameras } from "../parts/directory.js";
import { lately } from "../parts/lately.js";
import { tile } from "../parts/tile.js";

const REFRESH_MS = 2000;
const MAX_COLUMNS = 4;

/** Pointing at a person, or focusing them, lights them up wherever else they are shown. */
function lightUp(wall, target) {
  const id = target?.closest("[data-person]")?.dataset.person;
  for (const shown of wall.querySelectorAll("[data-person]")) {
    shown.classList.toggle("lit", Boolean(id) && shown.dataset.person === id);
  }
}

function noCameras() {
  if (!may("admin")) return empty("camera", "No cameras yet", "An admin can add one under Cameras.");
  const add = changing("Add camera", addCamera, { kind: "primary" });
  return empty("camera", "No cameras yet", "Add an RTSP or HTTP stream, a video file or a webcam.", add);
}

export async function wallPage({ signal }) {
  const [tiles, none] = [h("div.tiles"), noCameras()];
  const trouble = errorLine("The wall is not live: ");
  const showTiles = keyedList(
    tiles,
    (camera) => camera.id,
    (camera) => tile(camera, signal),
  );

  async function refresh() {
    const cameras = await loadCameras();
    if (signal.aborted) return;
    showTiles(cameras);
    tiles.style.setProperty("--columns", Math.min(Math.ceil(Math.sqrt(cameras.length)), MAX_COLUMNS));
    none.hidden = cameras.length > 0;
  }

  await refresh();
  poll(signal, REFRESH_MS, refresh, trouble.report);
  const wall = h("div.wall", h("div", tiles, none), lately(signal));
  for (const type of ["pointerover", "focusin"]) wall.addEventListener(type, (event) => lightUp(wall, event.target));
  for (const type of ["pointerleave", "focusout"]) wall.addEventListener(type, () => lightUp(wall, null));
  const next = may("operator") ? "enrol them or find them elsewhere" : "see where they have been";
  const lead = `Each person keeps one number and one colour from camera to camera. Choose someone to ${next}.`;
  return [heading("Live", lead), trouble.element, wall];
}
