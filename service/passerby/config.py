"""Settings: flags beat PASSERBY_* variables, which beat the YAML file. Unknown names are refused."""

import difflib
import re
import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote

import platformdirs
import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError, model_validator

from passerby.errors import PasserbyError

PREFIX = "PASSERBY_"
CAMERA_ID = r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$"

Folder = Annotated[Path, AfterValidator(Path.expanduser)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Label = Annotated[
    str,
    Field(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f\x7f]*$"),
    AfterValidator(lambda text: unicodedata.normalize("NFC", text)),
]
FusionRule = Literal[
    "calibrated",
    "appearance",
    "gait",
    "concat",
    "concat_conditional",
    "pca_concat",
    "pca_concat_conditional",
    "average",
    "average_conditional",
    "threshold",
    "threshold_conditional",
]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True, str_strip_whitespace=True)


def redact(source: str) -> str:
    """A source without its credentials. The query goes too: many cameras take the password there."""
    if "://" not in source:
        return source
    scheme, _, rest = source.partition("://")
    return f"{scheme}://{re.split(r'[?&#;]|(?i:user|pass|pwd|token)[a-z]*=', rest.rpartition('@')[2])[0]}"


class Camera(Strict):
    id: str = Field(pattern=CAMERA_ID)
    source: SecretStr = Field(min_length=1, description="An RTSP or HTTP address, a video file, or webcam:N.")
    name: Label | None = None
    external_id: Label | None = Field(None, description="The camera's id in your VMS.")
    paused: bool = False
    username: str | None = None
    password: SecretStr | None = None
    region: Annotated[list[tuple[Fraction, Fraction]], Field(min_length=3, max_length=100)] | None = Field(
        None, description="A polygon of x, y as fractions of the picture. People whose feet are outside are ignored."
    )
    rotation: int = Field(0, ge=0, le=270, multiple_of=90, description="Degrees clockwise, beyond what it declares.")

    @model_validator(mode="after")
    def _password_has_a_user(self) -> Self:
        if self.password and not self.username:
            raise ValueError("a password needs a username")
        if re.search(r"[\x00-\x1f]", self.source.get_secret_value()):
            raise ValueError("the source holds a control character")
        return self

    def revealed(self) -> dict[str, Any]:
        """Its fields with their secrets: for the store and for workers, and for nothing that is shown."""
        return {name: value.get_secret_value() if isinstance(value, SecretStr) else value for name, value in self}

    @property
    def shown_source(self) -> str:
        return redact(self.source.get_secret_value())

    @property
    def host(self) -> str:
        return self.shown_source.partition("://")[2].partition("/")[0]

    @property
    def address(self) -> str:
        """The source with its credentials: for the decoder, and for nothing that is shown."""
        source = self.source.get_secret_value()
        scheme, separator, rest = source.partition("://")
        typed, at, place = rest.rpartition("@")
        if separator and self.username:
            password = self.password.get_secret_value() if self.password else ""
            return f"{scheme}://{quote(self.username, safe='')}:{quote(password, safe='')}@{place}"
        if at and "/" not in typed.partition(":")[0] and not re.match(r"[^:]*:\d+/", typed):
            return f"{scheme}://{quote(typed, safe=':%')}@{place}"  # people type @, / and # in passwords as they are
        return source


