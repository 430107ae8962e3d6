"""reprokit shrink"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reprokit.cli.building import RepoOption, SettingsOption, StoreOption
from reprokit.cli.common import (
    BackendOption,
    BudgetOption,
    BundleArgument,
    ImageOption,
    JsonOption,
    TrustOption,
    asking_for_trust,
    print_json,
    result,
    say,
    table,
)

if TYPE_CHECKING:
    from reprokit.bundle.model import Bundle
    from reprokit.bundle.shrinking import Shrink


def command(
    bundle: BundleArgument = Path("repro.yaml"),
    budget: BudgetOption = None,
    param: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME[=LOW..HIGH]",
            help="A constant, argument or variable to shrink, or its bounds. NAME=N holds it at N.",
        ),
    ] = None,
    python: Annotated[
        str | None,
        typer.Option(metavar="EXE", help="The interpreter with the failing TVM. Default: the bundle's."),
    ] = None,
    tvm: Annotated[
        str | None,
        typer.Option(
            metavar="VERSION",
            help="The release, tag, branch or commit to shrink on. Default: one that has shown the failure.",
        ),
    ] = None,
    repo: RepoOption = None,
    settings: SettingsOption = None,
    store: StoreOption = None,
    backend: BackendOption = "auto",
    image: ImageOption = None,
    trust: TrustOption = False,
    as_json: JsonOption = False,
) -> None:
    """Find the smallest shape that still fails, then remove what the failure does not need.

    It carries on from the last run, and Ctrl-C keeps the best so far. After a replay, the result must also
    pass on a version where the original did.

    Example: reprokit shrink repro.yaml --budget 300 --param COLS=32..
    """
    from reprokit import api
    from reprokit.bundle.store import load
    from reprokit.oracle.runtimes import RuntimeOptions
    from reprokit.runtime.settings import load_settings
    from reprokit.triage.reduce import failing_place

    def job(trusting: bool) -> "Bundle":
        building = load_settings(settings) if settings else None
        where = RuntimeOptions(backend, image, trusting, repository=repo, settings=building, store=store)
        with failing_place(load(bundle), where, say, tvm, python) as (runtime, chosen):
            return api.shrink(
                bundle, budget=budget, params=param or (), runtime=runtime, backend=chosen, progress=say
            )

    shrunk = asking_for_trust(job, trust)
    if as_json:
        print_json({"bundle": str(bundle), **shrunk.as_json()})
    elif shrunk.shrink:
        result(_summary(shrunk, shrunk.shrink))


def _summary(bundle: "Bundle", shrink: "Shrink") -> str:
    from reprokit.report.summary import brief

    if bundle.isolated and bundle.isolated.standalone:
        return brief(bundle)
    rows = [[p.name, str(p.original), str(p.smallest)] for p in shrink.parameters]
    lines = [
        table(["size", "original", "smallest"], rows)
        if rows
        else "No sizes were found to shrink; --param names one."
    ]
    if shrink.nearest_passing:
        shapes = (", ".join(f"{name}={n}" for name, n in shape.items()) for shape in shrink.nearest_passing)
        lines.append(f"Passes with: {'; '.join(shapes)}")
    if shrink.rule:
        lines.append(f"Boundary: {shrink.rule}")
    if shrink.passes_on:
        lines.append(f"Still passes on: {shrink.passes_on}")
    if shrink.confidence:
        lines.append(f"Flaky, so each pass was repeated to {shrink.confidence:.1%} confidence.")
    if shrink.original:
        before, after = (
            sum(len(text.splitlines()) for text in form.files.values())
            for form in (shrink.original, bundle.reproducer)
        )
        lines += [f"Lines: {before} -> {after}"] if after != before else []
    ending = "" if shrink.finished else " The search is unfinished; run this again to carry on."
    return "\n".join([*lines, *shrink.notes, f"{shrink.trials} trials in all.{ending}"])
