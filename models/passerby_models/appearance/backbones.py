"""The appearance backbones that can be trained, GAF-Net's recipe for each, and the file that holds a trained one."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from torch import Tensor, nn

from passerby.errors import PasserbyError
from passerby.inference.catalogue import IMAGENET, SIGNED, Model, Scaling
from passerby.inference.download import Published, Web
from passerby_models.appearance import mgh, osnet, pit, stripes
from passerby_models.export.pixels import FromPixels

TRAINED, PROGRESS = "encoder.pt", "progress.pt"  # in a run's folder
USUAL_HW = (256, 128)
Tensors = Mapping[str, Tensor]


@dataclass(frozen=True)
class Recipe:
    epochs: int
    people: int  # in a batch
    clips: int  # of each
    frames: int = 8
    rate: float = 10**-3.5
    weight_decay: float = 5e-4
    sgd: bool = False  # with momentum and cosine annealing; else Adam, cut tenfold every 100 epochs
    frozen: float = 0.0  # the share of the run in which only the classifiers learn
    margin: float | None = None  # of the triplet loss: 0 for a soft margin, and None for no such loss


@dataclass(frozen=True)
class Backbone:
    build: Callable[[tuple[int, int], Tensors], nn.Module]  # from the input's size, and any tensors that it will load
    parts: tuple[int, ...]  # the lengths of the vector's parts, each of which has losses of its own
    recipe: Recipe
    start: Published | None = None  # ImageNet weights; else it starts from the catalogue's
    scaling: Scaling = IMAGENET
    serves_neck: bool = True
    early: int = 0  # how many of its first layers `adapt` leaves as they are


def _hub(name: str, sha256: str) -> Published:
    url = f"https://huggingface.co/{name}/resolve/main/model.safetensors"
    return Published(f"{name.partition('/')[2]}.safetensors", sha256, (Web(url),))


RESNET50 = _hub("timm/resnet50.a1_in1k", "773525d5821de224f8f30c33377b7a795d7863e08522698200d3217d3f2a41bb")
VIT = _hub("google/vit-base-patch16-224", "1cea07110a4a47edc51420b2dda6f3b8b58e7256e8f44b4ea6aa9696162ccb5d")
HYPERGRAPH_RECIPE = Recipe(300, people=8, clips=4, margin=0.3)

BACKBONES = {
    "osnet": Backbone(lambda _, tensors: osnet.from_tensors(tensors), (osnet.VECTOR_SIZE,), Recipe(60, 6, 1), early=4),
    "resnet18": Backbone(lambda *_: stripes.Stripes(), (stripes.VECTOR_SIZE,), HYPERGRAPH_RECIPE),
    "resnet50": Backbone(lambda *_: mgh.ResNet50(), (mgh.CHANNELS,), HYPERGRAPH_RECIPE, RESNET50),
    "mgh": Backbone(lambda *_: mgh.Mgh(), mgh.WIDTHS, HYPERGRAPH_RECIPE, RESNET50),
    "pit": Backbone(
        lambda size_hw, _: pit.Pit(size_hw),
        (pit.WIDTH,) * pit.PARTS,
        Recipe(120, people=4, clips=4, rate=0.01, weight_decay=1e-4, sgd=True, frozen=5 / 120, margin=0),
        VIT,
        SIGNED,
        serves_neck=False,
    ),
}


class Encoder(nn.Module):
    """A backbone with its preprocessing, and the batch norm through which it is trained."""

    def __init__(self, name: str, size_hw: tuple[int, int], tensors: Tensors) -> None:
        super().__init__()
        self.name, self.size_hw, self.backbone = name, size_hw, BACKBONES[name]
        self.pixels, self.body = FromPixels(self.backbone.scaling), self.backbone.build(size_hw, tensors)
        self.neck = nn.BatchNorm1d(sum(self.backbone.parts))
        self.neck.bias.requires_grad_(False)  # so that people spread around the origin, where cosines tell them apart
        self.takes_clips = isinstance(self.body, mgh.Mgh)

    def features(self, clips: Tensor) -> Tensor:
        """uint8 [N, T, H, W, 3] to [N, D], before the neck."""
        frames = self.pixels(clips.flatten(0, 1))
        if self.takes_clips:
            return self.body(frames.reshape(*clips.shape[:2], 3, *self.size_hw))
        return self.body(frames).unflatten(0, clips.shape[:2]).mean(1)

    def forward(self, images: Tensor) -> Tensor:
        """What is served: from clips, or from [N, H, W, 3] pictures if it does not take clips."""
        features = self.features(images) if self.takes_clips else self.body(self.pixels(images))
        return self.neck(features) if self.backbone.serves_neck else features

    def save(self, path: Path) -> Path:
        draft = path.with_suffix(".draft")
        tensors = {"body": self.body.state_dict(), "neck": self.neck.state_dict()}
        torch.save({"backbone": self.name, "size_hw": self.size_hw, **tensors}, draft)
        return draft.replace(path)


def started(name: str, size_hw: tuple[int, int], weights: Path) -> Encoder:
    """An encoder with a publisher's weights, and a neck that changes nothing yet."""
    if name == "osnet":
        return Encoder(name, size_hw, osnet.load(weights).state_dict()).eval()
    encoder = Encoder(name, size_hw, {})
    encoder.body.start_from(weights)  # type: ignore[operator]
    return encoder.eval()


def load(path: Path) -> Encoder:
    """A file that `Encoder.save` wrote, or one of the OSNet authors'."""
    try:
        saved = torch.load(path, map_location="cpu", weights_only=True)
        if "backbone" not in saved:
            return started("osnet", USUAL_HW, path)
        encoder = Encoder(saved["backbone"], saved["size_hw"], saved["body"])
        encoder.body.load_state_dict(saved["body"])
        encoder.neck.load_state_dict(saved["neck"])
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise PasserbyError(f"{path} is corrupt, or is neither an OSNet checkpoint nor an encoder of ours") from error
    return encoder.eval()


def of(model: Model, source: Path) -> Encoder:
    """The network behind an appearance model that the service can be given."""
    if model.architecture == "described":
        raise PasserbyError(f"{model.name} describes an ONNX graph, which cannot be trained")
    return started(model.architecture, model.size_hw, source) if model.architecture in BACKBONES else load(source)
