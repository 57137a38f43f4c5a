"""OSNet (Zhou et al., ICCV 2019) at any width, and OSNet-AIN. Attribute names are those of the authors' tensors."""

from collections import OrderedDict
from collections.abc import Mapping
from pathlib import Path

from torch import Tensor, nn

from passerby.errors import PasserbyError
from passerby_models.appearance.checkpoint import read_tensors

FULL_WIDTHS = (64, 256, 384, 512)
STREAMS = 4
VECTOR_SIZE = 512
AIN_NORMALISED_BLOCKS = ((True, True), (False, True), (True, False))  # by stage: where instance norm was searched to go


def _unit(inputs: int, outputs: int, norm: nn.Module | None, relu: bool, kernel: int = 1, stride: int = 1) -> nn.Module:
    conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(OrderedDict(conv=conv, bn=norm or nn.Identity(), relu=nn.ReLU() if relu else nn.Identity()))


def _pointwise(inputs: int, outputs: int, relu: bool = True) -> nn.Module:
    return _unit(inputs, outputs, nn.BatchNorm2d(outputs), relu)


def _light(width: int) -> nn.Module:
    mix = nn.Conv2d(width, width, 1, bias=False)
    spread = nn.Conv2d(width, width, 3, padding=1, groups=width, bias=False)
    return nn.Sequential(OrderedDict(conv1=mix, conv2=spread, bn=nn.BatchNorm2d(width), relu=nn.ReLU()))


def _stream(width: int, depth: int) -> nn.Module:
    return nn.Sequential(OrderedDict(layers=nn.Sequential(*(_light(width) for _ in range(depth)))))


class Gate(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.fc1 = nn.Conv2d(width, width // 16, 1)
        self.fc2 = nn.Conv2d(width // 16, width, 1)

    def forward(self, maps: Tensor) -> Tensor:
        return maps * self.fc2(self.fc1(nn.functional.adaptive_avg_pool2d(maps, 1)).relu()).sigmoid()


class Block(nn.Module):
    """Streams with receptive fields of 3, 5, 7 and 9 pixels, mixed by one shared gate."""

    def __init__(self, inputs: int, outputs: int, instance_norm: bool) -> None:
        super().__init__()
        inner = outputs // 4
        self.conv1 = _pointwise(inputs, inner)
        self.conv2 = nn.ModuleList(_stream(inner, depth + 1) for depth in range(STREAMS))
        self.gate = Gate(inner)
        self.conv3 = _unit(inner, outputs, None if instance_norm else nn.BatchNorm2d(outputs), relu=False)
        self.IN = nn.InstanceNorm2d(outputs, affine=True) if instance_norm else nn.Identity()
        self.downsample = _pointwise(inputs, outputs, relu=False) if inputs != outputs else nn.Identity()

    def forward(self, maps: Tensor) -> Tensor:
        narrow = self.conv1(maps)
        first, *others = (self.gate(stream(narrow)) for stream in self.conv2)
        return (self.IN(self.conv3(sum(others, first))) + self.downsample(maps)).relu()


class OSNet(nn.Sequential):
    """[N, 3, 256, 128] to [N, 512]."""

    def __init__(self, width: float = 1.0, ain: bool = False) -> None:
        widths = [round(full * width) for full in FULL_WIDTHS]
        stem_norm = nn.InstanceNorm2d(widths[0], affine=True) if ain else nn.BatchNorm2d(widths[0])
        layers = OrderedDict(conv1=_unit(3, widths[0], stem_norm, True, 7, 2), maxpool=nn.MaxPool2d(3, 2, 1))
        for stage, (first, second) in enumerate(AIN_NORMALISED_BLOCKS):
            inputs, outputs = widths[stage : stage + 2]
            blocks = Block(inputs, outputs, ain and first), Block(outputs, outputs, ain and second)
            layers[f"conv{stage + 2}"] = nn.Sequential(*blocks)
            if stage < 2:
                layers[f"pool{stage + 2}"] = nn.Sequential(_pointwise(outputs, outputs), nn.AvgPool2d(2))
        layers["conv5"] = _pointwise(widths[3], widths[3])
        layers["mean"] = nn.Sequential(nn.AdaptiveAvgPool2d(1), nn.Flatten())
        layers["fc"] = nn.Sequential(nn.Linear(widths[3], VECTOR_SIZE), nn.BatchNorm1d(VECTOR_SIZE), nn.ReLU())
        super().__init__(layers)


# The authors named the same layers differently in OSNet and in OSNet-AIN; the classes above follow AIN.
_RENAMED = {
    ".conv2a.": ".conv2.0.layers.0.",
    ".conv2b.": ".conv2.1.layers.",
    ".conv2c.": ".conv2.2.layers.",
    ".conv2d.": ".conv2.3.layers.",
    "^conv2.2.": "^pool2.",
    "^conv3.2.": "^pool3.",
}


def _our_name(name: str) -> str:
    name = "^" + name
    for theirs, ours in _RENAMED.items():
        name = name.replace(theirs, ours)
    return name[1:]


def from_tensors(tensors: Mapping[str, Tensor]) -> OSNet:
    """Build the OSNet that these tensors belong to."""
    state = {_our_name(name): tensor for name, tensor in tensors.items() if "classifier." not in name}
    network = OSNet(len(state["conv1.conv.weight"]) / FULL_WIDTHS[0], ain="conv2.0.IN.weight" in state)
    network.load_state_dict(state)
    return network.eval()


def load(path: Path) -> OSNet:
    try:
        return from_tensors(read_tensors(path))
    except Exception as error:  # a damaged pickle can raise nearly anything
        raise PasserbyError(f"{path} is corrupt, or is not an OSNet checkpoint of plain tensors") from error
