"""COCO's 17 joints by name. Each pair is left, then right."""

COCO_JOINTS = 17
NOSE = 0
EYES = [1, 2]
EARS = [3, 4]
SHOULDERS = [5, 6]
ELBOWS = [7, 8]
WRISTS = [9, 10]
HIPS = [11, 12]
KNEES = [13, 14]
ANKLES = [15, 16]

HEAD = [NOSE, *EYES, *EARS]
BODY = [*SHOULDERS, *ELBOWS, *WRISTS, *HIPS, *KNEES, *ANKLES]
LEFT = list(range(1, COCO_JOINTS, 2))
RIGHT = list(range(2, COCO_JOINTS, 2))
MIRRORED = [NOSE, *(joint for pair in zip(RIGHT, LEFT, strict=True) for joint in pair)]
