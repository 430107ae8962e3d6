"""One run of a compiler on a batch of sources, with as little work as still gives the same program."""

from __future__ import annotations

import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from reprokit.builder.native.job import attempt, log
from reprokit.builder.native.objects import Contents, Preprocessed, read_depfile, short_hash
from reprokit.builder.native.sources import CompileUnit, defined_macros

_TREE = "$TREE"
"""Stands for the work tree in what is stored, since trees share objects."""
_COSTLY_FLAG = re.compile(r"-O\w*|-g(\d|gdb\d?|split-dwarf|line-tables-only)?|-flto.*|-W(?![alp],).*")

_ASKS_FOR_ITS_PLACE = re.compile(rb"__builtin_(LINE|COLUMN|FILE|source_location)")

# GCC's <stddef.h> declares this name outside std and Clang's does not, so code comes to lean on it.
_LIKE_GCC = "#if __cplusplus >= 201103L\ntypedef decltype(nullptr) nullptr_t;\n#endif\n"


@dataclass(frozen=True)
class Header:
    """A precompiled header."""

    path: Path
    inputs: dict[str, str]
    includes: list[str]


@dataclass(frozen=True)
class Compiled:
    output: str
    path: Path | None = None
    """The object, or None if the compiler refused."""
    inputs: dict[str, str] = field(default_factory=dict)
    program: str = ""
    headers: list[str] = field(default_factory=list)


class Compiler:
    def __init__(self, tree: Path, build: Path, scratch: Path, contents: Contents) -> None:
        self._tree, self._build, self._scratch, self._contents = tree, build, scratch, contents
        self._drafts = scratch / "drafts"

    def compile(self, program: str, batch: Sequence[CompileUnit], header: Header | None = None) -> Compiled:
        first = batch[0]
        stem = self._drafts / short_hash([source.output for source in batch])
        unit = stem.with_suffix(os.path.splitext(first.path)[1])
        unit.write_text(_prelude(program, first) + "".join(map(_include, batch)))
        reuse = ["-include-pch", str(header.path)] if header else []
        compiled = self._run([*self._command(program, first), *reuse, "-c"], unit, stem.with_suffix(".o"))
        compiled.inputs.update(header.inputs if header else {})
        return replace(compiled, program=program, headers=header.includes if header else [])

    def preprocess(
        self, program: str, batch: Sequence[CompileUnit], headers: list[str]
    ) -> tuple[Preprocessed | None, dict[str, str]]:
        """And the files that were read. Batches with the same flags and the same text give the same object."""
        first = batch[0]
        stem = self._drafts / ("text-" + short_hash([source.output for source in batch]))
        unit = stem.with_suffix(os.path.splitext(first.path)[1])
        includes = "".join(f"#include {self._in_this_tree(name)}\n" for name in headers)
        unit.write_text(_prelude(program, first) + includes + "".join(map(_include, batch)))
        done = self._run([*self._command(program, first), "-E", "-P"], unit, stem.with_suffix(".i"))
        if not done.path:
            return None, {}
        text = done.path.read_bytes()
        done.path.unlink()
        if _ASKS_FOR_ITS_PLACE.search(text):  # The compiler answers that from lines which the text lacks.
            return None, {}
        digest, gist = hashlib.sha256(text).hexdigest(), self._contents.gist(done.inputs)
        return Preprocessed(program, headers, digest, gist), done.inputs

    def _in_this_tree(self, header: str) -> str:
        return header.replace(_TREE, str(self._tree))

    def empty_object(self, like: CompileUnit) -> Compiled:
        """Stands in for each source that was compiled into another's object."""
        unit = self._drafts / ("empty" + os.path.splitext(like.path)[1])
        unit.write_text("")
        return self._run([*self._command(like.compiler, like), "-c"], unit, unit.with_suffix(".o"))

    def kept_header(self, key: str) -> Header | None:
        path = self._scratch / f"{key}.pch"
        with suppress(OSError, ValueError):
            inputs = json.loads(path.with_suffix(".json").read_text())
            if self._contents.unchanged(inputs):
                return self._header(path, inputs)
        return None

    def precompile(self, key: str, program: str, like: CompileUnit, headers: Sequence[str]) -> Header | None:
        path = self._scratch / f"{key}.pch"
        path.with_suffix(".json").unlink(missing_ok=True)
        unit = path.with_suffix(".h")
        unit.write_text(_prelude(program, like) + "".join(f"#include {name}\n" for name in headers))
        options = ["-Xclang", "-fno-pch-timestamp", "-fpch-instantiate-templates", "-x", "c++-header"]
        compiled = self._run([*self._command(program, like), *options], unit, path)
        if not compiled.path:
            log(f"going on without a precompiled header:\n{compiled.output[:2000]}")
            return None
        path.with_suffix(".json").write_text(json.dumps(compiled.inputs))
        return self._header(path, compiled.inputs)

    def _header(self, path: Path, inputs: dict[str, str]) -> Header:
        text = path.with_suffix(".h").read_text().replace(str(self._tree), _TREE)
        return Header(path, inputs, re.findall(r"^#include (.*)", text, re.MULTILINE))

    def _command(self, program: str, source: CompileUnit) -> list[str]:
        flags = [flag for flag in source.flags if not _COSTLY_FLAG.fullmatch(flag)]
        every_error = ["-ferror-limit=200", "-fno-spell-checking"] if program != source.compiler else []
        return [program, *flags, "-O0", "-w", f"-ffile-prefix-map={self._tree}/=", *every_error]

    def _run(self, command: list[str], unit: Path, output: Path) -> Compiled:
        depfile = output.with_suffix(".d")
        output.unlink(missing_ok=True)  # It may be a link into the store.
        command += [str(unit), "-o", str(output), "-MD", "-MT", "object", "-MF", str(depfile)]
        status, text = attempt(command, self._build, {"LC_ALL": "C"})
        if status:
            return Compiled(text or f"error: {command[0]} ended with status {status}")
        used = (path for path in read_depfile(depfile) if not path.startswith(str(self._scratch)))
        return Compiled(text, output, self._contents.snapshot(used))


def _prelude(program: str, source: CompileUnit) -> str:
    return _LIKE_GCC if program != source.compiler and source.language == "c++" else ""


def _include(source: CompileUnit) -> str:
    """Include a source so that its own macros end with it."""
    macros = defined_macros(source.path)
    before = "".join(f'#pragma push_macro("{name}")\n' for name in macros)
    after = "".join(f'#pragma pop_macro("{name}")\n' for name in macros)
    return f'{before}#include "{source.path}"\n{after}'


def blamed(batch: Sequence[CompileUnit], output: str) -> list[CompileUnit]:
    """The sources that a failed batch's errors lie in, or that included the header they lie in."""
    by_path = {source.path: source for source in batch}
    found: dict[CompileUnit, None] = {}
    includer = None
    for line in output.splitlines():
        place = re.match(r"(In file included from | +from )?(.+?):\d+[:,]", line)
        source = by_path.get(place[2]) if place else None
        if place and place[1]:
            includer = source or includer
        elif " error: " in line and (culprit := source or includer):
            found[culprit] = None
    return list(found)
