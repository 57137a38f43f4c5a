"""Every pretrained model that Passerby knows: its source, hash, licence and preprocessing."""

import hashlib
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from passerby.errors import PasserbyError
from passerby.inference.description import SUFFIXES, Description
from passerby.inference.download import Npm, Published, Web, sha256_of

STRANGER_DISTANCE = "stranger_distance"  # an appearance export's metadata: its cosine distance between two people


class Role(StrEnum):
    """What a model does. Every export takes uint8 RGB `images` [N, height, width, 3] and scales them itself."""

    DETECTOR = "detector"  # gives `boxes` [N, A, 4], xyxy in input pixels, and `scores` [N, A] for "person"
    POSE = "pose"  # gives `joints` [N, 17 or 21, 3]: x and y in input pixels, and confidence
    APPEARANCE = "appearance"  # gives `vectors` [N, D]; it may take clips, [N, frames, height, width, 3]


@dataclass(frozen=True)
class Scaling:
    """The source model takes (pixel / 255 - mean) / spread."""

    mean: tuple[float, float, float]
    spread: tuple[float, float, float]


UNIT = Scaling((0.0, 0.0, 0.0), (1.0, 1.0, 1.0))
SIGNED = Scaling((0.5, 0.5, 0.5), (0.5, 0.5, 0.5))
IMAGENET = Scaling((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))


@dataclass(frozen=True)
class Model:
    name: str
    role: Role
    architecture: str
    file: Published
    licence: str
    scaling: Scaling
    size_hw: tuple[int, int]  # a detector takes any size, usually this many pixels; a user's encoder knows its own
    padding: float = 1.0  # pose: the crop's height over the person's
    sure_score: float = 0.0  # detector: at this score, about nine boxes in ten are people
    faint_score: float = 0.0  # detector: below this a box is noise
    max_overlap: float = 0.0  # detector: boxes with a higher IoU are the same person
    person_px: float = 0.0  # detector: it finds people reliably from this height in its input
    takes_parts: bool = True  # detector: whether it does as well on a part of the picture
    recipe: int = 1  # raise it when an export's output changes

    @property
    def has_int8(self) -> bool:
        """The others are mostly depthwise convolutions, which 8 bits make slower."""
        return self.architecture.startswith("yolo")

    @property
    def id(self) -> str:
        """The source's hash and our recipe, since exported bytes differ from one toolchain to the next."""
        return f"{self.architecture}-{self.file.sha256[:12]}-r{self.recipe}"


def _ultralytics(filename: str, sha256: str) -> Published:
    url = f"https://github.com/ultralytics/assets/releases/download/v8.3.0/{filename}"
    return Published(filename, sha256, (Web(url),))


def _mediapipe(filename: str, sha256: str, npm: Npm) -> Published:
    return Published(filename, sha256, (Web(f"https://storage.googleapis.com/mediapipe-assets/{filename}"), npm))


def _osnet(name: str, file: Published) -> Model:
    return Model(name, Role.APPEARANCE, "osnet", file, "MIT; trained on MSMT17, a research set", IMAGENET, (256, 128))


def _osnet_combineall(width: str, sha256: str) -> Model:
    filename = (
        f"osnet_{width}_msmt17_combineall_256x128_amsgrad_ep150_stp60_lr0.0015_b64_fb10_softmax_labelsmooth_"
        "flip_jitter.pth"
    )
    url = f"https://huggingface.co/kaiyangzhou/osnet/resolve/a5c5cc037c24235cda3b21085b93ad77c9616224/{filename}"
    return _osnet(f"osnet_{width}_combineall", Published(filename, sha256, (Web(url),)))


def _osnet_train_split(width: str, sha256: str) -> Model:
    """The Torchreid zoo keeps these behind a consent page, so they come only from a weights folder."""
    return _osnet(f"osnet_{width}_msmt17", Published(f"osnet_{width}_msmt17.pth", sha256, ()))


def _blazepose(kind: str, sha256: str) -> Model:
    filename = f"pose_landmark_{kind}.tflite"
    file = _mediapipe(filename, sha256, Npm("@mediapipe/pose@0.5.1675469404", filename))
    return Model(f"blazepose_{kind}", Role.POSE, "blazepose", file, "Apache-2.0", UNIT, (256, 256), padding=1.35)


