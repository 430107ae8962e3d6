"""Which installed distributions own the files that a run loaded. Reads metadata; imports nothing."""

import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from packaging.utils import canonicalize_name

_SITE_FOLDERS = ("site-packages", "dist-packages")


def site_folder_of(path: Path) -> Path | None:
    return _site_folder_at(os.path.dirname(path))


@cache
def _site_folder_at(folder: str) -> Path | None:
    """A run loads thousands of files from far fewer folders."""
    return next((each for each in (Path(folder), *Path(folder).parents) if each.name in _SITE_FOLDERS), None)


def name_and_version(info: Path) -> tuple[str, str]:
    name, _, version = info.stem.partition("-")
    return canonicalize_name(name), version


def _read(path: Path) -> str:
    with contextlib.suppress(OSError):
        return path.read_text(encoding="utf-8", errors="replace")
    return ""


def owners(files: Iterable[Path], further_sites: Iterable[Path] = ()) -> dict[Path, set[str]]:
    """Each `.dist-info` folder that lists one of `files`, with the top-level names that were loaded from it."""
    further = list(further_sites)
    loaded: dict[Path, set[str]] = defaultdict(set)
    for path in files:
        site = site_folder_of(path) or next(
            (folder for folder in further if path.is_relative_to(folder)), None
        )
        # What a .pth file loads into every process is no dependency of this one.
        name = "/".join(path.parts[len(site.parts) :]) if site else ""
        if site and not name.startswith(("_distutils_hack", "_virtualenv")):
            loaded[site].add(name)
    found: dict[Path, set[str]] = {}
    for site, names in loaded.items():
        for info in site.glob("*.dist-info"):
            listed = names.intersection(
                line.partition(",")[0] for line in _read(info / "RECORD").splitlines()
            )
            if listed:
                found[info] = {name.partition("/")[0] for name in listed}
    return found


def metadata_of(info: Path, field: str) -> list[str]:
    headers = _read(info / "METADATA").partition("\n\n")[0]
    return [line.partition(":")[2].strip() for line in headers.splitlines() if line.startswith(f"{field}:")]
