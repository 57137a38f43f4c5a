"""Views of a network input that several architectures share."""

from torch import Tensor

from passerby.inference.gait_input import JOINTS
from passerby.inference.joints import COCO_JOINTS, HEAD

PARENTS = [0, 0, 0, 1, 2, 0, 0, 5, 6, 7, 8, 5, 6, 11, 12, 13, 14]  # GaitGraph2's
PARTS = (HEAD, [5, 7, 9], [6, 8, 10], [11, 13, 15], [12, 14, 16])  # the head, each arm and each leg


def joints_of(walks: Tensor) -> Tensor:
    """[B, T, 17, 3]: x, y and confidence."""
    return walks[..., JOINTS].reshape(-1, walks.shape[1], COCO_JOINTS, 3)


def maps_of(walks: Tensor) -> Tensor:
    """[B, 3, T, 17]: the same, channels first."""
    return joints_of(walks).permute(0, 3, 1, 2)
