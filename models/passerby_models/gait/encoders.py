"""Open any gait encoder behind the service's own preparation, and run it over many walks."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from passerby.errors import PasserbyError
from passerby.inference.gait import GAIT_MODEL, GaitEncoder
from passerby.inference.gait_input import COLUMNS, FRAMES
from passerby.records import Floats, NoGait, Walk
from passerby_models.gait.datasets.walk_file import read_arrays

RUN_MODEL = "gait.onnx"  # in the folder of a training run


@dataclass(frozen=True, eq=False)
class Encoded:
    vectors: Floats  # [N, G], NaN where a walk has no gait
    qualities: Floats  # [N], 0 there
    reasons: list[NoGait | None]


def embed(walks: Sequence[Walk], encoder: str | Path = "shipped") -> Encoded:
    """`encoder` is `shipped`, `statistics`, `bones`, a training run's folder, an .onnx file, or an .npz file of
    the tensors of a GaitGraph checkpoint."""
    session = _session(_graph(encoder), encoder)
    name = session.get_inputs()[0].name

    def run(inputs: NDArray[Any]) -> list[NDArray[Any]]:
        return session.run(None, {name: inputs})

    width = run(np.zeros((1, FRAMES, COLUMNS), np.float32))[0].shape[1]
    vectors, qualities = np.full((len(walks), width), np.nan, np.float32), np.zeros(len(walks))
    gaits = list(map(GaitEncoder(run).encode, walks))
    for row, gait in enumerate(gaits):
        if not isinstance(gait, NoGait):
            vectors[row], qualities[row] = gait.vector, gait.quality
    return Encoded(vectors, qualities, [gait if isinstance(gait, NoGait) else None for gait in gaits])


def _graph(encoder: str | Path) -> bytes:
    path = GAIT_MODEL if encoder == "shipped" else Path(encoder)
    if encoder in ("statistics", "bones") or path.suffix == ".npz":
        return _baseline(encoder)
    path = path / RUN_MODEL if path.is_dir() else path
    if not path.is_file():
        raise PasserbyError(f"no gait encoder at {path}: give shipped, statistics, bones, a run's folder or a file")
    return path.read_bytes()


def _baseline(encoder: str | Path) -> bytes:
    import torch  # only these need it

    from passerby_models.gait.networks.gaitgraph import GaitGraph
    from passerby_models.gait.networks.statistics import BoneLengths, JointStatistics
    from passerby_models.gait.training import export

    if encoder in ("statistics", "bones"):
        return export(JointStatistics() if encoder == "statistics" else BoneLengths())
    network = GaitGraph()
    try:
        network.load_published({name: torch.tensor(array) for name, array in read_arrays(Path(encoder)).items()})
    except (RuntimeError, TypeError) as error:
        raise PasserbyError(f"{encoder} does not hold the tensors of a GaitGraph checkpoint") from error
    return export(network)


def _session(graph: bytes, encoder: str | Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # one walk is too little work to share
    try:
        session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors share no base class
        raise PasserbyError(f"{encoder} is not an ONNX graph") from error
    if [given.shape[1:] for given in session.get_inputs()] != [[FRAMES, COLUMNS]]:
        raise PasserbyError(f"{encoder} is not a gait encoder: it must take one input, [batch, {FRAMES}, {COLUMNS}]")
    return session
