// A journey: a lane for each camera, with a bar for each stay.

import { h } from "../core/dom.js";
import { clock, duration, moment } from "../core/words.js";
import { cameraName } from "./directory.js";

const DAY_MS = 86400000;

export function timeline({ stays, truncated }, onChoose) {
  const first = Date.parse(stays[0].start);
  const span = Math.max(...stays.map((stay) => Date.parse(stay.end) - first), 1000);

  function bar(stay) {
    const [start, end] = [Date.parse(stay.start), Date.parse(stay.end)];
    const text = `${cameraName(stay.camera)}, ${moment(start)}, for ${duration((end - start) / 1000)}`;
    const where = { "--from": (start - first) / span, "--length": (end - start) / span };
    return h("button.stay", {
      type: "button",
      title: text,
      "aria-label": text,
      onclick: () => onChoose(stay),
      ...where,
    });
  }

  const lanes = [...new Set(stays.map((stay) => stay.camera))].map((camera) => [
    h("span.lane-name", cameraName(camera)),
    h("div.lane", stays.filter((stay) => stay.camera === camera).map(bar)),
  ]);
  const label = Date.now() - first > DAY_MS / 2 ? moment : clock;
  const axis = h(
    "div.spread",
    [0, 0.5, 1].map((share) => h("small.muted", label(first + share * span))),
  );
  return [h("div.timeline", lanes, h("span"), axis), truncated && h("p.muted", "Earlier stays are left out.")];
}
