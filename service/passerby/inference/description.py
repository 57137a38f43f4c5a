"""The short YAML file through which a user's own ONNX encoder plugs in."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError

from passerby.config import Strict, describe, read_yaml
from passerby.errors import PasserbyError

SUFFIXES = (".yaml", ".yml")
Side = Annotated[int, Field(ge=16, le=1024)]
Spread = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Mean = Annotated[float, Field(allow_inf_nan=False)]
AnyCase = BeforeValidator(lambda word: str(word).lower())


class Description(Strict):
    """The graph takes (pixel / 255 - mean) / std. Preprocessing has no default: a wrong guess would pass unseen."""

    onnx: Path
    height: Side
    width: Side
    mean: tuple[Mean, Mean, Mean]  # in the order of `channels`
    std: tuple[Spread, Spread, Spread]
    channels: Annotated[Literal["rgb", "bgr"], AnyCase]
    layout: Annotated[Literal["nchw", "nhwc", "ntchw", "ncthw", "nthwc"], AnyCase] = "nchw"  # t: a clip's frames
    output: str | None = None  # which one holds the vectors, if there are several

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            described = cls.model_validate(read_yaml(path))
        except ValidationError as error:
            raise PasserbyError(f"{path}: {describe(error.errors())}") from None
        return described.model_copy(update={"onnx": path.parent / described.onnx.expanduser()})
