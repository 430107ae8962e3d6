"""Run independent trials side by side, in local threads or on the workers of a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed, wait
from contextlib import contextmanager
from contextvars import copy_context
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from reprokit import janitor
from reprokit.bundle.model import Bundle
from reprokit.failure.kinds import policy
from reprokit.oracle.cluster import open_cluster
from reprokit.oracle.needs import needs_of
from reprokit.progress import Progress, silent
from reprokit.resources import cores

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_MOST_THREADS = 8


class Workers(Protocol):
    @property
    def width(self) -> int:
        """The number of jobs that can run at once. On a cluster it changes as workers come and go."""

    @property
    def remote(self) -> bool:
        """True if jobs run in other processes. They must then pickle, and make their own backend and runtime."""

    def each(
        self, job: Callable[[_Item], _Result], items: Sequence[_Item]
    ) -> Iterator[tuple[_Item, _Result]]:
        """Run `job` on each item, and yield each item with its result as soon as it finishes."""


@dataclass(frozen=True)
class Threads:
    width: int
    remote: bool = False

    def each(
        self, job: Callable[[_Item], _Result], items: Sequence[_Item]
    ) -> Iterator[tuple[_Item, _Result]]:
        pool = ThreadPoolExecutor(self.width)
        futures = {pool.submit(job, item): item for item in items}
        try:
            for future in as_completed(futures):
                yield futures[future], future.result()
        except BaseException:
            pool.shutdown(wait=False, cancel_futures=True)
            janitor.stop_running_trials()
            raise
        pool.shutdown()


def side_by_side(jobs: Sequence[Callable[[], Any]]) -> list[Any]:
    """Each job in a thread of its own, with the caller's session. The oracle's lanes limit how many runs are made."""
    if len(jobs) == 1:
        return [jobs[0]()]
    pool = ThreadPoolExecutor(len(jobs) or 1)
    futures = [pool.submit(copy_context().run, job) for job in jobs]
    pool.shutdown(wait=False)
    try:
        wait(futures)
    except BaseException:
        janitor.stop_running_trials()
        raise
    return [future.result() for future in futures]


def must_run_alone(bundle: Bundle) -> bool:
    """Say whether another trial running alongside could change a timing, a time-out or a GPU's result."""
    return policy(bundle.failure).goes_by_clock or bool(needs_of(bundle).devices)


@contextmanager
def open_workers(
    bundle: Bundle, scheduler: str | None = None, progress: Progress = silent
) -> Iterator[Workers]:
    if scheduler is None:
        yield Threads(1 if must_run_alone(bundle) else min(cores(), _MOST_THREADS))
    else:
        with open_cluster(scheduler, needs_of(bundle), progress) as cluster:
            yield cluster
