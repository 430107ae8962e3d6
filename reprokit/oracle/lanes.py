"""How many trials run at once: one a core, or one a GPU."""

import os
import re
from dataclasses import replace

from reprokit.bundle.model import Bundle
from reprokit.execute.machine import gpu_models
from reprokit.failure.kinds import policy
from reprokit.oracle.needs import needs_of
from reprokit.resources import cores
from reprokit.runtime.model import Runtime

Lane = dict[str, str]
"""The variables that keep a trial to its share of the machine."""

_CHOOSES_GPUS = re.compile(r"cuda[(:]\s*(?!0\b)\w|CUDA_VISIBLE_DEVICES|disco|nccl|nvshmem|distributed")


def lanes_for(bundle: Bundle, *, on_host: bool) -> list[Lane]:
    devices = needs_of(bundle).devices
    if devices:
        chooses = any(_CHOOSES_GPUS.search(text) for text in bundle.reproducer.files.values())
        gpus = _alike_gpus()[: cores()] if on_host and devices == ("cuda",) and not chooses else []
        return [{"CUDA_VISIBLE_DEVICES": gpu} for gpu in gpus] if len(gpus) > 1 else [{}]
    # A hang is judged by the clock, so our own trials must not slow each other down.
    return [{}] * max(1, cores() // 2 if policy(bundle.failure).costs_time_limit else cores())


def in_lane(runtime: Runtime, lane: Lane) -> Runtime:
    return replace(runtime, variables={**runtime.variables, **lane})


def _alike_gpus() -> list[str]:
    """The GPUs that we may use, or none unless all are one model: a bug may follow the architecture."""
    models = gpu_models()
    if len(set(models.values())) != 1:
        return []
    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return list(models) if visible is None else [gpu for gpu in visible.split(",") if gpu.strip()]
