"""The compilers, linkers and libraries that are installed."""

from __future__ import annotations

import os
import platform
import re
import shutil

from reprokit.builder.native.job import attempt

# The program that tells the version of each device's SDK.
_SDKS = {"cuda": "nvcc", "rocm": "hipcc", "vulkan": "spirv-val"}
_VARIABLES = ("CFLAGS", "CXXFLAGS", "CPPFLAGS", "LDFLAGS", "CUDAFLAGS")


def find_clang(language: str = "c++") -> str | None:
    name = "clang++" if language == "c++" else "clang"
    names = [name, *(f"{name}-{version}" for version in range(40, 10, -1))]
    return next(filter(None, map(shutil.which, names)), None)


def answer_of(*command: str) -> str:
    """Empty when the program is missing or fails."""
    status, output = attempt(command, "/")
    return "" if status else output.strip()


def describe_tools() -> dict[str, str]:
    """The version line of each build tool, and entries named `compiler:`, `llvm:`, `sdk:` and `system:`."""
    programs = {
        "c++": (os.environ.get("CXX") or "c++").split()[0],
        "clang": find_clang(),
        **{name: name for name in ("cmake", "ninja", "mold")},
        "system:cc": (os.environ.get("CC") or "cc").split()[0],
        **{f"compiler:{path}": path for path in _on_path(r"(g|clang)\+\+(-\d+)?")},
    }
    found = {name: answer_of(path, "--version").partition("\n")[0] for name, path in programs.items() if path}
    for path in _on_path(r"llvm-config(-?\d+)?"):
        found[f"llvm:{path}"] = "\n".join(
            answer_of(path, f"--{what}") for what in ("version", "cmakedir", "bindir")
        )
    for device, program in _SDKS.items():
        found[f"sdk:{device}"] = " ".join(re.findall(r"\d+\.\d[\d.]*", answer_of(program, "--version"))[:2])
    found["system:platform"] = " ".join([platform.system(), platform.machine(), platform.mac_ver()[0]])
    found["system:libc"] = " ".join(platform.libc_ver())
    found.update({f"system:{name}": os.environ.get(name, "") for name in _VARIABLES})
    return {name: text for name, text in found.items() if text.strip()}


def _on_path(pattern: str) -> list[str]:
    """Of each name, the one that the search path gives."""
    folders = [
        folder for folder in os.get_exec_path() if os.path.isdir(folder) and os.access(folder, os.R_OK)
    ]
    names = {name for folder in folders for name in os.listdir(folder) if re.fullmatch(pattern, name)}
    return sorted(filter(None, map(shutil.which, names)))
