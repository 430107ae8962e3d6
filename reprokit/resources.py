"""What reprokit has to work with: the files that ship with it, and the cores of this machine."""

import os
from pathlib import Path


def resource_folder(name: str) -> Path:
    package = Path(__file__).resolve().parent
    installed = package / name
    return installed if installed.is_dir() else package.parent / name


def cores() -> int:
    """Only those that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
