"""Turn a choice of models into ONNX files on this machine, downloading and exporting what is missing."""

import hashlib
import importlib.util
import subprocess
import sys
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from passerby.errors import PasserbyError, UnavailableError
from passerby.inference.catalogue import MODELS, Model, Role, named, names_in
from passerby.inference.download import Published, sha256_of

INT8, FP16 = "-int8", "-fp16"
LARGEST_FILE_BYTES = 400_000_000  # anything larger in a weights folder is none of ours, and is not hashed


@dataclass(frozen=True)
class Export:
    model: Model
    path: Path
    cpu_path: Path  # its 8-bit copy, if it has one
    gpu_path: Path  # its 16-bit copy

    @property
    def files(self) -> set[Path]:
        return {self.path, self.cpu_path, self.gpu_path}


def export_name(stem: str, graph: bytes) -> str:
    """The name carries a checksum, since a damaged graph may well load and give wrong answers."""
    return f"{stem}.{hashlib.sha256(graph).hexdigest()[:12]}.onnx"


class Library:
    """Looks in the user's weights folder first, then in the cache, and only then asks the publishers."""

    def __init__(self, cache: Path, weights: Path | None = None) -> None:
        if weights and not weights.is_dir():
            raise PasserbyError(f"weights: {weights} is not a folder")
        self.exports = cache / "models"
        self._downloads = cache / "downloads"
        self._weights = weights
        self._checked: set[Path] = set()

    def provide(self, choice: str, prefer: Collection[str] = (), roles: Iterable[Role] = Role) -> Mapping[Role, Export]:
        """Return an export for each role. Where the choice leaves room, models named in `prefer` win."""
        models = [self.pick(role, names_in(choice)[role], prefer) for role in roles]
        if missing := [model for model in models if not self.export_of(model)]:
            self._export(missing)
        return {model.role: export for model in models if (export := self.export_of(model))}

    def export_of(self, model: Model) -> Export | None:
        path, int8, fp16 = (self._find(model.id + kind) for kind in ("", INT8, FP16))
        return Export(model, path, int8 or path, fp16 or path) if path else None

    def source_of(self, model: Model) -> Path:
        """The file that the model is exported from."""
        return self._supplied(model) or self.obtain(model.file)

    def obtain(self, file: Published) -> Path:
        return self._by_hash.get(file.sha256) or file.fetch(self._downloads)

    def _find(self, stem: str) -> Path | None:
        for folder in filter(None, (self._weights, self.exports)):
            for path in folder.rglob(f"{stem}.*.onnx"):
                if path not in self._checked and path.name != export_name(stem, path.read_bytes()):
                    raise PasserbyError(f"{path} is corrupt: its checksum is wrong; delete or replace it")
                self._checked.add(path)
                return path
        return None

    def pick(self, role: Role, name: str, prefer: Collection[str] = ()) -> Model:
        fitting = named(role, name)
        fitting = [model for model in fitting if model.name in prefer] or fitting
        for model in fitting:
            if self.export_of(model) or self._supplied(model):
                return model
        return fitting[0]

    @cached_property
    def _by_hash(self) -> dict[str, Path]:
        files = self._weights.rglob("*") if self._weights else ()
        return {sha256_of(path): path for path in files if path.is_file() and path.stat().st_size < LARGEST_FILE_BYTES}

    def _supplied(self, model: Model) -> Path | None:
        """The publisher's file, if the user gave it."""
        if model not in MODELS:
            return Path(model.file.filename)
        if found := self._by_hash.get(model.file.sha256):
            return found
        known = {known.file.sha256 for known in MODELS}
        for sha256, path in self._by_hash.items():
            if path.stem == Path(model.file.filename).stem and sha256 not in known:
                raise PasserbyError(f"{path} is corrupt: its SHA-256 is not the publisher's, {model.file.sha256}")
        return None

    def _export(self, models: Iterable[Model]) -> None:
        if not all(map(importlib.util.find_spec, ("torch", "ultralytics", "tflite"))):
            raise UnavailableError(
                "the models are not exported yet, which needs the `models` extra: install passerby[models], "
                "or set PASSERBY_WEIGHTS to a folder of exported models"
            )
        sources = [str(self.source_of(model)) for model in models]
        print("Exporting models to ONNX. This happens once.", file=sys.stderr)
        # A process of its own keeps PyTorch's memory and Ultralytics' AGPL code out of the service.
        command = [sys.executable, "-P", "-m", "passerby_models", "export", "--out", str(self.exports), "--", *sources]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            cause = done.stderr.strip().rpartition("\n")[2].removeprefix("passerby-models: ")
            raise PasserbyError(cause or f"the export stopped with status {done.returncode}")
