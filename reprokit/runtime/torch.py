"""Choose a build of torch. PyPI's build for Linux brings about 3 GB of CUDA libraries with it."""

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from packaging.version import Version

from reprokit.bundle.versions import TORCH_INDEX, TORCH_PACKAGES
from reprokit.runtime.index import indexes_are_off
from reprokit.runtime.model import RuntimeUnavailable
from reprokit.runtime.resolver import Resolver, plain_pins

INDEX_VARIABLE = "REPROKIT_TORCH_INDEX"
GPU_LIBRARIES = re.compile(r"nvidia-(?!ml-py).*|cuda-toolkit|(pytorch-)?triton(-rocm)?")
"""These come with a GPU build of torch."""


@dataclass(frozen=True)
class TorchNeeds:
    gpu: bool = False
    """The script puts tensors on a GPU, so a CPU build will not do."""
    any_version: bool = False
    """A CPU build of another version is better than no answer. This is so for an imported report."""
    own_python: Path | None = None
    """This interpreter of the user's may already have the torch that is wanted."""


@dataclass(frozen=True)
class Attempt:
    requirements: Sequence[str]
    options: Sequence[str] = ()
    """uv's options that say where else to look."""


def torch_pins(requirements: Sequence[str]) -> dict[str, str]:
    """Return the version asked for of each of torch's packages. It is empty when any will do."""
    return {name: version for name, version in plain_pins(requirements).items() if name in TORCH_PACKAGES}


def with_pins(requirements: Sequence[str], pins: Mapping[str, str]) -> list[str]:
    others = [line for line in requirements if line.partition("==")[0] not in pins]
    return others + [f"{name}=={version}" if version else name for name, version in pins.items()]


def _places(pins: Mapping[str, str], variant: str) -> Iterator[list[str]]:
    """The user's own index comes first. PyTorch's is asked only for the pages of these packages."""
    yield []
    index = os.environ.get(INDEX_VARIABLE, "" if indexes_are_off() else TORCH_INDEX).rstrip("/")
    if index and variant:
        yield [f"--find-links={index}/{variant}/{name}/" for name in pins]


def attempts(requirements: Sequence[str], needs: TorchNeeds, resolver: Resolver) -> Iterator[Attempt]:
    """Yield the ways to install `requirements`, starting with the one closest to what was asked for."""
    pins = torch_pins(requirements)
    pinned = next(filter(None, pins.values()), None)
    public = {name: version and Version(version).public for name, version in pins.items()}
    if pinned:
        yield from (Attempt(requirements, place) for place in _places(pins, Version(pinned).local or ""))
    if pins and not needs.gpu:
        rest = [line for line in requirements if not GPU_LIBRARIES.fullmatch(line.partition("==")[0])]
        if pinned and Version(pinned).local != "cpu":
            same_version = {name: version and f"{version}+cpu" for name, version in public.items()}
            yield from (Attempt(with_pins(rest, same_version), place) for place in _places(pins, "cpu"))
        for place in _places(pins, "cpu") if needs.any_version or not pinned else ():
            if newest := _newest_cpu_builds(list(pins), place, resolver):
                yield Attempt(with_pins(rest, newest), place)
    if public != pins or not pinned:
        yield Attempt(with_pins(requirements, public))


def _newest_cpu_builds(names: Sequence[str], place: Sequence[str], resolver: Resolver) -> dict[str, str]:
    """No requirement can say "any +cpu build", so look where such builds are kept: outside the index."""
    with suppress(RuntimeUnavailable):
        found = Resolver(resolver.target).resolve(names, "--no-index", "--no-deps", *place)
        if all(Version(wheel.version).local == "cpu" for wheel in found.values()):
            return {name: wheel.version for name, wheel in found.items()}
    return {}
