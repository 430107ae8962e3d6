"""Write other people's text into Markdown, so that it is shown as it is and never acts as markup."""

import re
from collections.abc import Iterable, Sequence

from reprokit.bundle.text import plain

_BACKTICKS = re.compile(r"`+")
_WORD = re.compile(r"(?<![^ (])`([^`]+)`(?![^ .,;:)])|[^ (]+|\(")
# A backslash does not stop GitHub from finding mentions, references, links, emoji and formulas.
# Setting them as code does.
_ACTIVE = re.compile(r"[@$`]|#\d|://|www\.|\bgh-\d|:[a-z_+-]+:", re.IGNORECASE)
_MARKUP = re.compile(r"[\\*\[\]<>&~#]|(?<![^\W_])_|_(?![^\W_])")
_STARTS_BLOCK = re.compile(r"^(\d*)([-+=.)])(?=[ =-]|$)")
_FRAME_NUMBER = re.compile(r"^#\d+ +")
_LONGEST_CYCLE = 8


def one_line(text: str, limit: int = 400) -> str:
    text = " ".join(plain(text[: limit * 20]).split())
    if len(text) <= limit:
        return text
    cut = text[: limit - 1]
    whole_words = cut.rpartition(" ")[0]
    return (whole_words if len(whole_words) > limit * 2 // 3 else cut).rstrip(" ,:;") + "…"


def _longest_backticks(text: str) -> int:
    return max(map(len, _BACKTICKS.findall(text)), default=0)


def code(text: str, limit: int = 400) -> str:
    text = one_line(text, limit)
    if not text:
        return ""
    ticks = _longest_backticks(text)
    padding = " " if ticks else ""
    return f"{'`' * (ticks + 1)}{padding}{text}{padding}{'`' * (ticks + 1)}"


def _word(found: re.Match[str]) -> str:
    if found[1]:
        return code(found[1])
    if _ACTIVE.search(found[0]):
        word = found[0].rstrip(".,;)")
        return code(word) + found[0][len(word) :]
    return _MARKUP.sub(r"\\\g<0>", found[0])


def prose(text: str, limit: int = 400) -> str:
    """Escape `text` as one line of a paragraph. What it has in backticks stays code."""
    return _STARTS_BLOCK.sub(r"\1\\\2", _WORD.sub(_word, one_line(text, limit)))


def block(text: str, language: str = "text") -> str:
    text = plain(text)
    text += "" if text.endswith("\n") or not text else "\n"
    fence = "`" * max(3, _longest_backticks(text) + 1)
    return f"{fence}{language}\n{text}{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Make a table from cells that are already Markdown. An empty column is left out."""
    rows = list(rows)
    used = [index for index in range(len(header)) if not rows or any(row[index] for row in rows)]
    lines = [header, [":--"] * len(header), *rows]
    return "\n".join("| " + " | ".join(line[i].replace("|", r"\|") for i in used) + " |" for line in lines)


def folded(summary: str, content: str) -> str:
    """Make a section that opens on a click. `summary` cannot be escaped, so it must never be a user's text."""
    return f"<details>\n<summary>{summary}</summary>\n\n{content}\n\n</details>"


def paragraphs(*parts: str | None) -> str:
    return "\n\n".join(part for part in parts if part)


def listing(items: Sequence[str], most: int = 8) -> str:
    if len(items) > most:
        items = [*items[: most - 1], f"{len(items) - most + 1} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def percent(confidence: float) -> str:
    """Rounded down, and never 100%, so that it claims no more than was measured."""
    return f"{min(int(confidence * 1000 + 1e-6), 999) / 1000:.1%}"


def _repeats_at(lines: list[str], start: int, length: int) -> int:
    cycle, count = lines[start : start + length], 0
    while lines[start + (count + 1) * length : start + (count + 2) * length] == cycle:
        count += 1
    return count


def collapse_repeats(text: str) -> str:
    """Where a line or a few lines repeat, as in a deep recursion, keep one copy and say how many followed."""
    lines, kept, at = text.split("\n"), [], 0
    unnumbered = [_FRAME_NUMBER.sub("", line) for line in lines]
    while at < len(lines):
        for length in range(1, _LONGEST_CYCLE + 1):
            if (repeats := _repeats_at(unnumbered, at, length)) > 1:
                kept += lines[at : at + length]
                if "".join(kept[-length:]).strip():
                    what = "line" if length == 1 else f"{length} lines"
                    kept.append(f"[the {what} above, {repeats:,} more times]")
                at += length * (repeats + 1)
                break
        else:
            kept.append(lines[at])
            at += 1
    return "\n".join(kept)
