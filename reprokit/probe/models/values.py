"""Save the values of a model's tensors as they are made, so that few are in memory at once."""

from __future__ import annotations

import importlib
import os
import tempfile
from collections.abc import Sequence
from typing import Any

from .description import Tensor

OPEN_SIZE = 2
"""For a dimension that neither the model nor a call has settled."""


def numpy() -> Any:
    return importlib.import_module("numpy")


def is_plain(dtype: Any) -> bool:
    """Whether numpy alone can save it and spell it."""
    return str(dtype).rstrip("0123456789") in ("bool", "int", "uint", "float")


def seeded(shape: Sequence[int], dtype: str) -> Any:
    """Integers are 0, which is a valid index into anything."""
    normal = numpy().random.default_rng(len(shape)).standard_normal(tuple(shape))
    return numpy().asarray(normal if dtype.startswith("float") else normal * 0).astype(dtype)


def reason(error: BaseException) -> str:
    while error.__cause__:
        error = error.__cause__
    return f"{type(error).__name__}: {error}".partition("\n")[0][:200]


class Values:
    def __init__(self, parent: str) -> None:
        self.folder = tempfile.mkdtemp(dir=parent)
        self.tensors: dict[str, Tensor] = {}
        self._saved = 0

    def new_file(self, suffix: str) -> str:
        self._saved += 1
        return os.path.join(self.folder, f"{self._saved}{suffix}")

    def save(self, name: str, value: Any, **facts: Any) -> None:
        np = numpy()
        if isinstance(value, (np.ndarray, np.generic)) and is_plain(value.dtype):
            file = self.new_file(".npy")
            np.save(file, value)
            self.tensors[name] = Tensor(list(value.shape), str(value.dtype), file=file, **facts)

    def declare(self, name: str, shape: Sequence[int], dtype: str, **facts: Any) -> None:
        if is_plain(dtype):
            self.tensors[name] = Tensor(list(shape), dtype, **facts)
