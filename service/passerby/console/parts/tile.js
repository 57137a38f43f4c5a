// One camera on the wall: its picture, and a button over each person in it.

import { api } from "../core/api.js";
import { fill, h, keyedList, place } from "../core/dom.js";
import { poll } from "../core/poll.js";
import { badge } from "../core/widgets.js";
import { capital, clock, colourOf, nameOf } from "../core/words.js";
import { cameraName, toneOf } from "./directory.js";
import { openSighting } from "./sighting.js";

const FRAME_MS = 200;
const WALL_REQUESTS_PER_S = 40; // a key may make 100, and its holder may have a second screen
const POINTER_HOLD_MS = 1200;
const KEYBOARD_HOLD_MS = 4000;

const polled = new Set(); // the tiles that share the wall's requests

function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return createImageBitmap(new Blob([bytes], { type: "image/jpeg" }));
}

function box({ tracklet_id }) {
  const label = h("span");
  const element = h("button.box", { type: "button", "data-tracklet": tracklet_id }, label);
  element.addEventListener("click", () => openSighting(tracklet_id));
  // With the pointer captured, the click counts even if the person has walked on before the release.
  element.addEventListener("pointerdown", (event) => element.setPointerCapture(event.pointerId));

  function update({ person_id, name, box_xyxy, frame }) {
    const known = person_id !== null;
    place(element, box_xyxy, frame);
    element.disabled = !known;
    element.dataset.person = person_id ?? "";
    element.classList.toggle("named", name !== null);
    element.classList.toggle("at-top", box_xyxy[1] < 0.07 * frame.height);
    element.classList.toggle("at-right", box_xyxy[0] > 0.75 * frame.width);
    element.style.setProperty("--colour", known ? colourOf(person_id) : "white");
    label.textContent = known ? nameOf(person_id, name) : "Not yet identified";
  }
  return { element, update };
}

export function tile(camera, pageSignal) {
  const [title, state, time] = [h("h2"), h("span"), h("time.muted")];
  const [canvas, boxes, cover] = [h("canvas", { "aria-hidden": "true" }), h("div.boxes"), h("p.cover")];
  const frame = h("div.frame", { tabindex: -1 }, canvas, boxes, cover);
  const element = h("section.tile", h("header", title, state, time), h("div.screen", frame));
  const showBoxes = keyedList(boxes, (person) => person.tracklet_id, box);
  const own = new AbortController();
  let [onScreen, heldUntil, shownTime] = [false, 0, null];

  function hold(ms) {
    heldUntil = performance.now() + ms;
    time.textContent = "Held for you to choose";
  }

  function say(text) {
    cover.textContent = text;
    cover.hidden = !text;
    if (!text) return;
    showBoxes([]);
    time.textContent = "";
  }

  async function step() {
    const wanted = onScreen && camera.state === "live";
    polled[wanted ? "add" : "delete"](element);
    if (!wanted) return;
    const view = await api.get(`/v1/cameras/${camera.id}/view`);
    const bitmap = view.time === shownTime ? null : await decode(view.jpeg);
    if (performance.now() >= heldUntil && camera.state === "live") {
      if (bitmap) paint(view, bitmap);
      showBoxes(view.people.map((person) => ({ ...person, frame: view }))); // names change on a still picture too
      say("");
      time.textContent = clock(view.time);
    }
    bitmap?.close();
  }

  function paint(view, bitmap) {
    if (canvas.width !== bitmap.width || canvas.height !== bitmap.height) {
      Object.assign(canvas, { width: bitmap.width, height: bitmap.height });
      element.style.setProperty("--aspect", view.width / view.height);
    }
    canvas.getContext("2d").drawImage(bitmap, 0, 0);
    shownTime = view.time;
  }

  function update(latest) {
    camera = latest;
    element.ariaLabel = title.textContent = cameraName(camera.id);
    fill(state, badge(capital(camera.state), toneOf(camera)));
    if (camera.state !== "live") say(capital(camera.last_error ?? camera.state));
  }

  const watcher = new IntersectionObserver((entries) => (onScreen = entries.at(-1).isIntersecting));
  const stop = () => {
    own.abort();
    watcher.disconnect();
    polled.delete(element);
  };
  watcher.observe(element);
  pageSignal.addEventListener("abort", stop, { signal: own.signal });
  // Only a pointer that moves holds the picture, and never for long: nobody must take an old picture for live.
  boxes.addEventListener("pointermove", (event) => (event.movementX || event.movementY) && hold(POINTER_HOLD_MS));
  boxes.addEventListener("keyup", (event) => event.key === "Tab" && hold(KEYBOARD_HOLD_MS));
  say("Waiting for a picture…");
  const everyMs = () => Math.max(FRAME_MS, (1000 * polled.size) / WALL_REQUESTS_PER_S);
  poll(own.signal, everyMs, step, (error) => error && say(capital(error.message)));
  return { element, update, stop };
}
