"""Make a bundle small: to one operator if it holds a model, and otherwise by its shapes and statements."""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from reprokit.bundle.model import Bundle
from reprokit.capture.recording import Captured
from reprokit.errors import InputError
from reprokit.execute.launch import Backend
from reprokit.execute.session import session
from reprokit.failure.kinds import policy
from reprokit.files import BundleFile
from reprokit.oracle.backends import choose_backend
from reprokit.oracle.runtimes import RuntimeOptions, open_runtime
from reprokit.progress import Progress, silent
from reprokit.reduce.graph.job import isolate, may_hold_model
from reprokit.reduce.job import check_budget, shrink
from reprokit.reduce.rewriting import one_of_several_passes_fails
from reprokit.reduce.setting import NoWheel, failing_runtime
from reprokit.runtime import trust
from reprokit.runtime.interpreters import interpreter_runtime
from reprokit.runtime.model import Runtime


@contextmanager
def failing_place(
    bundle: Bundle,
    where: RuntimeOptions,
    progress: Progress,
    tvm: str | None = None,
    python: str | None = None,
) -> Iterator[tuple[Runtime, Backend]]:
    """Where to shrink: on the TVM that is named, or else on one that has failed. Trust is checked."""
    if tvm and python:
        raise InputError("--tvm and --python both name the TVM to shrink on; give one of them")
    # A search makes hundreds of trials, and only on the host can they be forked.
    if where.backend == "auto" and not where.image and (where.trust or trust.is_trusted(bundle)):
        where = replace(where, backend="venv")
    with ExitStack() as leases:
        if tvm:
            yield leases.enter_context(open_runtime(bundle, tvm, where, progress))
            return
        backend = choose_backend(bundle, where.backend, image=where.image, trust=where.trust)
        try:
            version = backend.container_python()
            runtime = interpreter_runtime(python, container_python=version) if python else None
            place = runtime or failing_runtime(bundle, backend, progress), backend
        except NoWheel:
            commit = next((r.commit for r in bundle.replays if r.commit and r.verdict == "reproduced"), None)
            if not (commit or bundle.environment.tvm.commit):
                raise
            place = leases.enter_context(open_runtime(bundle, commit, where, progress))
        yield place


def reduce(
    file: BundleFile,
    *,
    budget: float | None = None,
    params: Sequence[str] = (),
    runtime: Runtime | None = None,
    backend: Backend | None = None,
    progress: Progress = silent,
    strict: bool = False,
    stands_alone: bool = True,
    where: RuntimeOptions | None = None,
) -> Bundle:
    """Isolate a model's operator, and shrink the script if that gave no small one.

    `stands_alone` is False when the bundle's own copy did not fail, so that nothing can be shrunk.
    """
    check_budget(budget)
    bundle, began = file.bundle, time.monotonic()
    if policy(bundle.failure).is_measured and bundle.reproducer.command:
        from reprokit.slowdown.job import attribute

        backend = backend or choose_backend(bundle, prefer_host=True)
        runtime = runtime or failing_runtime(bundle, backend, progress)
        return attribute(
            bundle, file.save, runtime=runtime, backend=backend, where=where, budget=budget, progress=progress
        )
    with session():
        if not bundle.isolated and may_hold_model(bundle):
            bundle = isolate(
                bundle, file.save, runtime=runtime, backend=backend, budget=budget, progress=progress
            )
            is_small = bundle.isolated and bundle.isolated.standalone
            if is_small and not one_of_several_passes_fails(bundle.reproducer, bundle.failure):
                return bundle
            budget = budget and max(budget - (time.monotonic() - began), 0)
        if not stands_alone:
            return bundle
        return shrink(
            bundle,
            file.save,
            budget=budget,
            params=params,
            runtime=runtime,
            backend=backend,
            progress=progress,
            strict=strict,
        )


def reduce_capture(
    captured: Captured,
    file: BundleFile,
    budget: float | None,
    params: Sequence[str],
    progress: Progress,
    where: RuntimeOptions | None = None,
) -> None:
    """Reduce the bundle that was just captured, and put the result in `captured`."""
    stands_alone = captured.stands_alone is not False
    bundle = captured.bundle = reduce(
        file,
        budget=budget,
        params=params,
        runtime=captured.runtime,
        progress=progress,
        stands_alone=stands_alone,
        where=where,
    )
    if bundle.isolated and bundle.isolated.standalone:
        captured.now_stands_alone()
