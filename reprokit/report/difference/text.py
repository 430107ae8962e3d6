"""Write a comparison of two bundles for the terminal."""

from itertools import groupby

from reprokit.bundle.text import plain
from reprokit.report.difference import likelihood
from reprokit.report.difference.model import Comparison, Difference

_HEADINGS = {
    "likely": "Likely causes",
    "possible": "Possible causes",
    "unlikely": "Unlikely to matter",
    "effect": "Effects",
}
_MOST_PATCH_LINES = 24
_MOST_NAMES = 8
_LONGEST_VALUE = 240
_ONE_LINE = 100


def describe(comparison: Comparison, a: str, b: str) -> str:
    """`a` and `b` name the bundles."""
    parts = [f"A: {a}\nB: {b}"] if comparison.differences else [f"Nothing differs between {a} and {b}."]
    for kind, group in groupby(comparison.differences, likelihood):
        parts.append("\n".join([_HEADINGS[kind], *map(_entry, group)]))
    if names := comparison.not_compared:
        more = f" and {len(names) - _MOST_NAMES} more" if len(names) > _MOST_NAMES else ""
        listed = ", ".join(map(_short, names[:_MOST_NAMES]))
        parts.append(f"Known to one bundle only, so not compared: {listed}{more}.")
    return plain("\n\n".join(parts))


def _short(value: str | None) -> str:
    text = "(none)" if value is None else " ".join(value.split()) or '""'
    return _clipped(text)


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}..."


def _entry(difference: Difference) -> str:
    says_it_all = difference.area in ("environment", difference.name)
    title = f"  {_short(difference.name if says_it_all else f'{difference.area} {difference.name}')}"
    if difference.patch is None:
        a, b = _short(difference.a), _short(difference.b)
        line = f"{title}: {a} -> {b}"
        return line if len(line) <= _ONE_LINE else f"{title}\n    A: {a}\n    B: {b}"
    lines = plain(difference.patch).split("\n")
    shown = [_clipped(line) for line in lines[:_MOST_PATCH_LINES]]
    if len(lines) > len(shown):
        shown.append(f"[{len(lines) - len(shown)} more lines; --json has them all]")
    return "\n    ".join([f"{title} (- A, + B)", *shown])
