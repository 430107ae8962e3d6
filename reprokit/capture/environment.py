"""The environment of a watched run: the machine, and the compilers that the run really imported."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from pydantic import ValidationError

from reprokit import compilers
from reprokit.bundle.environment import BuildFlag, Checkout, Environment, Torch, Tvm
from reprokit.bundle.redaction import redact, remove_homes
from reprokit.bundle.secrets import remove_secrets
from reprokit.bundle.text import plain
from reprokit.capture import distributions
from reprokit.capture.first_run import run_in_place
from reprokit.capture.request import CaptureOptions, Command
from reprokit.execute.events import Events
from reprokit.execute.machine import describe_machine
from reprokit.execute.outcome import Outcome, compiler_in, read_outcome
from reprokit.failure.signature import headline
from reprokit.git.repository import git_or_nothing, uncommitted_changes
from reprokit.probe.events import BuildFacts, FileUsed, ImportedTvm, ImportingTvm, Started, TorchFacts
from reprokit.runtime import private
from reprokit.runtime.content import content_of
from reprokit.runtime.interpreters import interpreter_runtime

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


_MOST_CHANGED_FILES = 200
_ASK_ENVIRONMENT = f"""
import contextlib, importlib.util
try:
    __import__(next(filter(importlib.util.find_spec, {("tvm", *compilers.PACKAGES)}), "tvm"))
finally:
    with contextlib.suppress(Exception):
        import torch
        torch.cuda.init()
"""


_path = lru_cache(maxsize=50_000)(Path)
"""A capture goes through the same thousands of files a dozen times."""


def used_paths(events: Events, use: str) -> list[Path]:
    return list(dict.fromkeys(_path(e.path) for e in events.all(FileUsed) if e.use == use))


def compiler_folders(events: Events) -> list[Path]:
    return [Path(entry.origin).parent for entry in events.all(ImportingTvm) if entry.origin]


def _checkout(package: Path) -> Checkout | None:
    # A virtual environment often lies inside some other project's repository.
    if distributions.site_folder_of(package) or not git_or_nothing(package, "ls-files", "__init__.py"):
        return None
    root, _, commit = git_or_nothing(package, "rev-parse", "--show-toplevel", "HEAD").partition("\n")
    status = git_or_nothing(package, "--no-optional-locks", "status", "--porcelain", "--untracked-files=no")
    changed, diff = [line[3:] for line in status.splitlines()], uncommitted_changes(package)
    return Checkout(
        path=remove_homes(root),
        commit=commit,
        changed_files=changed[:_MOST_CHANGED_FILES],
        diff_digest=private.keep_diff(diff) if diff else None,
    )


def _other_copies(package: Path, search_path: list[str]) -> list[str]:
    copies = (Path(entry or ".", package.name) for entry in search_path)
    others = {copy.resolve() for copy in copies if (copy / "__init__.py").is_file()} - {package.resolve()}
    return sorted(remove_homes(str(other)) for other in others)


def _library_info(build: BuildFacts | None, name: str) -> str | None:
    value = build.library_info.get(name) if build else None
    return None if value in (None, "", "NOT-FOUND") else str(value)


def _facts_of(events: Events, package: str) -> BuildFacts | None:
    return next((entry for entry in events.all(BuildFacts) if entry.package == package), None)


def _missing_compiler(outcome: Outcome) -> compilers.Compiler | None:
    found = outcome.failure and re.fullmatch(r"No module named '(\w+)'", outcome.failure.message)
    return compilers.of_imports([found[1]]) if found else None


def _copy_of(package: str, events: Events, owners: Mapping[Path, set[str]]) -> Tvm:
    """What the run's copy of one package is. One that lies inside another compiler is a part of that one."""
    importing = next((entry for entry in events.all(ImportingTvm) if entry.package == package), None)
    imported = next((entry for entry in events.all(ImportedTvm) if entry.package == package), None)
    tvm, build = (
        Tvm(version=plain(imported.version)[:100] or None if imported else None),
        _facts_of(events, package),
    )
    if importing and importing.origin:
        folder = Path(importing.origin).parent
        tvm.path = remove_homes(str(folder))
        if not set(folder.parents).isdisjoint(compiler_folders(events)):
            return tvm
        tvm.checkout, tvm.other_paths = _checkout(folder), _other_copies(folder, importing.search_path)
        tvm.content, tvm.edited_files = content_of(folder)
    stamped = re.sub(r"^g", "", build.commit) if build else None
    is_core = package in ("tvm", "tvm_tirx")  # libinfo() describes the core, whoever imported it.
    tvm.commit = (_library_info(build, "GIT_COMMIT_HASH") if is_core else None) or (
        tvm.checkout.commit if tvm.checkout else stamped or None
    )
    if info := next((info for info, names in owners.items() if package in names), None):
        tvm.distribution, version = distributions.name_and_version(info)
        tvm.version = tvm.version or version
        tvm.requires = [
            item for item in distributions.metadata_of(info, "Requires-Dist") if "extra" not in item
        ]
        links = (link.partition(",") for link in distributions.metadata_of(info, "Project-URL"))
        sources = (url for label, _, url in links if label.lower().startswith(("repository", "source")))
        tvm.repository = remove_secrets(next(sources, "").strip()) or None
        # The wheels of the other compilers name no repository, or TVM's.
        if (compiler := compilers.of_imports([package])) and compiler is not compilers.TVM:
            tvm.repository = compiler.url
    return tvm


