"""Which functions a patch changes, going by indentation. It reads Python and C++, and need not be exact."""

import re
from dataclasses import dataclass, field

OUTSIDE = ""
"""The name for code outside any function or class, such as a table or a registration."""

_SAYS_NOTHING = re.compile(
    r"$|//|/\*|\*|#(?!define)|[{})\]@]|(public|private|protected):|(import|from|using|namespace|template)\b"
)
_CLASS = re.compile(r"(?:class|struct) (?:[A-Z_]{3,} )?(?:\w+::)*(\w+)[^;]*$")
_PYTHON_FUNCTION = re.compile(r"(?:async )?def (\w+)")
_TEMPLATE_ARGUMENTS = re.compile(r"<[^<>]*>")
_NATIVE_FUNCTION = re.compile(r"[^=(]*?(?:(\w+)::)?~?\b(operator\b|\w+(?= ?\())")


@dataclass
class Outline:
    """Names are spelled `function`, `Class.method`, or `Class.` for the rest of a class."""

    changed: set[str] = field(default_factory=set)
    defined: set[str] = field(default_factory=set)


def outline(patch: str, *, is_python: bool) -> Outline:
    """`patch` is the body of a diff that has the whole file as its context."""
    found = Outline()
    enclosing: list[tuple[int, str]] = []
    for row in patch.splitlines():
        text = row[1:].strip()
        if _SAYS_NOTHING.match(text) or row[0] not in " +-":
            continue
        indent = len(row) - len(row[1:].lstrip())
        while enclosing and enclosing[-1][0] >= indent:
            enclosing.pop()
        name = enclosing[-1][1] if enclosing else OUTSIDE
        # Whatever is nested in a function counts as that function.
        if not enclosing or name.endswith("."):
            inner = _defined_by(text, name, is_python)
            if inner is None:  # A declaration matters only through the code that uses it.
                continue
            if inner != name or not enclosing:
                enclosing.append((indent, name := inner))
                found.defined |= {name} - {OUTSIDE}
        if row[0] != " ":
            found.changed.add(name)
    return found


def _defined_by(text: str, scope: str, is_python: bool) -> str | None:
    """The name that a line opens, or else its scope's. None if it only declares a function."""
    if opened := _CLASS.match(text):
        return opened[1] + "."
    if is_python:
        return scope + opened[1] if (opened := _PYTHON_FUNCTION.match(text)) else scope
    opened = _NATIVE_FUNCTION.match(_TEMPLATE_ARGUMENTS.sub("", _TEMPLATE_ARGUMENTS.sub("", text)))
    if not opened or opened[2].isupper() or text.startswith("#"):
        return scope
    if text.endswith(";"):
        return None
    return (f"{opened[1]}." if opened[1] else scope) + opened[2]
