"""The statements of the user's script that led to the failure, and the one that a passing run must reach."""

import ast
import re
from dataclasses import dataclass

from reprokit.bundle.failure import Failure, Frame
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import PYTHON, Reproducer
from reprokit.failure.kinds import policy
from reprokit.failure.messages import template, without_numbers
from reprokit.failure.signature import DEVICE_FAULT
from reprokit.probe.settings import Place
from reprokit.source.statements import Outline, outline

# These statements run only when something has gone wrong, so a pass does not reach them.
_ONLY_ON_FAILURE = re.compile(
    r"raise\b|assert (False|0)\b|while (True|1)\b|(\w+\.)*(abort|fail|kill|raise_signal|sleep|string_at)\("
    r"|(\w+\.)?_?exit\((-?\d+|f?['\"].*)\)$"
)
_SHORTEST_TELLING_TEXT = 4


@dataclass(frozen=True)
class Statement:
    file: str
    script: Outline
    nodes: list[ast.stmt]
    """More than one when shrinking has left several that could be the recorded statement."""
    case: str | None = None

    @property
    def place(self) -> Place:
        lines = [line for node in self.nodes for line in self.script.lines(node)]
        top_level = all(isinstance(self.script.source.parents[node], ast.Module) for node in self.nodes)
        return Place(file=self.file, lines=lines, top_level=top_level)

    def holds(self, frame: Frame) -> bool:
        return frame.file == self.file and frame.line in self.place["lines"]

    def moved_to(self, nodes: list[ast.stmt | None]) -> "Statement | None":
        found = [node for node in nodes if node]
        return Statement(self.file, self.script, found) if found else None


def _twins(script: Outline, text: str) -> list[ast.stmt]:
    """Numbers are ignored, because shrinking changes them."""
    wanted = without_numbers(text)
    return [node for node in script.statements if without_numbers(script.text(node)) == wanted]


def _locate(frame: Frame, bundle: Bundle, form: Reproducer) -> Statement | None:
    """Find a recorded frame's statement in another form of the script, where it may have moved."""
    recorded, script = (outline(each.files.get(frame.file, "")) for each in (bundle.reproducer, form))
    # A report's line numbers may be those of another script than the one that it shows.
    node = None if bundle.failure.partial else recorded.at(frame.line)
    text = recorded.text(node) if node else frame.code or ""
    before, now = _twins(recorded, text), _twins(script, text)
    if node and len(before) == len(now):
        now = [now[before.index(node)]]
    now = [each for each in now if not script.is_tvmscript(each)]
    return Statement(frame.file, script, now, frame.case) if now else None


def route_of(bundle: Bundle, form: Reproducer) -> list[Statement]:
    """Outermost first."""
    frames = {(f.file, f.line): f for f in bundle.failure.frames if f.origin == "script"}
    return [found for frame in frames.values() if (found := _locate(frame, bundle, form))]


def _is_inside_a_library(failure: Failure) -> bool:
    return any(frame.origin in ("tvm", "native") for frame in failure.frames)


def follows(route: list[Statement], recorded: Failure, seen: Failure) -> bool:
    """Whether `seen` was reached through the same calls, in the same turn of each loop over named cases."""
    stopped_anywhere = policy(recorded).costs_time_limit and not _is_inside_a_library(recorded)
    if recorded.partial or recorded.type == DEVICE_FAULT or stopped_anywhere:
        return True
    frames = iter(seen.frames)
    return all(any(step.holds(f) and step.case in (None, f.case) for f in frames) for step in route)


def _printing_statement(failure: Failure, form: Reproducer) -> Statement | None:
    """The statement that holds the longest piece of a failure that is only printed text."""
    message, found = template(failure.message), []
    for name in [name for name in form.files if name.endswith(".py")]:
        script = outline(form.files[name])
        for node in script.source.all(ast.Constant):
            text = template(node.value) if isinstance(node.value, str) else ""
            if len(text) >= _SHORTEST_TELLING_TEXT and text in message and (at := script.at(node.lineno)):
                found.append((len(text), Statement(name, script, [at])))
    longest = [statement for size, statement in found if size == max(size for size, _ in found)]
    if not longest:
        return None
    return longest[0].moved_to([each.nodes[0] for each in longest if each.file == longest[0].file])


def _last_statement(form: Reproducer) -> Statement | None:
    name = "".join(form.command[1:2]) if form.command[:1] == [PYTHON] else ""
    script = outline(form.files.get(name, ""))
    top = [node for node in script.statements if isinstance(script.source.parents[node], ast.Module)]
    return Statement(name, script, top[-1:]) if top else None


def checkpoint_of(bundle: Bundle, form: Reproducer) -> list[Statement]:
    """The calls that lead to the step which a passing run must be seen to reach, and then that step."""
    failure = bundle.failure
    if failure.stage == "import":
        return []
    chain = route_of(bundle, form)
    # A check, or a call into TVM, runs whether or not it fails. Other statements may be behind a test.
    always_runs = _is_inside_a_library(failure) or failure.kind == "mismatch"
    if not chain:
        printing = _printing_statement(failure, form) if policy(failure).is_scripts_verdict else None
        chain, always_runs = list(filter(None, [printing or _last_statement(form)])), not printing
    must_climb = False
    while chain:
        step = chain.pop()
        script, text = step.script, step.script.text(step.nodes[0])
        if guarded := step.moved_to([script.guarded_step(node) for node in step.nodes]):
            return [*chain, guarded]
        must_climb = must_climb or bool(_ONLY_ON_FAILURE.match(text))
        is_test = text.startswith("assert ") or " else " in text
        deciding = step.moved_to([script.deciding(node) for node in step.nodes])
        if deciding and (must_climb or not (always_runs or is_test)):
            chain.append(deciding)
            must_climb, always_runs = False, True
        elif not must_climb:
            return [*chain, step]
    return []
