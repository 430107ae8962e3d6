"""Ask nvcc whether generated CUDA is valid."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import tempfile

from .events import CudaChecked


def find(name: str = "nvcc") -> str | None:
    homes = [os.environ.get("CUDA_HOME"), os.environ.get("CUDA_PATH"), "/usr/local/cuda"]
    folders = os.pathsep.join(os.path.join(home, "bin") for home in homes if home)
    return shutil.which(name) or shutil.which(name, path=folders)


def toolkit_version() -> str | None:
    program = find()
    try:
        printed = (
            subprocess.run([program, "--version"], capture_output=True, timeout=20).stdout if program else b""
        )
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"release ([\d.]+)", printed)
    return found[1].decode() if found else None


def check(source: str, architecture: str) -> CudaChecked:
    """`valid` is None when nvcc could not judge: it is missing, or lacks a header or the architecture."""
    program = find()
    if program is None:
        return CudaChecked(output="nvcc is not installed")
    command = [program, "-ptx", "-std=c++17", "-w", "kernel.cu"]
    with tempfile.TemporaryDirectory() as folder:
        with open(os.path.join(folder, "kernel.cu"), "w", encoding="utf-8") as stream:
            stream.write(source)
        options = [f"-arch={architecture}"] if architecture else []
        done = subprocess.run([*command, *options], cwd=folder, capture_output=True)
    output = (done.stdout + done.stderr).decode(errors="replace")[:100_000]
    rejected = re.search(r"^kernel\.cu\(\d+\): error", output, re.MULTILINE)
    return CudaChecked(valid=True if done.returncode == 0 else False if rejected else None, output=output)
