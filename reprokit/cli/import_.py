"""reprokit import"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from reprokit.cli.common import JsonOption, print_json, result, say
from reprokit.errors import InputError

if TYPE_CHECKING:
    from reprokit.bundle.model import Bundle


def _summary(bundle: "Bundle") -> str:
    from reprokit.failure.signature import headline

    failure, environment, command = bundle.failure, bundle.environment, bundle.reproducer.command
    rows = [
        ("Failure", headline(failure) if failure.type or failure.message else "none given"),
        *(("Logged", error.message[:200]) for error in failure.errors),
        *(("Left out", f"{item.path}: {item.reason}") for item in bundle.reproducer.left_out),
        ("Script", shlex.join(command) if command else "the report holds no runnable script"),
        ("TVM", " at ".join(filter(None, [environment.tvm.version, environment.tvm.commit])) or "not given"),
        ("Flags", f"{len(environment.build_flags)} build flags" if environment.build_flags else "not given"),
    ]
    return "\n".join(f"{name:9}{value}" for name, value in rows)


def command(
    report: Annotated[str, typer.Argument(help="A Markdown or text file, or the URL of a GitHub issue.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="BUNDLE", help="Where to write the bundle.")
    ] = Path("repro.yaml"),
    as_json: JsonOption = False,
) -> None:
    """Make a bundle from an issue or a forum post, and list what it lacks. Nothing in it is run.

    Example: reprokit import https://github.com/apache/tvm/issues/20061 -o 20061.yaml
    """
    from reprokit.bundle import store
    from reprokit.importer.job import import_report
    from reprokit.importer.reply import reply

    bundle = import_report(report)
    if output.exists() and Path(report).exists() and output.samefile(report):
        raise InputError(f"{output} is the report itself; choose another file for the bundle")
    runnable, answer = bool(bundle.reproducer.command), reply(bundle)
    found = runnable or bool(bundle.failure.type or bundle.failure.message)
    if found and (kept := store.create(output, bundle)):
        say(f"The earlier {output} is now {kept}.")
    if as_json:
        facts = {"bundle": str(output) if found else None, "runnable": runnable, "reply": answer}
        print_json({**bundle.as_json(), **facts, "missing": bundle.report.missing if bundle.report else []})
    else:
        start = (
            f"Wrote {output}.\n{_summary(bundle)}" if found else "It holds no runnable script and no error."
        )
        after = [
            answer and f"A reply to paste:\n\n{answer}",
            runnable and f"Next: {shlex.join(['reprokit', 'replay', str(output), '--tvm', 'all'])}",
        ]
        result("\n\n".join([start, *(part for part in after if part)]))
    if not found:
        raise typer.Exit(1)
