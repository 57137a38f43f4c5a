// The people seen lately, each with a picture from every camera that saw them.

import { api } from "../core/api.js";
import { fill, h, keyedList } from "../core/dom.js";
import { poll } from "../core/poll.js";
import { badge, errorLine, personTag, picture } from "../core/widgets.js";
import { ago, colourOf } from "../core/words.js";
import { cameraName } from "./directory.js";
import { openSighting } from "./sighting.js";

const REFRESH_MS = 2000;
const TRACKLETS = 150;
const PEOPLE = 12;
const CAMERAS_A_PERSON = 4;
const LISTED_CROPS = 3; // as in the API's list of people
const STAY_GAP_MS = 10000; // as in its journeys

/** The latest to arrive at a camera come first, so that the order changes only when somebody does. */
function peopleIn(tracklets) {
  const people = new Map();
  for (const tracklet of tracklets.toSorted((a, b) => new Date(a.start) - new Date(b.start))) {
    const { person_id: id, name, camera } = tracklet;
    if (!people.has(id)) people.set(id, { id, name, cameras: new Map(), arrived: 0, last: 0 });
    const person = people.get(id);
    const there = person.cameras.get(camera) ?? [];
    const start = Date.parse(tracklet.start);
    if (!there.length || start - Date.parse(there.at(-1).end) > STAY_GAP_MS) person.arrived = start;
    person.cameras.set(camera, [...there, tracklet]);
    person.last = Math.max(person.last, Date.parse(tracklet.end));
  }
  return [...people.values()].sort((a, b) => b.arrived - a.arrived).slice(0, PEOPLE);
}

const clearest = (tracklets) => tracklets.reduce((best, next) => (next.clean_crops > best.clean_crops ? next : best));

/** It keeps its picture for as long as that is still of this person. */
function glimpse([camera]) {
  const element = h("span.glimpse");
  let shown = null;
  function update([, tracklets]) {
    if (tracklets.some(({ id }) => id === shown?.id)) return;
    shown = clearest(tracklets);
    fill(element, picture(shown.thumbnail), h("small", cameraName(camera)));
  }
  return { element, update };
}

function entry(person) {
  const [about, glimpses] = [h("span.about"), h("span.glimpses")];
  const showGlimpses = keyedList(glimpses, ([camera]) => camera, glimpse);
  const open = () => openSighting(clearest([...person.cameras.values()].flat()).id);
  const options = { type: "button", "data-person": person.id, "--colour": colourOf(person.id), onclick: open };
  function update(latest) {
    person = latest;
    const cameras = person.cameras.size;
    const across = cameras > 1 && badge(`Same id on ${cameras} cameras`, "good");
    fill(about, personTag(person.id, person.name), h("small.muted", `Seen ${ago(person.last)}`), across);
    showGlimpses([...person.cameras].slice(-CAMERAS_A_PERSON));
  }
  return { element: h("li", h("button.passer", options, about, glimpses)), update };
}

export function lately(signal) {
  const [list, nobody] = [h("ul"), h("p.muted", "Loading…")];
  const trouble = errorLine();
  const show = keyedList(list, (person) => person.id, entry);

  async function refresh() {
    const { items } = await api.get("/v1/tracklets", { limit: TRACKLETS, min_clean_crops: LISTED_CROPS });
    const people = peopleIn(items);
    if (list.matches(":hover, :has(:focus-visible)")) {
      // Nobody moves from under the pointer or the focus.
      const order = [...list.children].map((item) => Number(item.firstChild.dataset.person));
      const rank = ({ id }) => (order.includes(id) ? order.indexOf(id) : order.length);
      people.sort((a, b) => rank(a) - rank(b));
    }
    show(people);
    nobody.textContent = "Nobody yet. People appear here once a camera has seen them clearly.";
    nobody.hidden = people.length > 0;
  }

  poll(signal, REFRESH_MS, refresh, trouble.report);
  const options = { "aria-label": "Seen lately", tabindex: -1 };
  return h("aside.lately", options, h("h2", "Seen lately"), trouble.element, nobody, list);
}
