"""How near each commit's changes lie to the code that the reproducer ran. It orders probes, and decides nothing."""

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from reprokit.bisect.calls import Call
from reprokit.bisect.changes import CommitChange, patches_in
from reprokit.bisect.outline import OUTSIDE, Outline, outline
from reprokit.builder.project import HEADER_SUFFIXES, SOURCE_SUFFIXES
from reprokit.builder.repository import Repository

# How plausible a culprit a commit is, by the nearest thing that it changes.
_RAN = 1.0
_RAN_IN_A_HEADER = 0.3
"""Inline helpers run for every script, so a fault in one would hardly show in this script alone."""
_UNSEEN = 0.25
"""Its effect would not show as a call: a build setting, a submodule, or a table in a file that ran."""
_NEARBY = 0.06
_FAR = 0.02

_FILES_OF_A_SMALL_COMMIT = 10
_MOST_FILES = 60
"""A commit that changes more is not read: it is sure to touch something that ran."""
_CODE = (".py", *SOURCE_SUFFIXES, *HEADER_SUFFIXES)
_STEERS_THE_BUILD = ("CMakeLists.txt", ".cmake", ".toml", ".pyx", ".pxi", ".in")


class Coverage:
    def __init__(
        self, repository: Repository, commits: Sequence[str], changes: Sequence[CommitChange]
    ) -> None:
        self._repository, self._commits, self._changes = repository, commits, changes
        self._ran: dict[str, set[str]] = defaultdict(set)

    def add(self, calls: Iterable[Call]) -> None:
        """Functions get renamed along a range, so the calls of every build add up."""
        for file, name in calls:
            self._ran[file] |= {name, name.partition(".")[0] + "."} if "." in name else {name}

    def nearness(self) -> list[float] | None:
        """A number for each commit, or None before anything was recorded."""
        return list(map(self._of_commit, self._changes, self._outlines)) if self._ran else None

    @cached_property
    def _outlines(self) -> list[dict[str, Outline]]:
        return list(map(self._read, self._commits, self._changes))

    def _read(self, commit: str, change: CommitChange) -> dict[str, Outline]:
        paths = [f":(literal){path}" for path in change.product_files if path.endswith(_CODE)]
        if not 0 < len(paths) <= _MOST_FILES:
            return {}
        options = ("--format=", "-U100000", "--no-ext-diff", "--no-renames", "--diff-merges=first-parent")
        return {
            path: outline(patch.partition("\n@@")[2].partition("\n")[2], is_python=path.endswith(".py"))
            for path, patch in patches_in(
                "\n" + self._repository.maybe("show", *options, commit, "--", *paths)
            )
        }

    def _of_commit(self, change: CommitChange, outlines: dict[str, Outline]) -> float:
        def of_path(path: str) -> float:
            if path in outlines:
                return self._of_file(path, outlines[path])
            if path.endswith(_CODE):
                return _RAN
            return _UNSEEN if path in change.submodules or path.endswith(_STEERS_THE_BUILD) else _NEARBY

        files = change.product_files
        # A sweeping commit is mostly mechanical, and touches what ran whatever the script.
        return max(map(of_path, files), default=_FAR) / math.sqrt(1 + len(files) / _FILES_OF_A_SMALL_COMMIT)

    def _of_file(self, path: str, found: Outline) -> float:
        if path.endswith(".py"):
            # The recorded path starts at the package, and the repository's above it.
            parts = path.split("/")
            endings = ("/".join(parts[start:]) for start in range(len(parts)))
            ran = next((self._ran[ending] for ending in endings if ending in self._ran), set())
        elif not (ran := self._ran.get("", set())):
            return _RAN  # Compiled code could not be watched here.

        def has_run(name: str) -> bool:
            scope, _, last = name.rpartition(".")
            # Before Python 3.11, a method is recorded without its class.
            return name in ran or f"{scope}.*" in ran or (path.endswith(".py") and last in ran)

        if any(map(has_run, found.changed)):
            return _RAN_IN_A_HEADER if path.endswith(HEADER_SUFFIXES) else _RAN
        in_use = any(map(has_run, found.defined))
        if OUTSIDE in found.changed:
            return _UNSEEN if in_use or not found.defined else _NEARBY
        return _NEARBY if in_use and found.changed else _FAR
