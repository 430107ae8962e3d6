"""Bisect a bundle, over a range that is given or that is found first, and add the result to it."""

from contextlib import ExitStack
from functools import partial
from pathlib import Path

from reprokit.bisect.ends import EndFinder, Point
from reprokit.bisect.ledger import Ledger
from reprokit.bisect.line_search import Expectation
from reprokit.bisect.run import BisectOptions as BisectOptions
from reprokit.bisect.run import Run
from reprokit.builder import history
from reprokit.bundle import store
from reprokit.bundle.bisection import Bisection
from reprokit.bundle.model import Bundle
from reprokit.errors import ReprokitError
from reprokit.execute import variables
from reprokit.oracle.backends import choose_backend
from reprokit.oracle.observations import Observations
from reprokit.oracle.oracle import Oracle
from reprokit.progress import Progress, silent
from reprokit.runtime.companions import companions
from reprokit.runtime.releases import Release


def bisect(
    path: Path, ends: str | None, options: BisectOptions | None = None, progress: Progress = silent
) -> Bisection:
    """Find what changed the bundle's behaviour between `ends`, as in `v0.20..v0.21`, and add that to it.

    With no `ends`, they are looked for first.
    """
    given = None if ends is None else history.split_range(ends)
    bundle, options = store.load(path), options or BisectOptions()
    variables.check(bundle.reproducer.variables)
    companions(bundle)  # Refuses a bad package name before any work is done.
    result = Bisection(range="..".join(given or ()))
    # The host has the compilers and libraries that the user builds with.
    backend = choose_backend(
        bundle,
        options.backend,
        image=options.image,
        trust=options.trust,
        prefer_host=not options.releases_only,
        progress=progress,
    )
    ledger = Ledger(Oracle(bundle, backend), progress)
    for seen in options.evidence:
        ledger.oracle.absorb(seen)

    def save() -> None:
        ledger.write_into(result)
        try:
            store.update(path, partial(_record, result, ledger.oracle.observations), based_on=bundle)
        except ReprokitError as error:
            progress(f"Warning: this result is not saved: {error}")

    try:
        with ExitStack() as leases:
            run = Run(bundle, options, ledger, leases, result)
            finished = run.search(*given) if given else _search_without_range(run)
    except BaseException:
        if result.releases:  # What the wheels showed holds, whatever became of the builds.
            save()
        raise
    save()
    for journal in ledger.journals if finished else ():
        journal.discard()
    return result


def _record(result: Bisection, observations: Observations, bundle: Bundle) -> None:
    """A range's latest result stands, unless it says less than the one before and agrees with it."""
    observations.save_in(bundle)
    earlier = [found for found in bundle.bisections if found.range == result.range]
    suspects = {None, *result.candidates}
    agreeing = [found for found in earlier if not result.candidates or found.culprit in suspects]
    best = max([result, *agreeing], key=lambda found: found.precision)
    bundle.bisections = [*(found for found in bundle.bisections if found not in earlier), best]


def _search_without_range(run: Run) -> bool:
    options, result = run.options, run.result
    finder = EndFinder(
        run.bundle, run, repository_given=bool(options.repository), may_build=not options.releases_only
    )
    ends = finder.find()
    tried = [point for point in finder.points if point.verdict]
    if not ends:
        result.range = f"{tried[0].name}..{tried[-1].name}" if tried else "the versions that could be had"
        if len(finder.failing) > 1 and tried[0].verdict == tried[-1].verdict == "reproduced":
            result.unchanged = "reproduced"
        run.ledger.note(_why_no_range(finder.failing, tried, built=not options.releases_only))
        return True
    old, new = ends
    result.range = f"{old.name}..{new.name}"
    labels = (f"{end.name} ({'no failure' if end.doubt else end.verdict})" for end in ends)
    run.ledger.progress(f"Range: {' to '.join(labels)}")
    too_early = {"incompatible", str(old.verdict)} if old.verdict in ("incompatible", "different") else set()
    if too_early and options.releases_only:
        run.ledger.note(f"No wheel passes: {new.name} fails, and {old.name} gave `{old.verdict}`.")
        return True
    if not too_early and isinstance(old.source, Release) and isinstance(new.source, Release):
        return run.search(old.name, new.name)
    expectation = Expectation(float(new.verdict == "reproduced"), too_early=too_early)
    return run.search_commits(run.commit_at(old), run.commit_at(new), expectation)


def _why_no_range(failing: list[Point], tried: list[Point], *, built: bool) -> str:
    others = ", ".join(f"{point.name} gave `{point.verdict}`" for point in tried if point not in failing)
    if not failing:
        if doubt := next((point.doubt for point in tried if point.doubt), None):
            return f"No version showed the failure, which proves nothing: {doubt}."
        return f"No version showed the failure{f': {others}' if others else ''}."
    advice = "" if built else " Without --releases-only, older versions and the main branch would be built."
    start = f"No version passes. It fails on {', '.join(point.name for point in failing)}"
    return f"{start}{f'; {others}' if others else ''}.{advice}"
