import { api, may } from "../core/api.js";
import { fill, h, keyedList } from "../core/dom.js";
import { check } from "../core/forms.js";
import { badge, button, empty, errorLine, facts, heading, personLink, picture, toast } from "../core/widgets.js";
import { capital, moment, nameOf, score, whyDoubted } from "../core/words.js";
import { cameraName, loadCameras } from "../parts/directory.js";
import { PAGE_SIZE, alertsBefore, inbox, isOpen, refreshInbox } from "../parts/inbox.js";

const VERDICTS = { confirmed: "good", rejected: "bad" };

const side = (content, text) => h("figure", content, h("figcaption.muted", text));

function comparison(alert, exampleOf) {
  const example = h("div", picture(null));
  exampleOf(alert).then((source) => fill(example, picture(source, "The enrolled example")));
  return h("div.compared", side(picture(alert.thumbnail, "The sighting"), "Seen"), side(example, "Enrolled"));
}

function verdictButtons(alert, onJudged) {
  const keep = check("Keep as an example", "as_example", { checked: true });
  async function judge(verb, more) {
    const tracklet = await api.post(`/v1/tracklets/${alert.tracklet_id}/${verb}`, {
      person_id: alert.person_id,
      ...more,
    });
    const name = nameOf(alert.person_id, alert.name);
    if (verb === "reject") toast(`Rejected: that is not ${name}`);
    else toast(tracklet.confirmed ? `Confirmed as ${name}` : "Noted. A second key must confirm it too.");
    await onJudged();
  }
  const confirm = () => judge("confirm", { as_example: keep.control.checked });
  return [
    keep,
    h(
      "div.actions",
      button("Confirm", confirm, { kind: "primary" }),
      button("Reject", () => judge("reject")),
    ),
  ];
}

function card(first, exampleOf, onJudged) {
  const about = h("div.stack");
  let shown = null;
  function update(alert) {
    if (shown === JSON.stringify(alert)) return;
    shown = JSON.stringify(alert);
    const kind = alert.decision === "match" ? badge("Match", "good") : badge("Possible match", "warn");
    const details = facts({
      Camera: cameraName(alert.camera),
      Similarity: alert.score !== null && score(alert.score),
      Time: moment(alert.time),
      Doubt: alert.detail && whyDoubted(alert.detail),
    });
    const verdict = isOpen(alert)
      ? may("operator") && verdictButtons(alert, onJudged)
      : h("div", badge(capital(alert.verdict), VERDICTS[alert.verdict]));
    fill(about, h("div.spread", h("h2", personLink(alert.person_id, alert.name)), kind), details, verdict);
  }
  return { element: h("li.alert.panel", comparison(first, exampleOf), about), update };
}

/** Returns a function that gives an alert's enrolled example, asking once for each person. */
function examplePictures() {
  const asked = new Map();
  return ({ person_id }) => {
    const ask = () =>
      api.get(`/v1/people/${person_id}`).then(
        ({ thumbnail }) => thumbnail,
        () => null,
      );
    if (!asked.has(person_id)) asked.set(person_id, ask());
    return asked.get(person_id);
  };
}

export async function alertsPage({ signal }) {
  await Promise.all([loadCameras(), refreshInbox()]);
  if (!inbox.alerts) throw inbox.error;
  const list = h("ul.alerts", { "aria-label": "Alerts" });
  const none = empty("bell", "Nothing to review", "An alert appears here when a camera sees someone who is enrolled.");
  const judgedToo = check("Show reviewed alerts too", "all", { onchange: draw });
  const more = button("Show older", () => loadOlder(olderPages + 1), { kind: "more" });
  const trouble = errorLine("New alerts may be missing: ");
  const exampleOf = examplePictures();
  const show = keyedList(
    list,
    (alert) => alert.id,
    (alert) => card(alert, exampleOf, refreshInbox),
  );
  let [older, olderPages] = [[], 0];

  async function loadOlder(pages) {
    const found = [];
    for (let page = 0, last = inbox.alerts; page < pages && last.length === PAGE_SIZE; page++) {
      found.push(...(last = await alertsBefore(last.at(-1).cursor)));
    }
    [older, olderPages] = [found, pages];
    draw();
  }

  function draw() {
    const all = [...inbox.alerts, ...older];
    const wanted = judgedToo.control.checked ? all : all.filter(isOpen);
    show(wanted);
    none.hidden = wanted.length > 0;
    more.hidden = all.length < PAGE_SIZE * (olderPages + 1);
    trouble.report(inbox.error);
  }

  inbox.addEventListener("change", () => loadOlder(olderPages).catch(trouble.report), { signal });
  draw();
  const lead = "Compare the pictures before you act. A similarity is not a probability, and clothes can mislead.";
  return [heading("Alerts", lead, judgedToo), trouble.element, list, none, more];
}
