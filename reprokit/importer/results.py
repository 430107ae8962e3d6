"""What a report says was printed and what it expected: from blocks, tables, the script's comments or prose."""

import ast
import io
import re
import tokenize
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from reprokit.bundle.failure import Failure, Printed
from reprokit.failure.claims import claims_of
from reprokit.failure.printed import wrong_output
from reprokit.failure.readings import pairs, read
from reprokit.importer.blocks import ACTUAL, ASIDE, ENVIRONMENT, EXPECTED, Block
from reprokit.importer.python_text import Code
from reprokit.source.file import last_name, text_of

_NOT_OUTPUT = {"sh", "bash", "shell", "diff", "patch", "cmake", "cpp", "c++", "base64"}
_SAYS_RIGHT = (
    r"expect\w*|should(?: be| give| return| print)?|instead of|rather than|correct(?:ly)?|want\w*|must be"
)
_SAYS_PRINTED = (
    r"actual\w*|observed|got|gets?|(?:print|return)(?:s|ed)?|(?:output|give|produce|yield|result)s?"
)
_REFERENCES = r"onnx ?runtime|ort|numpy|(?:py)?torch|reference"
_CUE = re.compile(
    rf"\b(?:(?P<right>{_SAYS_RIGHT}|{_REFERENCES})|(?P<tvm>tvm|relax|but|however)"
    rf"|(?P<wrong>{_SAYS_PRINTED})|(?P<input>inputs?|for|with|when))\b",
    re.IGNORECASE,
)
_SCALAR = r"[-+]?(?:\d+(?:\.\d+)?(?:e[-+]?\d+)?|nan|inf)|true|false"
_VALUE = re.compile(
    r"(?<![\w.\])-])(?:\[(?:[-+\d\s.,\[\]e]|nan|inf|true|false){1,2000}\]|\(\d+,[\d, ]{0,100}\)"
    rf"|(?:{_SCALAR})(?![\w%-]|\.\d))",
    re.IGNORECASE,
)
_FIRST_VALUE = re.compile(r"[-\d\[(]|\b(?:(?:u?int|b?float)\d|(?:True|False|nan|inf)\b)")
_WRONG_RESULTS = re.compile(
    r"\b(?:wrong|incorrect|inconsisten|differ|mismatch|diverge|disagree|miscompil|mishandle|garbage|ignores"
    r"|inaccura|not (?:match|equal|preserve))",
    re.IGNORECASE,
)
_MOST_RESULT_BLOCKS = 50
_LONGEST_BLOCK = 20_000
_LONGEST_PROSE = 5000


def _is_expected(block: Block) -> bool:
    if re.search(r"\b(?:actual|but|however|instead|got)\b", block.lead_in, re.IGNORECASE):
        return False
    return block.section == EXPECTED or bool(
        re.search(rf"\b(?:{_SAYS_RIGHT})\b", block.lead_in, re.IGNORECASE)
    )


def _is_output(block: Block) -> bool:
    if block.section in (ENVIRONMENT, ASIDE) or block.language in _NOT_OUTPUT:
        return False
    introduced = re.search(rf"\b(?:{_SAYS_PRINTED})\b", block.lead_in, re.IGNORECASE)
    return block.section == ACTUAL or bool(introduced or pairs(read(block.text)))


def _labelled(block: Block) -> str:
    """Under "NumPy gives:", a bare array is NumPy's."""
    owners = re.findall(rf"\b(?:tvm|{_REFERENCES})\b", block.lead_in, re.IGNORECASE)
    is_bare = not any(each.label for each in read(block.text))
    return f"{owners[-1]}: {block.text.strip()}" if owners and is_bare else block.text.strip("\n")


def _in_blocks(blocks: list[Block]) -> tuple[str, str]:
    fenced = [block for block in blocks if block.fenced][:_MOST_RESULT_BLOCKS]
    wrong = [block for block in fenced if _is_output(block) and not _is_expected(block)]
    wrong = [block for block in wrong if block.section == ACTUAL] or wrong
    return "\n".join(map(_labelled, wrong)), "\n".join(_labelled(b) for b in fenced if _is_expected(b))


def _has_label_in(script: Code, line: str) -> bool:
    """Whether a string in the script has the line's label. The first word may be a variable, naming a case."""
    label = _FIRST_VALUE.split(line.strip())[0].strip()
    if label and re.search(f"[\"']{re.escape(label)}", script.text):
        return True
    rest = re.sub(r"^\w+ ?", "", label)
    after_a_variable = rf"(?:\}} ?|\w, f?[\"']){re.escape(rest)}"
    return any(map(str.isalpha, rest)) and bool(re.search(after_a_variable, script.text))


def _in_bare_lines(blocks: list[Block], script: Code | None) -> tuple[str, str]:
    """Output that was pasted with no fence is known by its labels, which stand in the script."""

    def under(section: str) -> str:
        text = "\n".join(b.text[:_LONGEST_PROSE] for b in blocks if not b.fenced and b.section == section)
        lines = dict.fromkeys(each.line for each in read(text) if each.values and each.label)
        return "\n".join(line for line in lines if script and _has_label_in(script, line))

    return under(ACTUAL), under(EXPECTED)


