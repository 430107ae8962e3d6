"""The compilers and linkers that are installed."""

import os
import shutil

from reprokit.builder.native.job import attempt


def find_clang(language: str = "c++") -> str | None:
    name = "clang++" if language == "c++" else "clang"
    names = [name, *(f"{name}-{version}" for version in range(40, 10, -1))]
    return next(filter(None, map(shutil.which, names)), None)


def describe_tools() -> dict[str, str]:
    """The version line of each tool that is there."""
    programs = {
        "c++": (os.environ.get("CXX") or "c++").split()[0],
        "clang": find_clang(),
        **{name: name for name in ("cmake", "ninja", "mold")},
    }
    answers = {name: attempt([program, "--version"], "/") for name, program in programs.items() if program}
    return {name: output.partition("\n")[0] for name, (status, output) in answers.items() if status == 0}