def _under_test(
    outcome: Outcome, compiler: compilers.Compiler | None, owners: Mapping[Path, set[str]]
) -> Tvm:
    events, failure = outcome.events, outcome.failure
    tvm = _copy_of(compiler.package, events, owners) if compiler else Tvm()
    tvm.distribution = compiler.distribution if compiler else None
    has_imported = compiler and any(entry.package == compiler.package for entry in events.all(ImportedTvm))
    if failure and not has_imported and (compiler or failure.stage == "import"):
        tvm.import_error = headline(failure, 1000)
    return tvm


def _torch(events: Events, packages: dict[str, str]) -> Torch | None:
    if seen := events.first(TorchFacts):
        try:
            return Torch.model_validate(seen.view)
        except ValidationError:
            pass
    return Torch(version=packages["torch"]) if "torch" in packages else None


def environment_of(outcome: Outcome, machine: Environment) -> Environment:
    events = outcome.events
    targets = [folder for folder in used_paths(events, "search") if any(folder.glob("*.dist-info"))]
    owners = distributions.owners(used_paths(events, "code"), targets)
    packages = dict(sorted(map(distributions.name_and_version, owners)))
    packages.pop("tvm-reprokit", None)
    compiler, importer = compiler_in(events) or _missing_compiler(outcome), events.first(ImportingTvm)
    build = _facts_of(events, compiler.package) if compiler else None
    imported = {entry.package for entry in events.all(ImportingTvm)}
    inner = [name for name in compiler.built_on if name in imported] if compiler else []
    starts = events.all(Started)
    start = next((e for e in starts if importer and e.process == importer.process), next(iter(starts), None))
    return machine.model_copy(
        update={
            "tvm": _under_test(outcome, compiler, owners),
            "built_on": {name: _copy_of(name, events, owners) for name in inner},
            "packages": packages,
            "build_flags": build_flags(build) if build else {},
            "llvm": _library_info(build, "LLVM_VERSION") or (build and build.llvm) or None,
            "torch": _torch(events, packages),
            "python": start and start.python,
            "interpreter": start and remove_homes(start.executable),
        }
    )


def describe_environment(python: str | Path | None = None) -> Environment:
    """By importing TVM or else another compiler, and torch if it is there, in a fresh process of that interpreter."""
    run = run_in_place(
        Command(["python", "-c", _ASK_ENVIRONMENT]), interpreter_runtime(python), CaptureOptions(), quiet=True
    )
    return environment_of(read_outcome(run.ended, {}), describe_machine())
