"""The record of a difference between two bundles, and the rules for ignoring noise."""

import difflib
import re
from dataclasses import dataclass, field
from enum import IntEnum

_UNKNOWN = {"", "unknown", "not-found", "notfound", "n/a", "?"}
_PATH = re.compile(r"""(?:\b[A-Za-z]:|~|(?<![\w)\]./*:]))(?:[\\/]{1,2}[\w.@+<>-]+)+[\\/]?""")
_MOST_LINES_COMPARED = 3000
_CONTEXT = 2


class Weight(IntEnum):
    """Ranks how likely a difference is to explain why two runs end differently. It is not a probability."""

    EFFECT = 0
    UNUSED = 1
    """It concerns a back end that neither run used."""
    SLIGHT = 2
    POSSIBLE = 3
    PLATFORM = 4
    SETTING = 5
    PROGRAM = 6
    NAMED = 7
    """The error message mentions it."""


@dataclass(frozen=True)
class Difference:
    area: str
    name: str
    a: str | None
    b: str | None
    """A side is None when it lacks the thing. Both are None when `patch` shows the difference."""
    weight: Weight
    patch: str | None = None


@dataclass
class Comparison:
    differences: list[Difference] = field(default_factory=list)
    not_compared: list[str] = field(default_factory=list)
    """These things are known to only one of the bundles."""

    def add(self, area: str, name: str, a: str | None, b: str | None, weight: Weight) -> None:
        if a != b:
            self.differences.append(Difference(area, name, a, b, weight))

    def both_know(self, name: str, a: str | None, b: str | None) -> bool:
        known = [value is not None and value.strip().lower() not in _UNKNOWN for value in (a, b)]
        if any(known) and not all(known):
            self.not_compared.append(name)
        return all(known)

    def add_text(self, area: str, name: str, a: str, b: str, weight: Weight) -> None:
        if lines := _patch(_lines(a), _lines(b)):
            self.differences.append(Difference(area, name, None, None, weight, "\n".join(lines)))


def without_paths(text: str) -> str:
    return _PATH.sub("<path>", text)


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.rstrip().split("\n")]


def _patch(a: list[str], b: list[str]) -> list[str]:
    """difflib takes quadratic time, so compare only a limited number of lines from the first difference on."""
    if a == b:
        return []
    unequal = (index for index, pair in enumerate(zip(a, b, strict=False)) if pair[0] != pair[1])
    start = max(next(unequal, min(len(a), len(b))) - _CONTEXT, 0)
    end = start + _MOST_LINES_COMPARED
    found = list(difflib.unified_diff(a[start:end], b[start:end], n=_CONTEXT, lineterm=""))[2:]
    lines = [
        re.sub(r"(?<=[-+])\d+", lambda number: str(int(number[0]) + start), line)
        if line[:2] == "@@"
        else line
        for line in found
    ]
    return lines + ([f"[not compared beyond line {end}]"] if a[end:] != b[end:] else [])
