// A query's answer. Matches and near misses are kept apart, and a score is never shown as a percentage.

import { h } from "../core/dom.js";
import { badge, facts, personLink, picture } from "../core/widgets.js";
import { moment, score, whyDoubted, whyGaitUnused } from "../core/words.js";
import { cameraName } from "./directory.js";

const DECISIONS = {
  match: {
    label: "Match",
    tone: "good",
    text: "The evidence passes this site's threshold. Check the pictures before you act.",
  },
  ambiguous: {
    label: "Ambiguous",
    tone: "warn",
    text: "Someone is close, but the evidence is not enough for a match.",
  },
  unknown: { label: "Not a match", tone: "plain", text: "Nobody is close enough." },
};

function result(match) {
  const { label, tone } = DECISIONS[match.decision];
  const where = match.camera ? cameraName(match.camera) : "Uploaded example";
  const parts = facts({
    Similarity: score(match.score),
    Appearance: score(match.appearance),
    Gait: match.gait_unused || match.gait === null ? "Not used" : score(match.gait),
  });
  const about = h(
    "div.stack",
    h("div.spread", personLink(match.person_id, match.name), badge(label, tone)),
    h("small.muted", `${where} · ${moment(match.time)}`),
    parts,
    match.gait_unused && h("small.muted", `Gait was not used. ${whyGaitUnused(match.gait_unused)}`),
    match.reason && h("small.doubt", whyDoubted(match.reason)),
  );
  return h(`li.result.${match.decision}`, picture(match.thumbnail, `${where}, ${moment(match.time)}`), about);
}

export function results(answer) {
  const { label, tone, text } = DECISIONS[answer.decision];
  const listed = answer.matches.filter((match) => match.decision !== "unknown");
  const nearest = answer.matches.filter((match) => match.decision === "unknown");
  const odds = Math.round(1 / answer.false_match_rate).toLocaleString();
  const scale =
    `Scores are similarities, not probabilities. A match needs ${score(answer.threshold)}, ` +
    `which about 1 stranger in ${odds} is expected to reach.`;
  const verdict = answer.decision === "unknown" ? "No match" : label;
  return [
    h(`div.notice.${tone}`, { role: "status" }, h("h2", verdict), h("p", text), h("small.muted", scale)),
    listed.length > 0 && h("ul.results", { "aria-label": "Results" }, listed.map(result)),
    nearest.length > 0 && [
      h("div", h("h2", "Not matches"), h("p.muted", "These are only the nearest. They may all be other people.")),
      h("ul.results", { "aria-label": "Not matches" }, nearest.map(result)),
    ],
  ];
}
