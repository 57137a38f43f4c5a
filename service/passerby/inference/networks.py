"""The four networks that a process shares among all its cameras and uploads."""

import logging
from collections.abc import Mapping

import cv2

from passerby.inference.appearance import AppearanceEncoder
from passerby.inference.catalogue import Role
from passerby.inference.detector import Detector
from passerby.inference.gait import GAIT_MODEL, GAIT_MODEL_ID, GaitEncoder
from passerby.inference.library import Export
from passerby.inference.pose import PoseEstimator
from passerby.inference.sessions import Network, Runtime
from passerby.records import Encoders

CPU_BATCH = 4  # on a CPU, larger batches are no faster a crop, and hold more memory

log = logging.getLogger(__name__)


def open_export(export: Export, runtime: Runtime, cpu_batch: int = CPU_BATCH) -> Network:
    return runtime.open(export.cpu_path, cpu_batch, export.gpu_path)


class Networks:
    def __init__(self, exports: Mapping[Role, Export], runtime: Runtime) -> None:
        cv2.setNumThreads(1)  # cameras already spread over the cores
        detector, pose, appearance = (exports[role] for role in (Role.DETECTOR, Role.POSE, Role.APPEARANCE))
        looks, gaits = open_export(appearance, runtime), runtime.open(GAIT_MODEL, 1)
        self.detector = Detector(detector.model, open_export(detector, runtime, 1), runtime.on_gpu)
        self.pose = PoseEstimator(pose.model, open_export(pose, runtime))
        self.appearance = AppearanceEncoder(looks)
        self.gait = GaitEncoder(gaits)
        self.exports = exports
        self.names = {role.value: export.model.name for role, export in exports.items()}
        self.device = "cuda" if runtime.on_gpu else "cpu"
        self.encoders = Encoders(
            f"{appearance.model.id}+{pose.model.architecture}+{GAIT_MODEL_ID}",
            looks.output_size(),
            gaits.output_size(),
            self.appearance.stranger_distance,
        )
        if runtime.on_gpu:
            self.detector.warm_up()
        log.info("models: %s, on %s", ", ".join(self.names.values()), self.device)
