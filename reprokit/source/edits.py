"""Changes to Python source at `ast` positions. Everything else, line numbers included, stays as it was."""

import ast
import re
from collections.abc import Iterable, Mapping

from reprokit.source.file import Placed, Source, Span

_GAP = r"(?:[\s()\\]|#[^\r\n]*)*"
_COMMA_AFTER = re.compile(r"[ \t]*,[ \t]*")
_COMMA_BEFORE = re.compile(r",[ \t]*\Z")


def splice(text: str, edits: Mapping[Span, str] | Iterable[tuple[Span, str]]) -> str:
    """Replace each span. A span that lies inside an earlier one is dropped with it."""
    changes = dict.fromkeys(edits.items() if isinstance(edits, Mapping) else edits)
    pieces, done = [], 0
    # At one place, insertions come first and then the longest replacement.
    for (start, end), new in sorted(changes, key=lambda c: (c[0][0], c[0][1] > c[0][0], -c[0][1])):
        if end > done or start == done:
            pieces += [text[done:start], new]
            done = end
    return "".join([*pieces, text[done:]])


class Edits:
    """Collects changes to one file, and applies them together."""

    def __init__(self, source: Source) -> None:
        self._file, self.source = source, source.text
        self._changes: list[tuple[Span, str]] = []

    def start(self, node: Placed) -> int:
        return self._file.span(node)[0]

    def end(self, node: Placed) -> int:
        return self._file.span(node)[1]

    def text(self, node: Placed) -> str:
        return self.source[self.start(node) : self.end(node)]

    def put(self, start: int, end: int, text: str) -> None:
        self._changes.append(((start, end), text))

    def append(self, node: Placed, text: str) -> None:
        self.put(self.end(node), self.end(node), text)

    def replace(self, node: Placed, text: str) -> None:
        self.replace_span(self.start(node), self.end(node), text)

    def replace_span(self, start: int, end: int, text: str) -> None:
        """With as many lines as before."""
        self.put(start, end, "\\\n" * self.source.count("\n", start, end) + text)

    def rename_attribute(self, node: ast.Attribute, word: str) -> None:
        start, end = self.end(node) - len(node.attr), self.end(node)
        # Python 3.11 misplaces the expressions in some f-strings.
        if self.source[start:end] == node.attr:
            self.put(start, end, word)

    def respell(self, links: list[ast.Name | ast.Attribute], parts: list[str]) -> None:
        """Make `a.b.c`, given as its links from `a` outwards, read as `parts`."""
        old = [link.id if isinstance(link, ast.Name) else link.attr for link in links]
        if not re.fullmatch(_GAP + re.escape(old[0]) + r"\b.*", self.text(links[-1]), re.DOTALL):
            return
        # Word for word from the right, so that line breaks and comments between the parts stay.
        extra = max(len(parts) - len(links), 0)
        words = [".".join(parts[: extra + 1]), *parts[extra + 1 :]]
        dropped = len(links) - len(words)
        if dropped or words[0] != old[0]:
            self.replace(links[dropped], words[0])
        for link, word in zip(links[dropped + 1 :], words[1:], strict=True):
            if isinstance(link, ast.Attribute) and link.attr != word:
                self.rename_attribute(link, word)

    def remove_item(self, node: Placed) -> None:
        """Take one item out of a list with commas, and one comma with it."""
        start, end = self.start(node), self.end(node)
        if after := _COMMA_AFTER.match(self.source, end):
            end = after.end()
        elif before := _COMMA_BEFORE.search(self.source, self._file.offset(node.lineno), start):
            start = before.start()
        self.put(start, end, "")

    def result(self) -> str:
        return splice(self.source, self._changes)
