"""Errors that a report tells of without a traceback: behind the script's own words, in prose, or as a signal."""

import ast
import re
from collections.abc import Iterable, Iterator

from reprokit.bundle.failure import Failure
from reprokit.failure.recognise import SIGNALS, from_exception, signals_by_status
from reprokit.failure.tracebacks import MODULE_PREFIX, Raised
from reprokit.importer.blocks import ACTUAL, Block
from reprokit.importer.logs import ERROR_NAME
from reprokit.importer.python_text import Code
from reprokit.source.file import text_of

_TYPE = rf"{MODULE_PREFIX}(?P<type>{ERROR_NAME})"
_TYPED = re.compile(
    rf"\b{_TYPE}(?:'>)?(?:[`*]{{0,2}}(?::| -+| \|) +|\([\"']|(?<=Error) (?=Check failed))(?P<text>\S.*)"
)
_QUOTED = re.compile(r"(?<!\w)([`\"'])((?:(?!\1)[^\n]){12,1000})\1(?!\w)|:\n+ *([^\n`]{12,1000})")
_SPEAKS_OF_AN_ERROR = re.compile(
    r"error|exception|\b(?:fail|rais|throw|reject|abort|crash|complain|stop)", re.I
)
_READS_AS_AN_ERROR = re.compile(
    r"\b(?:cannot|can't|could not|unsupported|not (?:yet )?(?:supported|implemented|defined|found|allowed)"
    r"|must|requires?|invalid|unknown|unable|check failed|has no attribute|out of (?:range|bounds?))\b",
    re.IGNORECASE,
)
_NOT_TVMS_ERROR = re.compile(
    r"\W*(?:ort|onnxruntime|onnx runtime|numpy|torch|pytorch|reference|expected)\b(?!.{0,40}\b(?:tvm|relax)\b|[^:]*$)"
    r"|.{0,300}Warning: |.{0,80}Error: *\d+\.",
    re.IGNORECASE,
)
_SHORTEST_PREFIX = 3
_FEWEST_WORDS = 3


def without_guessed_stage(failure: Failure) -> Failure:
    """The stage is `script` when no frame shows another. With no frames at all, it is simply unknown."""
    if not failure.frames and failure.stage == "script":
        failure.stage = None
    return failure


def _error(type_: str, message: str) -> Failure:
    failure = from_exception(Raised(type_, message, "", ""), [])
    failure.traceback = None
    return without_guessed_stage(failure)


def _prefixes(script: Code | None) -> list[str]:
    """What the script prints before an error that it has caught, longest first."""
    handlers = [node for part in (script.parts if script else []) for node in part.all(ast.ExceptHandler)]
    texts = {(text_of(node) or "").strip() for handler in handlers for node in ast.walk(handler)}
    return sorted((text for text in texts if len(text) >= _SHORTEST_PREFIX), key=len, reverse=True)


def _in_output(line: str, prefixes: list[str]) -> Failure | None:
    if typed := _TYPED.search(line):
        is_repr = line[typed.start("text") - 1] in "\"'"
        return _error(typed["type"], re.sub(r"[\"']\)$", "", typed["text"]) if is_repr else typed["text"])
    for prefix in prefixes:
        rest = line.partition(prefix)[2].strip(" :")
        if len(rest.split()) >= _FEWEST_WORDS:
            name, _, text = rest.partition(" ")
            return _error(found["type"], text) if (found := re.fullmatch(_TYPE, name)) else _error("", rest)
    return None


def _in_prose(paragraph: str) -> Failure | None:
    named = re.search(rf"\b{_TYPE}\b", paragraph)
    for found in _QUOTED.finditer(paragraph):
        quote = found[2] or found[3]
        if error := _in_output(quote, []):
            return error
        is_sentence = len(re.findall(r"(?<!\S)[A-Za-z]{2,}(?!\S)", quote)) >= _FEWEST_WORDS
        introduced = _SPEAKS_OF_AN_ERROR.search(paragraph[max(found.start() - 80, 0) : found.start()])
        # What follows a colon on a line of its own may be a quotation, or only more prose.
        if is_sentence and introduced and (found[2] or _READS_AS_AN_ERROR.search(quote)):
            return _error(named["type"] if named else "", quote)
    if typed := _TYPED.search(paragraph):
        return _error(typed["type"], re.split(r"(?<=\w)\. [A-Z]", typed["text"])[0].strip('`*" '))
    return None


def _errors(block: Block, script: Code | None, prefixes: list[str]) -> Iterator[Failure | None]:
    if not block.fenced:
        yield from map(_in_prose, re.split(r"(?<![:\n])\n\n+", block.text))
        return
    lines = [line for line in block.text.split("\n") if line.strip()][:200]
    lines = [line for line in lines if not _NOT_TVMS_ERROR.match(line)]
    yield from (_in_output(line, prefixes) for line in lines)
    # A bare message is an error when the script cannot have printed it as a result.
    first = "".join(lines[:1]) if block.section == ACTUAL else ""
    if _READS_AS_AN_ERROR.search(first) and not (script and script.says(first)):
        named = re.search(rf"\b{_TYPE}\b", block.lead_in)
        yield _error(named["type"] if named else "", first)


def told_error(blocks: Iterable[Block], script: Code | None) -> Failure | None:
    prefixes = _prefixes(script)
    return next((error for block in blocks for error in _errors(block, script, prefixes) if error), None)


def told_signal(text: str) -> Failure | None:
    """A crash that the text gives by its signal's name, or by the status that Python or a shell gives for it."""
    names = re.findall(rf"\b(?:{'|'.join(SIGNALS.values())})\b", text) or signals_by_status(text)
    return Failure(kind="crash", type=names[0]) if names else None
