"""OptiGait's seven measurements of a single pose (eq. 10-22), and its camera correction factor (eq. 23)."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from passerby.records import Floats, Walk

# The paper lists the last two as separate features and gives them the same formula.
FEATURES = ("height", "hand", "leg", "step_length", "foot_clearance", "body_wideness", "shoulder_hip_ratio")
LENGTHS = slice(0, 5)  # in pixels; a ratio is the same from any distance, and needs no correction
MIN_CONFIDENCE = 0.3  # of the leg; pose models put hidden joints below this

# Left joints; each right twin is one higher. BlazePose adds heels and toes to COCO's joints.
EAR, SHOULDER, ELBOW, WRIST, HIP, KNEE, ANKLE, HEEL, TOE = range(3, 21, 2)


def pose_features(walk: Walk) -> Floats:
    """[poses, 7], without the poses that do not show a whole side.

    The paper reads the left side. We read whichever side the pose model is surer of, since the left is hidden in
    every walk to the right.
    """
    joints = np.asarray(walk.joints, dtype=np.float64)
    joints = joints[np.isfinite(joints).all(axis=(1, 2))]
    heel, toe = (HEEL, TOE) if joints.shape[1] > TOE else (ANKLE, ANKLE)
    rows = np.arange(len(joints))
    near = (joints[:, EAR + 1 : ANKLE + 2 : 2, 2].sum(axis=1) > joints[:, EAR : ANKLE + 1 : 2, 2].sum(axis=1)) * 1

    def length(*chain: int) -> Floats:
        return np.linalg.norm(np.diff(joints[rows[:, None], near[:, None] + chain, :2], axis=1), axis=2).sum(axis=1)

    def width(joint: int) -> Floats:
        return np.linalg.norm(joints[:, joint, :2] - joints[:, joint + 1, :2], axis=1)

    def from_heel(far_joint: int) -> Floats:
        return np.abs(joints[rows, heel + near, 0] - joints[rows, far_joint + 1 - near, 0])

    ratio = width(SHOULDER) / np.maximum(width(HIP), 1e-3)
    lengths = [length(EAR, heel), length(SHOULDER, ELBOW, WRIST), length(HIP, KNEE, ANKLE)]
    features = np.column_stack([*lengths, from_heel(heel), from_heel(toe), ratio, ratio])
    sure = joints[rows[:, None], near[:, None] + (SHOULDER, HIP, KNEE, ANKLE), 2].min(axis=1) >= MIN_CONFIDENCE
    return features[sure & (features[:, 0] > 0)]


def camera_factors(sightings: Iterable[tuple[str, str, Floats]]) -> dict[str, float]:
    """How much taller each camera shows a person than the first camera does, from (person, camera, features).

    The paper takes one person's mean height in each camera over that in the first. Here everyone seen by two cameras
    has a say, by least squares, which also reaches a camera through others. Cameras that share nobody are taken to
    see people of the same mean height.
    """
    heights: dict[tuple[str, str], list[float]] = defaultdict(list)
    for person, camera, features in sightings:
        heights[person, camera].extend(features[:, 0])
    people, cameras = ([*dict.fromkeys(names)] for names in zip(*heights, strict=True))
    # log height = the camera's log factor + the person's own; a faint pull towards zero on the latter breaks ties
    design = np.array([[c == camera for c in cameras] + [p == person for p in people] for person, camera in heights])
    pull = np.diag([0.0] * len(cameras) + [1e-6] * len(people))
    log_heights = np.log([np.mean(values) for values in heights.values()])
    solved = np.linalg.solve(design.T @ design.astype(float) + pull, design.T @ log_heights)[: len(cameras)]
    return dict(zip(cameras, np.exp(solved - solved[0]).tolist(), strict=True))


def corrected(features: Floats, factor: float) -> Floats:
    scaled = features.copy()
    scaled[:, LENGTHS] /= factor
    return scaled
