// Adding and changing a camera. Each resolves with the camera, or undefined.

import { api } from "../core/api.js";
import { formDialog } from "../core/dialogs.js";
import { field, pair, select } from "../core/forms.js";

const ROTATIONS = [0, 90, 180, 270].map((degrees) => [degrees, degrees ? `${degrees}° clockwise` : "None"]);
export const CAMERA_ID = { required: true, maxlength: 64, pattern: "[A-Za-z0-9][A-Za-z0-9_.\\-]*" };

function fields(camera) {
  // The server never shows a whole source or its credentials again, so empty has to mean unchanged.
  const kept = camera && "Leave empty to keep it.";
  const source = {
    required: !camera,
    placeholder: camera?.source,
    hint: kept ?? "An RTSP or HTTP address, a video file on the server, or webcam:0.",
  };
  const region = {
    value: camera?.region?.map((point) => point.join(",")).join(" "),
    placeholder: "0,0.3 1,0.3 1,1 0,1",
  };
  return [
    pair(
      !camera && field("Id", "id", { ...CAMERA_ID, hint: "Letters, digits, _ . and -" }),
      field("Name", "name", { value: camera?.name, maxlength: 200 }),
    ),
    field("Source", "source", source),
    pair(
      field("Username", "username", { hint: kept }),
      field("Password", "password", { type: "password", autocomplete: "new-password", hint: kept }),
    ),
    pair(
      field("External id", "external_id", { value: camera?.external_id, maxlength: 200, hint: "Its id in your VMS." }),
      select("Rotation", "rotation", ROTATIONS, { value: camera?.rotation }),
    ),
    field("Region", "region", {
      ...region,
      hint: "Corners as x,y from 0 to 1. People whose feet are outside are ignored.",
    }),
  ];
}

function settingsFrom({ id, source, username, password, name, external_id, rotation, region }) {
  const given = Object.entries({ id, source, username, password }).filter(([, value]) => value);
  const corners = region?.trim()
    ? region
        .trim()
        .split(/(?<!,)\s+/)
        .map((point) => point.split(",").map(Number))
    : null;
  return { ...Object.fromEntries(given), name, external_id, rotation: Number(rotation), region: corners };
}

export const addCamera = () =>
  formDialog("Add a camera", fields(), "Add", (values) => api.post("/v1/cameras", settingsFrom(values)));

export const changeCamera = (camera) =>
  formDialog(`Change ${camera.name ?? camera.id}`, fields(camera), "Save", (values) =>
    api.patch(`/v1/cameras/${camera.id}`, settingsFrom(values)),
  );