MODELS = (
    Model(
        "yolov8n",
        Role.DETECTOR,
        "yolo",
        _ultralytics("yolov8n.pt", "f59b3d833e2ff32e194b5bb8e08d211dc7c5bdf144b90d2c8412c47ccfc83b36"),
        "AGPL-3.0",
        UNIT,
        (288, 384),
        sure_score=0.45,
        faint_score=0.25,
        max_overlap=0.6,
        person_px=44,
        recipe=2,
    ),
    Model(
        "ssd_mobilenetv2",
        Role.DETECTOR,
        "ssd",
        _mediapipe(
            "object_detection_ssd_mobilenetv2_oidv4_fp16.tflite",
            "d0a5255bf8c4f5a0bc4240741a76c41d5e939f7655078f945f50ab53a9375da6",
            Npm("@mediapipe/objectron@0.4.1675468480", "objectron_solution_packed_assets.data", offset=184),
        ),
        "Apache-2.0",
        SIGNED,
        (300, 300),
        sure_score=0.33,
        faint_score=0.25,
        max_overlap=0.45,
        person_px=100,
        takes_parts=False,
    ),
    Model(
        "yolo11n_pose",
        Role.POSE,
        "yolo_pose",
        _ultralytics("yolo11n-pose.pt", "869e83fcdffdc7371fa4e34cd8e51c838cc729571d1635e5141e3075e9319dc0"),
        "AGPL-3.0",
        UNIT,
        (192, 128),
        padding=1.25,
        recipe=2,
    ),
    _blazepose("full", "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f"),
    _blazepose("lite", "f17bfbecadb61c3be1baa8b8d851cc6619c870a87167b32848ad20db306b9d61"),
    _osnet_combineall("x0_25", "cf55163d78fc44c62c82f85ab62d39f10438679b5abe8c698ae08cfa84aa6e18"),
    _osnet_train_split("x0_25", "6f57607fed9f502b9efed546108132ee715df5a5b6e6932c6269bacb47f59f99"),
    _osnet_combineall("x1_0", "48df972f72887b95cf3b43b3a07c3a7d2398381aea0f9cae64a7ef11d512b727"),
    _osnet_train_split("x1_0", "b7d73dc67c016fd044e4027ff856019496392a7aca8fa0ed56d862a1632c1cf2"),
    Model(
        "resnet18",
        Role.APPEARANCE,
        "resnet18",
        Published(
            "resnet18.a1_in1k.safetensors",
            "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
            (Web("https://huggingface.co/timm/resnet18.a1_in1k/resolve/main/model.safetensors"),),
        ),
        "Apache-2.0",
        IMAGENET,
        (128, 64),
    ),
)

# Each entry is the start of a model's name. Of the models that it fits, the first that is at hand is used.
SETS = {
    "standard": {Role.DETECTOR: "yolov8n", Role.POSE: "yolo11n_pose", Role.APPEARANCE: "osnet"},
    "open": {Role.DETECTOR: "ssd", Role.POSE: "blazepose", Role.APPEARANCE: "resnet18"},
}


def identify(path: Path) -> Model:
    """Return the model whose published file this is. Any other is a user's encoder: a description or a checkpoint."""
    sha256, name, kind = sha256_of(path), str(path.resolve()), "checkpoint"
    if path.suffix.lower() == ".onnx":
        raise PasserbyError(f"{path}: give a YAML description of this graph in its place; see docs/appearance.md")
    if path.suffix.lower() in SUFFIXES:
        described = Description.read(path)
        meaning = sha256_of(described.onnx) + described.model_dump_json(exclude={"onnx"})
        sha256, kind = hashlib.sha256(meaning.encode()).hexdigest(), "described"
    known = next((model for model in MODELS if model.file.sha256 == sha256), None)
    return known or Model(name, Role.APPEARANCE, kind, Published(name, sha256, ()), "unknown", UNIT, (0, 0))


def names_in(choice: str) -> dict[Role, str]:
    """Read a choice such as `open` or `standard,appearance=osnet_x1_0`."""
    wanted = dict(SETS["standard"])
    for part in filter(None, map(str.strip, choice.split(","))):
        key, equals, name = (word.strip() for word in part.partition("="))
        if not equals and key.lower() in SETS:
            wanted = dict(SETS[key.lower()])
        elif name and key in wanted:
            wanted[Role(key)] = name
        else:
            raise PasserbyError(f"models: {part!r} is not standard, open, detector=NAME, pose=NAME or appearance=NAME")
    return wanted


def named(role: Role, name: str) -> list[Model]:
    """The models that fit, best first."""
    if role is Role.APPEARANCE and Path(name).expanduser().is_file():
        return [identify(Path(name).expanduser())]
    known = [model for model in MODELS if model.role is role]
    if fitting := [model for model in known if model.name.startswith(name)]:
        return fitting
    raise PasserbyError(
        f"models: {name!r} is no {role} model and no file; there are {', '.join(m.name for m in known)}"
    )