def _in_tables(blocks: list[Block]) -> tuple[str, str]:
    """Each cell becomes a line, labelled by its column. A table of two columns may label its rows instead."""
    lines: list[str] = []
    for table in (t for b in blocks if not b.fenced for t in re.findall(r"(?:^ *\|.*\n?){3,}", b.text, re.M)):
        head, _, *rows = (
            [c.strip(" `*") for c in row.strip().strip("|").split("|")] for row in table.splitlines()
        )
        by_column = [f"{name}: {cell}" for row in rows for name, cell in zip(head, row, strict=False)]
        by_row = [f"{row[0]}: {row[-1]}" for row in rows]
        for found in (by_column, by_row):
            if compared := pairs(read("\n".join(found))):
                lines += [each.line for pair in compared for each in pair[::-1]]
                break
    return "\n".join(lines), ""


def _stated(sentence: str, side: str | None) -> Iterator[tuple[str, str]]:
    """Each value in a sentence, and whether the words before it call it `wrong` or `right`."""
    at = 0
    for value in _VALUE.finditer(sentence):
        before, at = sentence[at : value.start()], value.end()
        cues = list(_CUE.finditer(before))
        kinds = [cue.lastgroup for cue in cues]
        is_told = cues and kinds[-1] != "input" and len(before[cues[-1].end() :].split()) <= 3
        if not (is_told or (before.strip(" `") == "" and value.start() < 2 and side)):
            continue
        owner = next((kind for kind in reversed(kinds) if kind in ("right", "tvm")), None)
        is_wanted = "should" in before.lower() or "expect" in before.lower() or side == "right"
        yield "right" if owner == "right" or (is_wanted and "but" not in before) else "wrong", value[0]


def _first_of_each_side(found: list[tuple[str, str]]) -> tuple[str, str]:
    """Prose names many numbers, so only the first of each side is believed, and an array before a number."""
    best = sorted(found, key=lambda each: each[1][0] not in "[(")
    wrong, right = (next((value for told, value in best if told == side), "") for side in ("wrong", "right"))
    return wrong, right


def _in_prose(blocks: list[Block]) -> tuple[str, str]:
    found: list[tuple[str, str]] = []
    for block in [
        block for block in blocks if not block.fenced and block.section not in (ENVIRONMENT, ASIDE)
    ][:_MOST_RESULT_BLOCKS]:
        side = {ACTUAL: "wrong", EXPECTED: "right"}.get(block.section)
        text = re.sub(r":\s+", ": ", block.text[:_LONGEST_PROSE].replace("*", ""))
        for sentence in re.split(r"(?<=[^\d.])\. |\n", text):
            found += _stated(sentence.strip(), side)
    return _first_of_each_side(found)


def _comments(script: Code) -> Iterator[tuple[str, ast.Call | None]]:
    """The comments from the first `print` on, each with the call of `print` on its line if there is one."""
    prints = {call.end_lineno: call for call in script.all(ast.Call) if last_name(call) == "print"}
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(script.text).readline):
            if token.type == tokenize.COMMENT and prints and token.start[0] >= min(filter(None, prints)) - 1:
                yield token.string.lstrip("# =->"), prints.get(token.start[0])


def _in_comments(script: Code | None) -> tuple[str, str]:
    sides: dict[str, list[str]] = {"wrong": [], "right": []}
    for comment, call in _comments(script) if script else ():
        start = call.args[0] if call and call.args else None
        label = text_of(start.values[0] if isinstance(start, ast.JoinedStr) and start.values else start) or ""
        for side, value in _stated(comment, "wrong" if call else None):
            sides[side].append(f"{label.strip()} {value}".strip())
    return "\n".join(sides["wrong"]), "\n".join(sides["right"])


def printed_result(blocks: list[Block], script: Code | None) -> Failure | None:
    """The wrong output in the report's `blocks`, which hold no script. An account with both sides is preferred."""
    if script and not script.prints:
        return None
    blocks = [replace(block, text=block.text[:_LONGEST_BLOCK]) for block in blocks]
    sources = [
        _in_blocks(blocks),
        _in_bare_lines(blocks, script),
        _in_tables(blocks),
        _in_comments(script),
        _in_prose(blocks),
    ]
    rights = [right for _, right in sources if right]
    told = [
        Printed(wrong=wrong, right=right or None)
        for wrong, own in sources
        if read(wrong)
        for right in ["", own, *rights]
    ]
    complete = (each for each in told if any(claim.right for claim in claims_of(each)))
    # A number in prose, with nothing to hold it against, may be anything.
    shown = [
        Printed(wrong=wrong, right=right or None) for wrong, right in sources[:2] if read(wrong) and script
    ]
    chosen = next(complete, None) or next(iter(shown), None)
    return wrong_output(chosen) if chosen else None


def wrong_in_words(text: str) -> Failure | None:
    """For a report that only says that results are wrong. The script must then check or print its reference."""
    return Failure(kind="mismatch", message="the results are wrong") if _WRONG_RESULTS.search(text) else None
