"""What the steps of one command share, so that each TVM is imported once and no run is made twice."""

import os
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from reprokit.execute import variables
from reprokit.execute.forked import ForkedBackend, can_fork
from reprokit.resources import cores
from reprokit.runtime.model import Runtime


class Session:
    def __init__(self, forked: ForkedBackend) -> None:
        self.forked = forked
        """It keeps one warm parent for each runtime."""
        self.began = time.time()
        self.peak_memory = 0
        """The most bytes that one run has used."""
        self.share_of_gpu = 1.0
        """The part of the GPU's memory that was in use, by anyone, when the captured script first launched a kernel."""

    def warm_up(self, command: Sequence[str], runtime: Runtime, given: Mapping[str, str]) -> None:
        """While a command runs for the first time, import on a spare core what its later runs will need."""
        if cores() < 2 or not can_fork(command):
            return
        settings = variables.travelling({**os.environ, **given}, "")
        source = ""
        with suppress(OSError, ValueError):
            source = Path(command[1]).read_text(encoding="utf-8-sig")
        self.forked.expect(source)
        self.forked.warm(runtime, settings)
        from reprokit.bundle.reproducer import Reproducer

        with suppress(ValueError):
            self.forked.preload_for(Reproducer(command=list(command), files={"script.py": source}))
            self.forked.warm(runtime, settings)


_current: ContextVar[Session | None] = ContextVar("session", default=None)


def current_session() -> Session | None:
    """A new thread has none, unless it is given this one's context."""
    return _current.get()


@contextmanager
def session() -> Iterator[Session]:
    """Open a session, or join the one that is open. Its parents end with the outermost `with`."""
    if joined := _current.get():
        yield joined
        return
    with ForkedBackend() as forked:
        opened = Session(forked)
        token = _current.set(opened)
        try:
            yield opened
        finally:
            _current.reset(token)
