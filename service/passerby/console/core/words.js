// How the API's values read on the screen.

const GOLDEN_ANGLE = 137.508; // neighbouring ids get hues far apart

const NO_GAIT = {
  switched_off: "gait is switched off",
  still_picture: "it is a still picture",
  low_frame_rate: "the frame rate is too low",
  too_small: "the person is too small",
  occluded: "the person was partly hidden",
  too_short: "the walk was too short",
  not_walking: "the person was not walking",
  poor_skeleton: "the joints were unclear",
  already_known: "this camera has just recorded their gait",
  shed_under_load: "the server was too busy",
  appearance: "it uses appearance alone",
  not_calibrated: "too few walks have been seen",
};
const DOUBTS = {
  rule_not_calibrated: "The site has seen too few people to be sure.",
  looks_like_another: "They look almost as much like someone else.",
  appearance_too_old: "The pictures are over 12 hours apart, so clothes prove little, and gait does not vouch for it.",
};
const SIDES = { query: "In the query", gallery: "In this result", rule: "By the fusion rule", site: "On this site" };

export const spaced = (code) => code.replaceAll("_", " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const count = (number, one, many = `${one}s`) => `${number.toLocaleString()} ${number === 1 ? one : many}`;
export const nameOf = (id, name) => name ?? `Person ${id}`;
export const colourOf = (id) => `oklch(${[72, 87, 79][id % 3]}% 0.17 ${((id * GOLDEN_ANGLE) % 360).toFixed(0)})`;
export const score = (value) => value.toFixed(2);
export const whyNoGait = (code) => NO_GAIT[code] ?? spaced(code);

export const whyDoubted = (code) => DOUBTS[code] ?? capital(spaced(code));

export function whyGaitUnused(unused) {
  const [side, code] = unused.split(": ");
  return `${SIDES[side] ?? side}, ${whyNoGait(code)}.`;
}

export const clock = (time) => new Date(time).toLocaleTimeString([], { timeStyle: "medium" });
export const moment = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "medium" });

export function duration(seconds) {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  if (seconds < 5400) return `${Math.round(seconds / 60)} min`;
  return seconds < 172800 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86400)} days`;
}

export function ago(time) {
  const seconds = (Date.now() - new Date(time)) / 1000;
  return seconds < 5 ? "just now" : `${duration(seconds)} ago`;
}

/** A datetime-local field's value, which is in the browser's zone, as the API takes it. */
export const utc = (local) => (local ? new Date(local).toISOString() : null);
