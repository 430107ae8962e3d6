"""How TVM was built, each flag with where we learnt it. The most direct source wins."""

import re
from collections.abc import Iterator
from pathlib import Path

from reprokit.bundle.environment import BuildFlag
from reprokit.bundle.redaction import redact
from reprokit.probe.events import BuildFacts

_WANTED = re.compile(r"USE_\w+|CMAKE_BUILD_TYPE|CMAKE_CXX_COMPILER|HIDE_PRIVATE_SYMBOLS|INDEX_DEFAULT_I64")
_DEVICES = ("cuda", "vulkan", "opencl", "metal", "rocm", "hexagon")
_LIBRARIES = ("cublas", "cudnn", "thrust")


def _from_registry(functions: list[str], libraries: list[Path]) -> Iterator[tuple[str, BuildFlag]]:
    if not functions:
        return

    def flag(function: str) -> BuildFlag:
        present = function in functions
        return BuildFlag(
            value="ON" if present else "OFF", source=f"{function} is {'' if present else 'not '}registered"
        )

    yield "USE_LLVM", flag("target.build.llvm")
    for device in _DEVICES:
        # A device's runtime may be a library of its own, which fails silently to load without a driver.
        folders = {library.parent for library in libraries}
        shipped = [path.name for folder in folders for path in folder.glob(f"*tvm_runtime_{device}.*")]
        found = flag(f"device_api.{device}")
        if found.value == "OFF" and shipped:
            found = BuildFlag(value="ON", source=f"{shipped[0]} is shipped, but did not load here")
        yield f"USE_{device.upper()}", found
    for library in _LIBRARIES:
        if any(function.startswith(f"tvm.contrib.{library}.") for function in functions):
            yield (
                f"USE_{library.upper()}",
                BuildFlag(value="ON", source=f"tvm.contrib.{library} is registered"),
            )


def _from_build_folder(folder: Path) -> Iterator[tuple[str, BuildFlag]]:
    """config.cmake overrides the cache, so it comes last. CMake looks for it in the build folder, then the source's."""
    cache = (folder / "CMakeCache.txt").read_text(errors="replace")
    for name, value in re.findall(r"^(\w+):\w+=(.*)$", cache, re.MULTILINE):
        yield name, BuildFlag(value=value, source="CMakeCache.txt")
    sources = re.findall(r"^CMAKE_HOME_DIRECTORY:\w+=(.*)$", cache, re.MULTILINE)
    configs = (place / "config.cmake" for place in (folder, *map(Path, sources)))
    if config := next((path for path in configs if path.is_file()), None):
        settings = re.findall(
            r"^\s*set\(\s*(\w+)\s+(.*?)\s*\)\s*(?:#.*)?$", config.read_text(errors="replace"), re.M | re.I
        )
        for name, value in settings:
            yield name, BuildFlag(value=value.strip('"'), source="config.cmake")


def build_flags(build: BuildFacts) -> dict[str, BuildFlag]:
    libraries = [Path(path) for path in build.libraries]
    flags = dict(_from_registry(build.functions, libraries))
    folders = (folder for library in libraries for folder in library.parents[:2])
    if folder := next((folder for folder in folders if (folder / "CMakeCache.txt").is_file()), None):
        flags.update(_from_build_folder(folder))
    flags.update(
        {name: BuildFlag(value=value, source="libinfo()") for name, value in build.library_info.items()}
    )
    return {
        name: BuildFlag(value=redact(flag.value), source=flag.source)
        for name, flag in flags.items()
        if _WANTED.fullmatch(name) and flag.value != "NOT-FOUND"
    }
