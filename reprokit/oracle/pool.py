"""Where independent trials run side by side: local threads, or the workers of a Dask cluster."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from reprokit.bundle.model import Bundle
from reprokit.errors import MachineError
from reprokit.execute import janitor
from reprokit.failure.kinds import policy
from reprokit.oracle.needs import needs_of
from reprokit.resources import cores

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
_MOST_THREADS = 8


class Workers(Protocol):
    @property
    def width(self) -> int:
        """How many jobs run at once."""

    @property
    def remote(self) -> bool:
        """Jobs run in other processes: they must pickle, and make their own backend and runtime."""

    def each(
        self, job: Callable[[_Item], _Result], items: Sequence[_Item]
    ) -> Iterator[tuple[_Item, _Result]]:
        """Results as they finish."""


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


@dataclass(frozen=True)
class Cluster:
    client: Any
    addresses: list[str] | None
    """The workers that have the bundle's GPU; None when any will do."""
    width: int
    remote: bool = True

    def each(
        self, job: Callable[[_Item], _Result], items: Sequence[_Item]
    ) -> Iterator[tuple[_Item, _Result]]:
        import distributed

        # The scheduler gives a dead worker's job to another.
        futures = {self.client.submit(job, item, pure=False, workers=self.addresses): item for item in items}
        try:
            for future in distributed.as_completed(futures, loop=self.client.loop):  # type: ignore[no-untyped-call]
                yield futures[future], future.result()
        except (distributed.KilledWorker, distributed.client.FutureCancelledError, OSError) as error:
            raise MachineError(f"the cluster lost a job: {error}") from None


def _gpu_capabilities() -> list[str | None]:
    from reprokit.execute.machine import nvidia_gpus

    return [gpu.capability for gpu in nvidia_gpus()[0]]


def _fit_workers(client: Any, bundle: Bundle) -> list[str] | None:
    needs = needs_of(bundle)
    if "cuda" not in needs.devices:
        return None
    offers = client.run(_gpu_capabilities)
    fit = [
        address
        for address, gpus in offers.items()
        if needs.capability in gpus or (gpus and not needs.capability)
    ]
    if not fit:
        raise MachineError(
            f"no worker has a CUDA GPU{f' of capability {needs.capability}' if needs.capability else ''}"
        )
    return fit


def must_run_alone(bundle: Bundle) -> bool:
    """Timing, a time limit and a GPU are each spoilt by a neighbour."""
    return policy(bundle.failure).goes_by_clock or bool(needs_of(bundle).devices)


@contextmanager
def open_workers(bundle: Bundle, scheduler: str | None = None) -> Iterator[Workers]:
    if scheduler is None:
        yield Threads(1 if must_run_alone(bundle) else min(cores(), _MOST_THREADS))
        return
    try:
        from distributed import Client
    except ImportError:
        raise MachineError("--scheduler needs the cluster extra: install tvm-reprokit[cluster]") from None
    try:
        client: Any = Client(scheduler, timeout=10, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError) as error:
        raise MachineError(f"no Dask scheduler answers at {scheduler}: {error}") from None
    with client:
        if not client.nthreads():
            raise MachineError(f"the scheduler at {scheduler} has no workers")
        addresses = _fit_workers(client, bundle)
        yield Cluster(client, addresses, len(addresses or client.nthreads()))
