"""reprokit triage"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from reprokit.cli import common
from reprokit.cli.common import (
    BackendOption,
    ImageOption,
    JsonOption,
    PythonOption,
    SchedulerOption,
    TrustOption,
)

if TYPE_CHECKING:
    from reprokit.triage.job import Triaged


def command(
    inputs: Annotated[list[Path], typer.Argument(metavar="SCRIPT|BUNDLE|FOLDER")],
    python: PythonOption = None,
    tvm: Annotated[
        list[str] | None, typer.Option(metavar="V1,V2|all", help="Default: the last release of each series.")
    ] = None,
    timeout: Annotated[
        float, typer.Option(metavar="S", min=0, help="A script that runs longer is a hang.")
    ] = 600,
    budget: Annotated[float, typer.Option(metavar="S", min=0, help="Time for shrinking a script.")] = 20,
    backend: BackendOption = "auto",
    image: ImageOption = None,
    trust: TrustOption = False,
    scheduler: SchedulerOption = None,
    as_json: JsonOption = False,
) -> None:
    """Take a script to repro.yaml and issue.md, or say where each of many bundles stands.

    For a script this is capture, replay across releases, release bisection, shrink and issue.

    Example: reprokit triage kernel.py
    """
    from reprokit.capture.request import CaptureOptions
    from reprokit.replay.job import ReplayOptions
    from reprokit.triage.job import TriageOptions, triage

    where = ReplayOptions(backend, image, trust, scheduler=scheduler)
    options = TriageOptions(CaptureOptions(python=python, timeout=timeout or None), where, tvm or (), budget)
    results = triage(inputs, options, common.say)
    if len(results) == 1 and results[0].error:
        raise results[0].error
    if as_json:
        common.print_json({"results": [_as_json(result) for result in results]})
    elif len(results) == 1 and results[0].input.suffix == ".py":
        common.verdict_table(_story(results[0]))
    else:
        common.result(_table(results))
    if all(result.error for result in results):
        raise typer.Exit(min(result.error.exit_status for result in results if result.error))
    if not any(result.bundle for result in results):
        raise typer.Exit(1)


def _as_json(result: "Triaged") -> dict[str, Any]:
    from reprokit.failure.signature import headline

    return {
        "input": result.input,
        **vars(result.status),
        "failure": result.bundle and headline(result.bundle.failure),
        "duplicate_of": result.duplicate_of,
        "bundle": result.bundle_path,
        "issue": result.issue_path,
        "notes": result.notes,
    }


def _story(result: "Triaged") -> str:
    from reprokit.report.filing import gh_command
    from reprokit.report.issue import instructions
    from reprokit.report.summary import summary

    if not (result.bundle and result.issue):
        return "\n".join(["It passed, so no bundle was written.", *result.notes])
    wrote = [
        f"Status: {result.status}",
        *result.notes,
        f"Wrote {result.bundle_path} and {result.issue_path}.",
    ]
    filing = instructions(result.issue, gh_command(result.issue.title, str(result.issue_path)))
    return "\n\n".join([summary(result.bundle), "\n".join(wrote), filing])


def _table(results: "list[Triaged]") -> str:
    from reprokit.failure.signature import headline

    rows = [
        [
            str(r.input),
            headline(r.bundle.failure, 50) if r.bundle else "-",
            str(r.duplicate_of or "-"),
            str(r.status),
        ]
        for r in results
    ]
    return common.table(["Input", "Failure", "Duplicate of", "Status"], rows)
