"""Compiled objects, found again by the content of everything that went into them."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from typing import Any

from reprokit.builder.native.sources import plain_code

COMPLETE = ".complete"


def short_hash(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def link_or_copy(source: Path | str, target: Path | str) -> None:
    Path(target).parent.mkdir(parents=True, exist_ok=True)
    Path(target).unlink(missing_ok=True)
    try:
        os.link(source, target, follow_symlinks=False)
    except OSError:
        shutil.copy2(source, target, follow_symlinks=False)


def read_depfile(path: Path) -> list[str]:
    text = path.read_text().replace("\\\n", " ").partition(": ")[2]
    return [re.sub(r"\\([ #])", r"\1", word).replace("$$", "$") for word in re.findall(r"(?:\\ |\S)+", text)]


@cache
def _hash_of_plain_code(path: str) -> str:
    return short_hash(plain_code(path))


class Contents:
    """Hashes the files of one build. Those in the tree go by relative names, so that trees share objects."""

    def __init__(self, tree: Path, build: Path) -> None:
        self._tree, self._build = str(tree), str(build)
        self._hashes: dict[str, str] = {}
        self._namesakes: dict[str, list[str]] = defaultdict(list)
        for folder, folders, files in os.walk(tree):
            folders[:] = sorted(name for name in folders if os.path.join(folder, name) != self._build)
            for name in files:
                self._namesakes[name].append(folder.removeprefix(self._tree))

    def name(self, path: str) -> str:
        return os.path.normpath(os.path.join(self._build, path)).removeprefix(self._tree + "/")

    def hash(self, name: str) -> str:
        if name not in self._hashes:
            try:
                content = Path(self._tree, name).read_bytes()
            except OSError:
                return "missing"
            # A new file of the same name could come first on the include path.
            namesakes = repr(self._namesakes.get(os.path.basename(name), [])).encode()
            self._hashes[name] = hashlib.sha256(content + namesakes).hexdigest()[:16]
        return self._hashes[name]

    def snapshot(self, paths: Iterable[str]) -> dict[str, str]:
        return {name: self.hash(name) for name in map(self.name, paths)}

    def gist(self, names: Iterable[str]) -> str:
        """A hash of the files' code, without comments and directives. If it differs, so will the preprocessed text."""
        own = sorted(name for name in names if not os.path.isabs(name))
        return short_hash([_hash_of_plain_code(os.path.join(self._tree, name)) for name in own])

    def unchanged(self, snapshot: Mapping[str, str]) -> bool:
        return all(self.hash(name) == recorded for name, recorded in snapshot.items())


@dataclass(frozen=True)
class Preprocessed:
    """What the compiler read to make an object, after comments and macros were dealt with."""

    program: str
    headers: list[str]
    """Those that were precompiled, as `#include` operands."""
    text: str
    """A hash."""
    gist: str
    """From `Contents.gist`."""


class ObjectStore:
    """One folder for each object, which appears whole by a rename. Its name starts with its flags' key."""

    def __init__(self, folder: Path, contents: Contents) -> None:
        self._folder, self._contents = folder, contents

    def _entries(self, key: str) -> Iterator[tuple[dict[str, Any], Path]]:
        for entry in sorted(self._folder.glob(f"{key}-*/")):
            with suppress(OSError, ValueError):  # Being pruned by another run.
                if (entry / COMPLETE).exists():
                    yield json.loads((entry / "manifest.json").read_text()), entry

    def matches(self, key: str) -> Iterator[tuple[list[str], Path]]:
        """The sources and object of each entry that is still true of this tree, largest batch first."""
        found = [
            (manifest["sources"], entry)
            for manifest, entry in self._entries(key)
            if self._contents.unchanged(manifest["inputs"])
        ]
        for sources, entry in sorted(found, key=lambda match: -len(match[0])):
            with suppress(OSError):
                os.utime(entry / COMPLETE)
                yield sources, entry / "object.o"

    def near_matches(self, key: str, wanted: set[str]) -> list[tuple[list[str], Preprocessed, Path]]:
        """Entries of wanted sources whose inputs differ only in comments, macros or conditional code."""
        found = [
            (manifest["sources"], Preprocessed(**manifest["preprocessed"]), entry / "object.o")
            for manifest, entry in self._entries(key)
            if manifest.get("preprocessed")
            and wanted.issuperset(manifest["sources"])
            and manifest["preprocessed"]["gist"] == self._contents.gist(manifest["inputs"])
        ]
        return sorted(found, key=lambda match: -len(match[0]))

    def add(
        self,
        key: str,
        sources: list[str],
        inputs: Mapping[str, str],
        compiled: Path,
        preprocessed: Preprocessed | None,
    ) -> None:
        manifest = {
            "sources": sources,
            "inputs": inputs,
            "preprocessed": preprocessed and asdict(preprocessed),
        }
        draft = Path(tempfile.mkdtemp(prefix="draft-", dir=self._folder))
        try:
            link_or_copy(compiled, draft / "object.o")
            (draft / "manifest.json").write_text(json.dumps(manifest))
            (draft / COMPLETE).touch()
            with suppress(OSError):  # Another run got there first.
                draft.rename(self._folder / f"{key}-{short_hash([sources, inputs])}")
        finally:
            shutil.rmtree(draft, ignore_errors=True)


class Clashes:
    """How often each source has had to leave a batch. Only a hint, so racing writers lose nothing."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "clashes.json"
        try:
            self._counts: dict[str, int] = json.loads(self._file.read_text())
        except (OSError, ValueError):
            self._counts = {}

    def count(self, name: str) -> int:
        return self._counts.get(name, 0)

    def record(self, names: Iterable[str]) -> None:
        self._counts.update({name: self.count(name) + 1 for name in names})
        self._file.write_text(json.dumps(dict(self._counts)))
