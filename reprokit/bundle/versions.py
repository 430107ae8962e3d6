"""Read version numbers, as people and tools write them."""

import re

from packaging.version import InvalidVersion, Version

TVM = "apache-tvm"
FFI = "apache-tvm-ffi"
TORCH_PACKAGES = ("torch", "torchvision", "torchaudio")
TORCH_INDEX = "https://download.pytorch.org/whl"
"""PyTorch publishes the variants of its packages, such as 2.13.0+cpu, in a folder of this index each."""


def parse_version(text: str | None) -> Version | None:
    """Accept spellings such as v0.26, V0.26.0 and 0.25.0.rc0. Return None for anything that is not a version."""
    try:
        return Version((text or "")[:100])
    except InvalidVersion:
        return None


def leading_numbers(text: str | None) -> tuple[int, ...]:
    """Return the first version in the text, such as (12, 4) for `release 12.4, V12`, or () if there is none."""
    match = re.search(r"\d{1,5}(?:\.\d{1,5}){0,2}", (text or "")[:100])
    return tuple(map(int, match[0].split("."))) if match else ()
