"""Python and TVMScript that a script holds in a string: read it out, and write a changed text back."""

import ast
import re
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import takewhile

from reprokit.source.file import Source, Span, parse, text_of

MAY_BE_CODE = re.compile(
    r"(?:import|from) [\w, ]{0,200}tvm|@[TIR]\.(?:prim_func|ir_module|function)|@tvm\.script"
)

_OPENING = re.compile(r"""(?:\s|\\|#[^\n]*)*([A-Za-z]{0,2})('''|\"\"\"|'|")""")
_ESCAPES = {"\n": "", "n": "\n", "t": "\t", "\\": "\\", "'": "'", '"': '"'}
_FIELD = re.compile(r"\{(?:[^{}]|\{[^{}]*\})*\}")
_STAND_IN = re.compile(r"_field(\d+)_")


@dataclass(frozen=True)
class _Style:
    prefix: str
    quote: str

    def escaped(self, text: str) -> str | None:
        """None for what a raw string cannot hold."""
        text = text.replace("{", "{{").replace("}", "}}") if "f" in self.prefix else text
        if "r" in self.prefix:
            return None if self.quote in text else text
        text = text.replace("\\", "\\\\")
        is_clear = self.quote not in text and not text.endswith(self.quote[0])
        return text if is_clear else text.replace(self.quote[0], "\\" + self.quote[0])


@dataclass(frozen=True)
class _Character:
    """One character of a string's value, and the source text that spells it."""

    value: str
    span: Span
    style: _Style


class Embedded:
    """`text` is the string's value without its common indentation. A field of an f-string reads as a name."""

    def __init__(self, source: Source, node: ast.expr) -> None:
        self._fields: list[str] = []
        self._lines: list[list[_Character]] = [[]]
        for character in self._read(source.text, *source.span(node)):
            if character.value == "\n":
                self._lines.append([])
            else:
                self._lines[-1].append(character)
        self.text = textwrap.dedent("\n".join("".join(each.value for each in line) for line in self._lines))

    def _read(self, text: str, at: int, end: int) -> Iterator[_Character]:
        while at < end and (opening := _OPENING.match(text, at, end)):
            style, at = _Style(opening[1].lower(), opening[2]), opening.end()
            while at < end and not text.startswith(style.quote, at):
                value, length = self._next_value(text, at, style)
                yield from (_Character(each, (at, at + length), style) for each in value)
                at += length
            at += len(style.quote)

    def _next_value(self, text: str, at: int, style: _Style) -> tuple[str, int]:
        pair = text[at : at + 2]
        if pair[0] == "\\" and pair[1:] in _ESCAPES:
            return pair if "r" in style.prefix else _ESCAPES[pair[1]], 2
        if "f" in style.prefix and pair in ("{{", "}}"):
            return pair[0], 2
        if "f" in style.prefix and (field := _FIELD.match(text, at)):
            self._fields.append(field[0])
            return f"_field{len(self._fields) - 1}_", len(field[0])
        return pair[0], 1

    def edits_for(self, changed: str) -> list[tuple[Span, str]]:
        """The edits to the outer script that make the string read `changed`, which has as many lines.

        There are none when the change cannot be written in this string.
        """
        edits = []
        for line, old, new in zip(self._lines, self.text.split("\n"), changed.split("\n"), strict=True):
            if old == new:
                continue
            first, last = line[-len(old)], line[-1]
            # The end of the line stays as it is written, in case that is the end of the string.
            kept = len(list(takewhile(bool, map(str.__eq__, old[:0:-1], new[::-1]))))
            if kept and line[-kept].span != line[-kept - 1].span:
                new, last = new[:-kept], line[-kept - 1]
            written = first.style.escaped(new)
            if written is None or first.style != last.style:
                return []
            restored = (
                _STAND_IN.sub(lambda found: self._fields[int(found[1])], written) if self._fields else written
            )
            edits.append(((first.span[0], last.span[1]), restored))
        return edits


def embedded_code(source: Source) -> Iterator[Embedded]:
    """The strings that parse as Python and mention TVM. Docstrings are only text."""
    strings: list[ast.expr] = [*source.all(ast.JoinedStr), *filter(text_of, source.all(ast.Constant))]
    for node in strings:
        is_part = any(isinstance(outer, ast.JoinedStr) for outer in source.ancestors(node))
        is_docstring = isinstance(source.parents[node], ast.Expr)
        if not is_part and not is_docstring and MAY_BE_CODE.search(source.text, *source.span(node)):
            found = Embedded(source, node)
            if parse(found.text):
                yield found
