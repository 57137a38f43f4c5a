"""Read a checkpoint of plain tensors without running anything in it.

OSNet's authors published theirs in PyTorch's format from before 1.6, which `weights_only=True` refuses.
"""

import pickle
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import torch

# PyTorch looks up its storage types by itself.
ALLOWED = {"collections.OrderedDict", "torch._utils._rebuild_tensor_v2", "torch._utils._rebuild_parameter"}


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" not in ALLOWED:
            raise pickle.UnpicklingError(f"{module}.{name} is not part of a tensor")
        return super().find_class(module, name)


def _load(file: IO[bytes], encoding: str) -> Any:
    return _Unpickler(file, encoding=encoding).load()


def read_tensors(path: Path) -> dict[str, torch.Tensor]:
    """By name, whether or not they are wrapped in a `state_dict` and prefixed by data-parallel training."""
    only_tensors = SimpleNamespace(__name__=__name__, Unpickler=_Unpickler, load=_load)
    saved = torch.load(path, map_location="cpu", pickle_module=only_tensors, weights_only=False)
    return {name.removeprefix("module."): tensor for name, tensor in saved.get("state_dict", saved).items()}
