"""Judging a failure that is a wrong result and no error: what a run printed, and what it compared."""

import re

from reprokit.bundle.base import Verdict
from reprokit.bundle.failure import Failure, Printed
from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.outcome import Outcome
from reprokit.failure import printed as printing
from reprokit.failure.readings import pairs, read, same_values
from reprokit.failure.signature import UNEQUAL_ARRAYS, same_failure
from reprokit.oracle.route import Statement, follows

_ASSERTS = re.compile(r"^\s*(?:assert\b|[\w.]*assert_\w+\()", re.MULTILINE)


def judge_output(told: Printed, outcome: Outcome, *, is_variation: bool) -> tuple[Verdict, str]:
    """A variation has other inputs, so its results are held against the reference that it prints itself."""
    if is_variation and (again := printing.still_far_off(told, outcome.output)):
        return "reproduced", outcome.adopt(again).message
    if is_variation and printing.names_reference(told):
        if again := printing.still_disagreeing(told, outcome.output):
            return "reproduced", outcome.adopt(again).message
        if printing.has_reference(told, outcome.output):
            return "passed", ""
        if printing.compare(told, outcome.output)[0] == "wrong" and printing.shows_reference(told):
            return "different", "the reference's result is no longer printed"
    shown, why = printing.compare(told, outcome.output)
    if shown == "wrong":
        return "reproduced", printing.wrong_output(told).message
    return ("passed", "it printed the expected output") if shown == "right" else ("different", why)


def unchecked(recorded: Failure, route: list[Statement], form: Reproducer, outcome: Outcome) -> str | None:
    """Why a run that found nothing unequal has not shown that the result is right."""
    if recorded.type == UNEQUAL_ARRAYS:
        agreed = (same_failure(recorded, each) and follows(route, recorded, each) for each in outcome.agreed)
        return None if any(agreed) else "the run did not make the comparison that failed"
    if recorded.kind != "mismatch" or recorded.type or outcome.agreed:
        return None
    printed = pairs(read(outcome.output))
    if printed and all(same_values(a.values, b.values, exactly=True) for a, b in printed):
        return None
    if not printed and any(map(_ASSERTS.search, form.files.values())):
        return None
    return "nothing failed, but neither the report nor the script says what the result should be"
