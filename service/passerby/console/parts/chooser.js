// When a file shows several people, the operator says which one is meant.

import { dialog } from "../core/dialogs.js";
import { h, place } from "../core/dom.js";
import { button } from "../core/widgets.js";
import { colourOf } from "../core/words.js";

export const ACCEPTED = "image/*,video/*,.heic,.heif,.mkv";
const MAX_SIDE_PX = 1280;
const SEEK_MS = 5000;

function drawn(source, width, height) {
  const scale = Math.min(1, MAX_SIDE_PX / Math.max(width, height));
  const canvas = h("canvas", { width: Math.round(width * scale), height: Math.round(height * scale) });
  canvas.getContext("2d").drawImage(source, 0, 0, canvas.width, canvas.height);
  return { canvas, width, height };
}

async function photoStill(file) {
  const bitmap = await createImageBitmap(file); // upright by its EXIF, as the server reads it
  const still = drawn(bitmap, bitmap.width, bitmap.height);
  bitmap.close();
  return still;
}

async function clipStill(file, atS) {
  const video = h("video", { src: URL.createObjectURL(file), preload: "auto" });
  try {
    await new Promise((resolve, reject) => {
      video.onloadedmetadata = () => (video.currentTime = atS);
      video.onseeked = resolve;
      video.onerror = reject;
      setTimeout(reject, SEEK_MS);
    });
    return video.videoWidth ? drawn(video, video.videoWidth, video.videoHeight) : null;
  } finally {
    URL.revokeObjectURL(video.src);
  }
}

/** A photo, or a clip at that second, as `{ canvas, width, height }`; null if this browser cannot decode it. */
export const stillOf = (file, atS) => (atS == null ? photoStill(file) : clipStill(file, atS)).catch(() => null);

/** Without a picture, the boxes still show where each person stands. */
function blank(choices) {
  const extent = (side) => 1.1 * Math.max(...choices.map(({ box_xyxy }) => box_xyxy[side]));
  return { canvas: null, width: extent(2), height: extent(3) };
}

function scene(still, choices, pick) {
  const boxes = choices.map(({ choice, box_xyxy }) => {
    const options = { kind: "box", "aria-label": `Choice ${choice + 1}`, "--colour": colourOf(choice + 1) };
    const box = button(h("span", choice + 1), () => pick(choice), options);
    box.classList.toggle("at-top", box_xyxy[1] < 0.07 * still.height);
    return place(box, box_xyxy, still);
  });
  const atS = choices[0].at_s;
  const frame = h("div.frame", { "--aspect": still.width / still.height }, still.canvas, h("div.boxes", boxes));
  return h("figure", frame, atS != null && h("figcaption.muted", `At ${atS.toFixed(1)} s`));
}

/** Resolves with the `choice` to send, or undefined. */
export async function choose(file, choices) {
  const scenes = [];
  for (const atS of new Set(choices.map(({ at_s }) => at_s))) {
    const still = (await stillOf(file, atS)) ?? blank(choices);
    scenes.push({ still, shown: choices.filter(({ at_s }) => at_s === atS) });
  }
  const unseen = scenes.some(({ still }) => !still.canvas);
  return dialog("Which person?", (close) => [
    h("p.muted", `${file.name} shows ${choices.length} people. Choose the one you mean.`),
    unseen && h("p.notice.warn", "This browser cannot show that file, so only their places in it are drawn."),
    h(
      "div.scenes",
      scenes.map(({ still, shown }) => scene(still, shown, close)),
    ),
  ]);
}