class Settings(Strict):
    data: Folder = Field(platformdirs.user_data_path("passerby"), description="the data folder")
    cache: Folder = Field(platformdirs.user_cache_path("passerby"), description="where downloads and exports are kept")
    weights: Folder | None = Field(None, description="a folder of weights or exports, used in place of downloads")
    models: str | None = Field(None, description="standard, open, or a choice for each role")
    device: Literal["auto", "cpu", "cuda"] = Field("auto", description="cuda refuses to start without a working GPU")
    processes: int | None = Field(None, ge=1, le=256, description="for cameras; by default up to half the cores, or 2")
    host: str = Field("127.0.0.1", description="the address to listen on")
    port: int = Field(8000, ge=0, le=65535, description="the port to listen on; 0 takes a free one")
    api_key: SecretStr | None = Field(None, min_length=1, description="the admin key; else one is made at first start")
    detections_per_s: float = Field(
        5.0, ge=1, le=30, description="more follows fast people through crowds better, and costs time in proportion"
    )
    gait: bool = Field(True, description="whether to compute and store gait")
    anonymous: bool = Field(True, description="whether to follow and store people who match nobody enrolled")
    fusion: FusionRule = Field("calibrated", description="how matching joins appearance and gait")
    gait_weight: Fraction | None = Field(None, description="gait's share, for the fusion rules that take one")
    false_match_rate: float = Field(
        0.05, gt=0, le=0.2, description="at most how often a query's stranger matches anyone; less gives more unknowns"
    )
    false_alert_rate: float = Field(
        0.005,
        gt=0,
        le=0.2,
        description="the same for each tracklet of a camera, before it is named and raises an alert",
    )
    retention_hours: float = Field(72, gt=0, le=24 * 366, description="how long sightings are kept")
    legal_basis: Label = Field("not stated", description="recorded for each enrolment that gives none of its own")
    audit_days: float = Field(366, ge=183, le=36600, description="how long the audit log is kept")
    disk_budget_gb: float = Field(50, gt=0, le=1e6, description="past this, the oldest sightings expire early")
    visit_gap_s: float = Field(120, ge=1, le=86400, description="someone unseen for this long starts a new visit")
    confirmations: int = Field(1, ge=1, le=2, description="how many different keys must confirm a match")
    requests_per_s: float = Field(100, gt=0, le=1e6, description="the most that one key may make, on average")
    redis: SecretStr | None = Field(None, description="a redis:// or rediss:// address; cameras then run in workers")
    capacity: float | None = Field(None, gt=0, le=1e4, description="a worker's share of cameras; by default its cores")
    mqtt: SecretStr | None = Field(None, description="an mqtt:// or mqtts:// address, with a topic as its path")
    cameras: list[Camera] = Field([], description="cameras to watch; only in the YAML file")

    @model_validator(mode="after")
    def _camera_ids_differ(self) -> Self:
        ids = [camera.id for camera in self.cameras]
        if repeated := {id for id in ids if ids.count(id) > 1}:
            raise ValueError(f"two cameras have the id {repeated.pop()}")
        return self


def describe(problems: Sequence[Mapping[str, Any]]) -> str:
    """Pydantic's findings in one line, without the values: they may be secrets."""
    return "; ".join(
        f"{'.'.join(map(str, problem['loc']))}: {problem['msg'].removeprefix('Value error, ')}".removeprefix(": ")
        for problem in problems
    )


def _refuse_unknown(name: str, written: str) -> None:
    if name not in Settings.model_fields:
        near = difflib.get_close_matches(name, Settings.model_fields, 1)
        raise PasserbyError(f"unknown setting {written}" + (f"; did you mean {near[0]}?" if near else ""))


class _Loader(yaml.BaseLoader):
    """It keeps every value as typed: a password of 0123 or a camera called "no" stays text."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping, names = super().construct_mapping(node, deep), set()
        for key, _ in node.value:
            if key.value in names:
                raise yaml.MarkedYAMLError(problem=f"{key.value} is given twice", problem_mark=key.start_mark)
            names.add(key.value)
        return mapping


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        values = yaml.load(path.read_bytes(), _Loader) or {}
    except RecursionError:
        raise PasserbyError(f"{path} is nested too deeply") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise PasserbyError(f"{path}, line {line}: not valid YAML: {error.problem}") from None
    except yaml.YAMLError:
        raise PasserbyError(f"{path} is not UTF-8 or UTF-16 text") from None
    if not isinstance(values, dict):
        raise PasserbyError(f"{path} must hold `name: value` lines")
    return {name: value for name, value in values.items() if value != ""}


def load_settings(flags: Mapping[str, Any], environment: Mapping[str, str], file: Path | None = None) -> Settings:
    variables = {
        name.removeprefix(PREFIX).lower(): value for name, value in environment.items() if name.startswith(PREFIX)
    }
    named = variables.pop("config", "")
    for name in variables:
        _refuse_unknown(name, PREFIX + name.upper())
    values = read_yaml(Path(file or named)) if file or named else {}
    for name in values:
        _refuse_unknown(name, f"{name} in {file or named}")
    values |= {name: value for given in (variables, flags) for name, value in given.items() if value not in (None, "")}
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        raise PasserbyError(f"setting {describe(error.errors())}") from None
