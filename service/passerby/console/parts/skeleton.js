// A walk, played as a stick figure that stays in place.

import { h, svg } from "../core/dom.js";
import { button } from "../core/widgets.js";

// Chains of COCO's joints.
const LIMBS = {
  right: [
    [6, 8, 10],
    [12, 14, 16],
  ],
  trunk: [[5, 6, 12, 11, 5]],
  left: [
    [5, 7, 9],
    [11, 13, 15],
  ],
};
const [HEAD, SHOULDERS, HIPS] = [
  [0, 3, 4],
  [5, 6],
  [11, 12],
];
const MAX_STEP_S = 0.3; // a longer gap between poses is cut to this

const middle = (pose, joints) =>
  [0, 1].map((axis) => joints.reduce((sum, at) => sum + pose[at][axis], 0) / joints.length);

/** With the hips at the origin, and the trunk one unit long on average. */
function centred(poses) {
  const trunkOf = (pose) => {
    const [[ax, ay], [bx, by]] = [middle(pose, SHOULDERS), middle(pose, HIPS)];
    return Math.hypot(ax - bx, ay - by);
  };
  const trunk = poses.reduce((sum, pose) => sum + trunkOf(pose), 0) / poses.length || 1;
  return poses.map((pose) => {
    const [x, y] = middle(pose, HIPS);
    return pose.map((joint) => [(joint[0] - x) / trunk, (joint[1] - y) / trunk]);
  });
}

function poseAt(poses, times, time) {
  const next = Math.max(
    1,
    times.findIndex((at) => at > time),
  );
  const share = (time - times[next - 1]) / (times[next] - times[next - 1]) || 0;
  return poses[next].map((joint, index) =>
    joint.map((to, axis) => share * to + (1 - share) * poses[next - 1][index][axis]),
  );
}

export function skeleton(walk, signal) {
  const poses = centred(walk.joints);
  const times = [0];
  for (let at = 1; at < poses.length; at++) {
    times.push(times[at - 1] + Math.min(walk.times_s[at] - walk.times_s[at - 1], MAX_STEP_S));
  }
  const paths = Object.entries(LIMBS).map(([side, chains]) => ({ path: svg(`path.${side}`), chains }));
  const head = svg("circle", { r: 0.2 });
  const options = { viewBox: "-1.6 -1.9 3.2 4", role: "img", "aria-label": "Their walk, as a skeleton" };
  const figure = svg(
    "svg",
    options,
    paths.map(({ path }) => path),
    head,
  );
  let playing = !matchMedia("(prefers-reduced-motion: reduce)").matches;

  function draw(pose) {
    for (const { path, chains } of paths) {
      path.setAttribute("d", chains.map((chain) => `M${chain.map((joint) => pose[joint]).join("L")}`).join(""));
    }
    const [x, y] = middle(pose, HEAD);
    head.setAttribute("cx", x);
    head.setAttribute("cy", y);
  }

  function tick(nowMs) {
    if (playing) draw(poseAt(poses, times, (nowMs / 1000) % times.at(-1)));
    if (!signal.aborted) requestAnimationFrame(tick);
  }

  const label = () => (playing ? "Pause" : "Play");
  const toggle = button(label(), () => {
    playing = !playing;
    toggle.textContent = label();
  });
  draw(poses[0]);
  if (times.at(-1) > 0) requestAnimationFrame(tick);
  return h("div.skeleton", figure, toggle);
}
