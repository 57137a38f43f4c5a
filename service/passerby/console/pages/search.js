import { api } from "../core/api.js";
import { fill, h } from "../core/dom.js";
import { check, field, group, select, valuesOf } from "../core/forms.js";
import { icon } from "../core/icons.js";
import { remember } from "../core/router.js";
import { button, empty, heading, latestInto, personTag, picture } from "../core/widgets.js";
import { utc } from "../core/words.js";
import { ACCEPTED, choose, stillOf } from "../parts/chooser.js";
import { cameraName, loadCameras } from "../parts/directory.js";
import { results } from "../parts/results.js";

const LIMIT = 24;
const AMONG = [
  ["enrolled", "Enrolled people"],
  ["sightings", "Past sightings"],
];

/** The tracklet or person that the address names, as `{ asked, shown }`. */
async function linkedSubject(query) {
  for (const [name, path] of [
    ["tracklet_id", "tracklets"],
    ["person_id", "people"],
  ]) {
    if (!query.has(name)) continue;
    const found = await api.get(`/v1/${path}/${encodeURIComponent(query.get(name))}`);
    const shown = [picture(found.thumbnail, "Who is searched for"), personTag(found.person_id ?? found.id, found.name)];
    return { asked: { [name]: found.id }, shown };
  }
  return null;
}

function filterForm(cameras, among) {
  return h(
    "form.stack",
    select("Search among", "among", AMONG, { value: among }),
    cameras.length > 0 &&
      group(
        "Only these cameras",
        cameras.map(({ id }) => check(cameraName(id), "camera", { value: id })),
      ),
    field("From", "since", { type: "datetime-local" }),
    field("Until", "until", { type: "datetime-local" }),
    check("Also list the nearest that are not matches", "include_unknown", { value: "true" }),
  );
}

/** Gives `take` each file that is chosen, or dropped or pasted anywhere on the page. */
function dropZone(preview, take, signal) {
  const input = h("input.unseen", { type: "file", accept: ACCEPTED, "aria-label": "Photo or clip" });
  const zone = h(
    "label.drop",
    input,
    preview,
    h("strong", "Choose a photo or clip"),
    h("small.muted", "or drop or paste one"),
  );
  const offer = (files) => files?.length && take(files[0]);
  const on = (type, listener) => window.addEventListener(type, listener, { signal });
  input.addEventListener("change", () => {
    offer(input.files);
    input.value = ""; // so that the same file can be chosen again
  });
  on("paste", (event) => offer(event.clipboardData.files));
  on("drop", (event) => offer(event.dataTransfer.files));
  for (const type of ["dragover", "dragleave", "drop"])
    on(type, () => zone.classList.toggle("over", type === "dragover"));
  return zone;
}

export async function searchPage({ query, signal }) {
  const [cameras, linked] = await Promise.all([loadCameras(), linkedSubject(query)]);
  const filters = filterForm(cameras, query.get("among"));
  const preview = h("span.preview", linked?.shown ?? icon("upload"));
  const answer = h(
    "div.stack",
    empty("search", "Who is this?", "Give a photo or a clip that shows a person from head to feet."),
  );
  const show = latestInto(answer, "Searching…");
  const chooseAgain = button("Choose someone else in it", () => pick(), { hidden: true });
  let [asked, choices] = [linked?.asked, null];

  async function ask() {
    const [own, values] = [asked, valuesOf(filters)];
    const narrowed = { ...values, camera: values.all("camera"), since: utc(values.since), until: utc(values.until) };
    try {
      return results(await api.form("/v1/query", { ...own, ...narrowed, limit: LIMIT }));
    } catch (error) {
      if (!error.choices || own !== asked || signal.aborted) throw error;
      choices = error.choices;
      pick();
      return empty(
        "person",
        "It shows several people",
        "Say which one to search for.",
        button("Choose a person", pick),
      );
    }
  }

  const search = () => asked && show(ask);

  async function showFile(file, chosen) {
    const still = await stillOf(file, chosen?.at_s ?? (file.type.startsWith("video/") ? 0.1 : null));
    if (asked.file !== file) return;
    if (still && chosen) {
      const context = still.canvas.getContext("2d");
      const [left, top, right, bottom] = chosen.box_xyxy.map((at) => (at * still.canvas.width) / still.width);
      Object.assign(context, { strokeStyle: "#4fd8c0", lineWidth: still.canvas.width / 120 });
      context.strokeRect(left, top, right - left, bottom - top);
    }
    fill(preview, still?.canvas, h("small", file.name));
  }

  async function pick() {
    const { file } = asked;
    const choice = await choose(file, choices);
    if (choice === undefined || asked.file !== file) return;
    asked = { file, choice };
    chooseAgain.hidden = false;
    showFile(file, choices[choice]);
    search();
  }

  function take(file) {
    asked = { file };
    chooseAgain.hidden = true;
    remember("/search");
    showFile(file);
    search();
    answer.scrollIntoView({ block: "nearest" }); // on a phone it lies under the filters
  }

  filters.addEventListener("change", search);
  filters.addEventListener("submit", (event) => event.preventDefault());
  search();
  return [
    heading("Search", "Find out who someone is, or where else they were seen."),
    h("div.search", h("div.panel.stack", dropZone(preview, take, signal), chooseAgain, filters), answer),
  ];
}
