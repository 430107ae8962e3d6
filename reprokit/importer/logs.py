"""Undo what pasting does to a log, so that it reads as a run would have printed it."""

import re
import textwrap

from reprokit.failure.tracebacks import MODULE_PREFIX, TRACEBACK_BEGINS

TYPOGRAPHY = str.maketrans({"\xa0": " ", "\u200b": "", "\u201c": '"', "\u201d": '"'})
"""What a forum or an editor puts in the place of plain characters. Curly single quotes may be a compiler's own."""
ERROR_NAME = r"[A-Z]\w{0,80}(?:Error|Exception)"
ERROR_LINE = re.compile(MODULE_PREFIX + r"(?:[A-Z]\w{0,80})?(?:Error|Exception)(?<!^Error):(?: |$)")
_FRAME = re.compile(r'File "[^"]{1,1000}", line \d')
_PYTEST_MARGIN = re.compile(r"^E {3,40}", re.MULTILINE)
_CODE_SPAN = re.compile(r"`[^`\n]*(?:\n[^`\n]+){0,3}`")
_CHAINED = ("During handling of", "The above exception", TRACEBACK_BEGINS)
_LONGEST_LINE = 4000


def _unescaped(line: str) -> str:
    """AutoTVM logs the repr of a traceback."""
    return line.replace("\\n", "\n").replace("\\'", "'") if f"{TRACEBACK_BEGINS}\\n" in line else line


def _reindented(lines: list[str]) -> list[str]:
    """A page's text has no indentation, and without it a line of source can pass for the exception."""
    mended, after_frame = [], False
    for line in lines:
        is_frame = bool(_FRAME.match(line))
        is_source = after_frame and line[:1].strip() and not (is_frame or ERROR_LINE.match(line))
        mended.append(f"  {line}" if is_frame else f"    {line}" if is_source else line)
        after_frame = is_frame and ", in " in line
    return mended


def mend(text: str) -> str:
    text = text.translate(TYPOGRAPHY)
    text = _PYTEST_MARGIN.sub("", "\n".join(map(_unescaped, text.split("\n"))))
    lines = [line[:_LONGEST_LINE].rstrip() for line in text.split("\n")]
    return "\n".join(_reindented(textwrap.dedent("\n".join(lines)).split("\n")))


def unwrap_code_spans(prose: str) -> str:
    """Markdown reads a line break between backticks as a space, so a quoted error may be wrapped anywhere."""
    return _CODE_SPAN.sub(lambda span: re.sub(r"\n *", " ", span[0]), prose)


def with_header(text: str) -> str | None:
    """People paste only the end of a traceback, and notebooks and pytest print theirs differently."""
    lines = text.split("\n")
    error = next((i for i, line in enumerate(lines) if ERROR_LINE.match(line.strip())), None)
    if error is None:
        return None
    start = next((i for i, line in enumerate(lines[:error]) if _FRAME.match(line.strip())), error)
    frames = [line for line in lines[start:error] if line.startswith(" ")]
    return "\n".join([TRACEBACK_BEGINS, *frames, lines[error].strip(), *lines[error + 1 :]])


def first_traceback(text: str) -> str:
    """Amid prose: from the first traceback to the blank line after its last exception."""
    start = text.find(TRACEBACK_BEGINS)
    if start < 0:
        return text
    kept: list[str] = []
    ended = False
    for paragraph in textwrap.dedent(text[text.rfind("\n", 0, start) + 1 :]).split("\n\n"):
        if ended and not (paragraph.lstrip().startswith(_CHAINED) or "Mismatched elements" in paragraph):
            break
        kept.append(paragraph)
        ended = ended or any(ERROR_LINE.match(line.strip()) for line in paragraph.split("\n"))
    return "\n\n".join(kept)
