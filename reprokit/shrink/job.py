"""Shrink a saved bundle."""

from collections.abc import Sequence
from pathlib import Path

from reprokit.bundle import store
from reprokit.bundle.model import Bundle
from reprokit.bundle.redaction import redact
from reprokit.bundle.shrinking import Shrink
from reprokit.errors import InputError
from reprokit.execute.forked import ForkedBackend
from reprokit.execute.launch import Backend
from reprokit.failure.kinds import policy
from reprokit.oracle.backends import choose_backend
from reprokit.oracle.journal import Journal
from reprokit.oracle.oracle import Oracle
from reprokit.progress import Progress, silent
from reprokit.runtime.model import Runtime
from reprokit.shrink import setting
from reprokit.shrink.saving import Saver
from reprokit.shrink.shrinker import CannotShrink, Shrinker
from reprokit.shrink.space import check_params, parse_param
from reprokit.shrink.trials import SearchState, Trials

DEFAULT_BUDGET = 120.0


def shrink(
    path: Path,
    *,
    budget: float = DEFAULT_BUDGET,
    params: Sequence[str] = (),
    runtime: Runtime | None = None,
    backend: Backend | None = None,
    progress: Progress = silent,
    strict: bool = False,
) -> Bundle:
    """Make the bundle at `path` as small as `budget` seconds allow, saving it as it improves.

    Whoever passes a `backend` has checked trust. A bundle that cannot be shrunk comes back with the reason
    in `shrink.notes`, unless `strict` asks for an error. Ctrl-C saves the best so far and is then passed on.
    """
    if not budget >= 0:
        raise InputError(f"the budget must be a number of seconds, not {budget}")
    bundle = store.load(path)
    try:
        _refuse_the_unsuitable(bundle)
        return _shrink(path, bundle, budget, params, runtime, backend, progress)
    except CannotShrink as reason:
        if strict:
            raise
        note = f"Not shrunk: {reason}."

    def add_note(saved: Bundle) -> None:
        saved.shrink = saved.shrink or Shrink(notes=[redact(note)])

    progress(note)
    return store.update(path, add_note, based_on=bundle)


def _refuse_the_unsuitable(bundle: Bundle) -> None:
    if not bundle.reproducer.command:
        raise CannotShrink("the bundle has no command, because its report held no runnable script", 2)
    if policy(bundle.failure).is_measured:
        why = "a smaller shape would time launch overhead and caches, not the slowdown that was seen"
        raise CannotShrink(why, 2)


def _shrink(
    path: Path,
    bundle: Bundle,
    budget: float,
    texts: Sequence[str],
    runtime: Runtime | None,
    backend: Backend | None,
    progress: Progress,
) -> Bundle:
    params = [parse_param(text) for text in texts]
    check_params(bundle, params)
    backend = backend or choose_backend(bundle, prefer_host=True)
    runtime = runtime or setting.failing_runtime(bundle, backend)
    witness = setting.find_witness(bundle, backend, progress)
    journal = Journal(bundle.created, path.resolve())
    progress(f"Shrinking for up to {budget:g} s. Ctrl-C keeps the best so far")
    with ForkedBackend(setting.preloads(bundle.reproducer)) as forked:
        trials = Trials(
            Oracle(bundle, backend, journal),
            runtime,
            setting.file_guard(path) if backend.container_python() is None else None,
            SearchState(slowest=bundle.seconds or 0.0),
            forked if setting.may_fork(bundle, backend) else None,
        )
        shrinker = Shrinker(bundle, trials, params, progress)
        saver = Saver(path, bundle, shrinker)
        shrinker.on_change = saver.save_if_due
        try:
            shrinker.run(budget, witness)
        except CannotShrink:
            # What was seen here says nothing about a run after the machine has been put right.
            journal.discard()
            raise
        except KeyboardInterrupt:
            saver.save_if_changed()
            raise
        saved = saver.save(details_from=runtime if backend.container_python() is None else None)
    if not trials.state.cut_short:
        journal.discard()
    return saved
