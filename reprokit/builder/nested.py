"""Requirements that a checkout carries the source of, in a submodule or a folder, and so must be built."""

import posixpath
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from packaging.utils import canonicalize_name

from reprokit.builder.history import nearest_version
from reprokit.builder.project import Declaration, declaration_in, requirement_name
from reprokit.builder.repository import git
from reprokit.builder.worktree import WorkTree


@dataclass(frozen=True)
class Nested:
    declared: Declaration
    content: str
    """Git's id for everything in its folder."""


def nested_projects(tree: WorkTree, requirements: Iterable[str]) -> list[Nested]:
    names = set(filter(None, map(requirement_name, requirements)))
    if not names:
        return []
    # A submodule's package has no name until it is fetched, so fetch those whose own name suggests one.
    tree.fill([path for path in tree.empty_submodules if _resembles(names, path, tree.submodules[path].url)])
    inner = git(tree.source, "ls-files", "-z", "*/pyproject.toml").split("\0")
    found = []
    for folder in sorted({*tree.filled, *(posixpath.dirname(path) for path in inner if path)}):
        declared = declaration_in(folder, (), lambda path: _read(tree.source / path))
        if declared.name in names:
            pinned = tree.submodules[folder].commit if folder in tree.filled else None
            found.append(Nested(declared, pinned or git(tree.source, "rev-parse", f"HEAD:{folder}")))
    return found


def _resembles(names: set[str], path: str, url: str) -> bool:
    spellings = {canonicalize_name(posixpath.basename(text).removesuffix(".git")) for text in (path, url)}
    return any(f"-{spelling}-" in f"-{name}-" for spelling in spellings for name in names)


def _read(path: Path) -> str:
    return path.read_text(errors="replace") if path.is_file() else ""


def version_of(folder: Path) -> str:
    return nearest_version(folder, "HEAD") or "0.0.dev0"
