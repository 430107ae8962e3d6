"""What the oracles of one session know together about one bundle, and whether forked runs may answer for it.

Forks skip the import of TVM, and find it at their parent's addresses. So a failure in a fork always counts, but a
pass counts only once forks have been seen to show the failure.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal
from weakref import WeakKeyDictionary

from reprokit import compilers
from reprokit.bundle.failure import Failure
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Reproducer
from reprokit.cache import digest
from reprokit.execute.forked import FORKED_SEEDS, can_fork
from reprokit.execute.launch import Backend
from reprokit.execute.preloading import SAFE_BEFORE_A_FORK
from reprokit.execute.session import Session
from reprokit.failure.kinds import is_repeatable, policy
from reprokit.oracle.experiment import SEARCHING, Controls, Evidence
from reprokit.oracle.needs import needs_of
from reprokit.oracle.pool import side_by_side
from reprokit.porting import Translator
from reprokit.runtime.model import Runtime

_LOGS = {"output", "native_stack", "traceback"}


@dataclass
class Memory:
    forks: Literal["untried", "fail", "mislead"] = "untried"
    """What forked runs of the bundle's own script have done where it is known to fail.

    They have failed, or passed where a fresh process failed.
    """
    translator: Translator = field(default_factory=Translator)
    needs_porting: set[str] = field(default_factory=set)
    """The runtimes on which the script only ran once it was ported, so that later trials port it first."""
    _evidence: dict[str, Evidence] = field(default_factory=dict)
    _runtimes: dict[str, Runtime] = field(default_factory=dict)

    def first_like(self, runtime: Runtime) -> Runtime:
        """The same packages may be installed in two folders, and one warm parent should serve both."""
        return self._runtimes.setdefault(
            digest(runtime.identity, dict(runtime.variables), bool(runtime.python)), runtime
        )

    def recall(self, judged_by: Bundle, key: str) -> Evidence | None:
        return self._evidence.get(_slot(judged_by, key))

    def keep(self, judged_by: Bundle, evidence: Evidence) -> None:
        # A step with a longer time limit may get the answer that this one could not.
        if evidence.verdict != "unavailable":
            self._evidence[_slot(judged_by, evidence.key)] = evidence


def _slot(bundle: Bundle, key: str) -> str:
    """A verdict holds only for the failure that the run was compared with."""
    return digest(key, bundle.failure.model_dump(mode="json", exclude=_LOGS))


_memories: WeakKeyDictionary[Session, dict[str, Memory]] = WeakKeyDictionary()


def memory_of(bundle: Bundle, session: Session | None) -> Memory:
    if session is None or bundle.created is None:
        return Memory()
    return _memories.setdefault(session, {}).setdefault(bundle.created, Memory())


RUNS_AFTER_A_DISAGREEMENT = 5
"""When forks and fresh processes disagree, these fresh runs tell a flaky failure from a misleading fork."""

_NEEDS_A_FRESH_PROCESS = re.compile(
    r"\b(hash|id)\(|environ\[[^]\n]*\]\s*=(?!=)|environ\.(setdefault|update|pop)|putenv|sys\.(path|modules)\b"
)


def suits_forking(bundle: Bundle, form: Reproducer, *, expected_to_fail: bool = False) -> bool:
    """On a device, forks are asked only for a failure that is expected, so that no pass rests on them."""
    if policy(bundle.failure).goes_by_clock or not can_fork(form.command):
        return False
    if needs_of(bundle).devices and not expected_to_fail:
        return False
    names = {part.removesuffix(".py") for path in form.files for part in path.split("/")}
    texts = form.files.values()
    return (
        names.isdisjoint(SAFE_BEFORE_A_FORK)
        and compilers.of_source(*texts) is not None
        and not any(_NEEDS_A_FRESH_PROCESS.search(text) for text in texts)
    )


def ask_forks_first(
    ask: Callable[[Controls], Evidence], controls: Controls, forked: Backend, memory: Memory, failure: Failure
) -> Evidence:
    """`ask` runs fresh processes unless its controls name a backend."""
    if memory.forks == "mislead" or (memory.forks == "untried" and not controls.expected_to_fail):
        return ask(controls)
    in_forks = replace(controls, backend=forked)
    # Such a failure may depend on what forks share, so a pass also needs one run in a fresh process.
    needs_fresh = not is_repeatable(failure) and controls.confidence > SEARCHING.confidence
    one_fresh = replace(controls, runs=1, confidence=0.0, hash_seed=FORKED_SEEDS + 1)
    if (
        needs_fresh
        and not controls.expected_to_fail
        and ask(replace(in_forks, runs=1, confidence=0.0)).passes
    ):
        side_by_side([partial(ask, one_fresh), partial(ask, in_forks)])
    seen = ask(in_forks)
    if seen.failures:
        memory.forks = "fail"
    if seen.failures or not seen.finished:
        return seen
    if controls.expected_to_fail:
        fresh = ask(controls)
    elif seen.answer is False and needs_fresh:
        fresh = ask(one_fresh)
        if fresh.answer is False:
            return seen.but(runs=seen.runs + fresh.runs)
    else:
        return seen
    if fresh.failures:
        memory.forks = "mislead"
        return (
            ask(replace(controls, runs=max(controls.runs, RUNS_AFTER_A_DISAGREEMENT)))
            if seen.passes
            else fresh
        )
    return fresh
