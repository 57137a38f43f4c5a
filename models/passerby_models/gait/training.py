"""From prepared walks to an ONNX encoder that the service can run."""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from passerby.errors import PasserbyError
from passerby.inference.gait_input import COLUMNS, FRAMES
from passerby.records import Floats
from passerby_models.export import graph
from passerby_models.gait import contrastive
from passerby_models.gait.examples import Examples
from passerby_models.gait.networks.gaitdlf import GaitDlf
from passerby_models.gait.networks.gaitgraph import GaitGraph
from passerby_models.gait.networks.partwise import PartWise
from passerby_models.gait.networks.statistics import StrideStatistics
from passerby_models.gait.projection import Projection, discriminant

NETWORKS: dict[str, Callable[[], nn.Module]] = {"gaitgraph": GaitGraph, "gaitdlf": GaitDlf, "partwise": PartWise}
BATCH_WALKS = 64


class Joined(nn.Module):
    """Several encoders side by side, each with an equal say."""

    def __init__(self, parts: Sequence[nn.Module]) -> None:
        super().__init__()
        self.parts = nn.ModuleList(parts)

    def forward(self, walks: Tensor) -> Tensor:
        return torch.cat([part(walks) for part in self.parts], dim=1) / len(self.parts) ** 0.5


def fit(
    names: Sequence[str], examples: Examples, schedule: contrastive.Schedule, folder: Path, device: torch.device
) -> nn.Module:
    """Train each named encoder by itself, and join them. Checkpoints go in `folder`."""
    if examples.people.max(initial=0) < 1:
        raise PasserbyError("training needs the walks of at least 2 people")
    parts = []
    for name in names:
        if name == "stride":
            network: nn.Module = StrideStatistics()
            values = outputs(network, examples)
            matrix = discriminant(values, examples.people, StrideStatistics.doubts().numpy())
        else:
            torch.manual_seed(schedule.seed)
            network = NETWORKS[name]()
            contrastive.train(network, examples, schedule, folder / f"{name}.pt", device)
            values = outputs(network, examples, at_most=16 * BATCH_WALKS)  # enough for a mean and a scale
            matrix = np.eye(values.shape[1])
        parts.append(nn.Sequential(network, Projection(values, matrix)))
    return Joined(parts).eval()


@torch.inference_mode()
def outputs(network: nn.Module, examples: Examples, at_most: int | None = None) -> Floats:
    inputs = torch.from_numpy(examples.inputs[:: max(len(examples.inputs) // at_most, 1) if at_most else 1])
    return torch.cat([network.eval()(batch.float()) for batch in inputs.split(BATCH_WALKS)]).double().numpy()


def export(encoder: nn.Module) -> bytes:
    """The encoder as an ONNX graph, checked against PyTorch at another batch size."""
    walks = 0.2 * torch.randn(3, FRAMES, COLUMNS, generator=torch.Generator().manual_seed(0))
    exported = graph.trace(encoder, walks[:2], "walks", ["gait"], {0: "batch"})
    with torch.inference_mode():
        graph.check(graph.run(exported, walks.numpy())[0], encoder(walks).numpy())
    return exported.SerializeToString()
