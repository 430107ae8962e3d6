"""Reads the compile database, and as much of the sources as a pattern can. Nothing here must be exact."""

import json
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

LANGUAGES = {".c": "c", ".cc": "c++", ".cpp": "c++", ".cxx": "c++"}
COMMON_HEADER_SHARE = 0.15

_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w+)[ \t]*(.*)", re.MULTILINE)
_COMMENT = re.compile(r"//.*|/\*[\s\S]*?\*/")
_HEADER = re.compile(r'<[^>]+>|"[^"]+"')
_DEFINED_NAME = re.compile(
    r"^(?:class|struct|enum class|enum) (\w+)[^;\n]*$|^using (\w+) =|^([A-Z]?[a-z]\w*)\("
    r"|^(?!using |class |struct |extern |template)\w[\w:<>,*& ]*[ *&](?!operator)(\w+) ?[(=\[;]",
    re.MULTILINE,
)


@dataclass(frozen=True)
class CompileUnit:
    path: str
    output: str
    """The object, relative to the build folder."""
    compiler: str
    flags: tuple[str, ...]

    @property
    def language(self) -> str:
        return LANGUAGES[os.path.splitext(self.path)[1]]

    @property
    def target(self) -> str:
        """Objects of one target are always linked together, so only they may share a batch."""
        return self.output.partition(".dir/")[0]


def read_database(build: Path) -> list[CompileUnit]:
    """The C and C++ entries. Other languages are left to the project's build."""
    database = build / "compile_commands.json"
    sources = []
    for entry in json.loads(database.read_text()) if database.exists() else []:
        compiler, *words = shlex.split(entry["command"])
        if os.path.splitext(entry["file"])[1] in LANGUAGES and words[-4::2] == ["-o", "-c"]:
            sources.append(CompileUnit(entry["file"], words[-3], compiler, tuple(words[:-4])))
    return sources


@cache
def _text(path: str) -> str:
    try:
        return Path(path).read_text(errors="replace")
    except OSError:
        return ""


@cache
def _directives(path: str) -> list[tuple[str, str]]:
    return _DIRECTIVE.findall(_text(path))


def plain_code(path: str) -> str:
    """A file without its comments, its directives, and the code under a condition other than its guard."""
    guards = [word for word, _ in _directives(path)[:2]] == ["ifndef", "define"]
    depth, kept = -guards, []
    for line in _COMMENT.sub("", _text(path).replace("\\\n", "")).splitlines():
        if directive := _DIRECTIVE.match(line):
            depth += directive[1].startswith("if") - (directive[1] == "endif")
        elif depth <= 0:
            kept += line.split()
    return "".join(kept)


def defined_names(path: str) -> set[str]:
    """Names that a file defines at the margin. Two files that share one would clash, or worse, overload."""
    return {"".join(groups) for groups in _DEFINED_NAME.findall(_text(path))}


def defined_macros(path: str) -> list[str]:
    changes = (rest for word, rest in _directives(path) if word in ("define", "undef"))
    return sorted({re.split(r"\W", rest)[0] for rest in changes})


def configures_its_headers(path: str) -> bool:
    """Whether a macro is set before an include, which would do nothing once that header is already in."""
    words = [word for word, _ in _directives(path)]
    return "define" in words and "include" in words[words.index("define") :]


def _includes(path: str, unconditional: bool) -> Iterable[str]:
    depth = 0
    for word, rest in _directives(path):
        depth += word.startswith("if") - (word == "endif")
        if word == "include" and not (unconditional and depth) and (header := _HEADER.match(rest)):
            yield header.group()


def _include_folders(flags: Sequence[str]) -> tuple[str, ...]:
    joined = [flag[2:] for flag in flags if flag.startswith("-I")]
    return (*joined, *(flags[at + 1] for at, flag in enumerate(flags) if flag == "-isystem"))


@cache
def _resolve(header: str, beside: str, folders: tuple[str, ...]) -> str:
    """The header's path, or its spelling when it is one of the system's."""
    for folder in (beside, *folders) if header[0] == '"' else folders:
        if os.path.isfile(path := os.path.normpath(os.path.join(folder, header[1:-1]))):
            return path
    return header


def common_headers(sources: Sequence[CompileUnit]) -> list[str]:
    """`#include` operands for the headers that many of these sources reach, most common first."""
    folders = _include_folders(sources[0].flags)

    @cache
    def included(path: str, unconditional: bool = False) -> list[str]:
        return [_resolve(name, os.path.dirname(path), folders) for name in _includes(path, unconditional)]

    reach: Counter[str] = Counter()
    for source in sources:
        seen, pending = set[str](), [source.path]
        while pending:
            fresh = set(included(pending.pop())) - seen
            seen |= fresh
            pending += fresh
        reach.update(seen)
    # Only a header that some source includes outright is known to stand on its own.
    outright = {header for source in sources for header in included(source.path, True)}
    common = [header for header in outright if reach[header] >= COMMON_HEADER_SHARE * len(sources)]
    common.sort(key=lambda header: (-reach[header], header))
    return [header if header[0] in '<"' else f'"{header}"' for header in common]
