"""What the oracles of one session know together about one bundle."""

from dataclasses import dataclass, field
from typing import Literal
from weakref import WeakKeyDictionary

from reprokit.bundle.model import Bundle
from reprokit.execute.session import Session
from reprokit.oracle.experiment import Evidence
from reprokit.porting import Translator
from reprokit.runtime.cache import digest
from reprokit.runtime.model import Runtime

_LOGS = {"output", "native_stack", "traceback"}


@dataclass
class Memory:
    forks: Literal["untried", "fail", "vary", "mislead"] = "untried"
    """What forked runs of the bundle's own script have done where it is known to fail.

    They have always failed, both failed and passed, or passed where a fresh process failed.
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
