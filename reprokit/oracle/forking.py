"""When a verdict on the bundle's own script may rest on forked runs, which skip the import of TVM.

All forks in a session share one hash seed, and find TVM already imported, at their parent's addresses. So a
failure in a fork always counts, but a pass counts only once forks have been seen to show the failure.
"""

import re
from collections.abc import Callable
from dataclasses import replace

from reprokit.bundle.failure import Failure
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.forked import can_fork
from reprokit.execute.launch import Backend
from reprokit.execute.preloading import SAFE_BEFORE_A_FORK
from reprokit.failure.kinds import is_repeatable, policy
from reprokit.oracle.experiment import SEARCHING, Controls, Evidence
from reprokit.oracle.memory import Memory
from reprokit.oracle.needs import needs_of

RUNS_AFTER_A_DISAGREEMENT = 5
"""When forks and fresh processes disagree, these fresh runs tell a flaky failure from a misleading fork."""

_NEEDS_A_FRESH_PROCESS = re.compile(
    r"\b(hash|id)\(|environ\[[^]\n]*\]\s*=(?!=)|environ\.(setdefault|update|pop)|putenv|sys\.(path|modules)\b"
)


def suits_forking(bundle: Bundle, form: Reproducer) -> bool:
    if policy(bundle.failure).goes_by_clock or needs_of(bundle).devices or not can_fork(form.command):
        return False
    names = {part.removesuffix(".py") for path in form.files for part in path.split("/")}
    texts = form.files.values()
    return (
        names.isdisjoint(SAFE_BEFORE_A_FORK)
        and any("tvm" in text for text in texts)
        and not any(_NEEDS_A_FRESH_PROCESS.search(text) for text in texts)
    )


def ask_forks_first(
    ask: Callable[[Controls], Evidence],
    controls: Controls,
    forked: Backend,
    memory: Memory,
    failure: Failure,
    *,
    is_flaky: bool,
) -> Evidence:
    """`ask` runs fresh processes unless its controls name a backend."""
    is_unproven = memory.forks == "untried" and not controls.expected_to_fail
    if is_unproven or memory.forks == "mislead" or (is_flaky and memory.forks != "vary"):
        return ask(controls)
    seen = ask(replace(controls, backend=forked))
    if seen.failures and memory.forks != "vary":
        memory.forks = "vary" if seen.passes else "fail"
    if seen.failures or not seen.finished:
        return seen
    careful = replace(controls, runs=max(controls.runs, RUNS_AFTER_A_DISAGREEMENT))
    if controls.expected_to_fail:
        fresh = ask(controls)
    elif seen.answer is False and not is_repeatable(failure) and controls.confidence > SEARCHING.confidence:
        # Such a failure may depend on what forks share, so a pass also needs one run in a fresh process.
        fresh = ask(replace(controls, runs=1, confidence=0.0))
        if fresh.answer is False:
            return seen.but(runs=seen.runs + fresh.runs)
    else:
        return seen
    if fresh.failures:
        memory.forks = "mislead"
        return ask(careful) if seen.passes else fresh
    return fresh
