// The site's cameras, and what to call them.

import { api } from "../core/api.js";

const STATE_TONES = { live: "good", connecting: "warn", down: "bad", paused: "plain" };

let names = new Map();

export async function loadCameras() {
  const { items } = await api.get("/v1/cameras");
  names = new Map(items.map(({ id, name }) => [id, name]));
  return items;
}

/** A camera that was removed, or that only a recording names, goes by its id. */
export const cameraName = (id) => names.get(id) ?? id;

export const toneOf = (camera) => STATE_TONES[camera.state];
