"""Options and printing that the commands share."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

import typer

from reprokit.bundle.text import plain
from reprokit.errors import InputError

_Result = TypeVar("_Result")

BundleArgument = Annotated[Path, typer.Argument(metavar="BUNDLE", help="The bundle.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
TrustOption = Annotated[
    bool, typer.Option("--trust", help="Let a bundle from elsewhere run on this machine.")
]
BackendOption = Annotated[
    Literal["auto", "venv", "docker"],
    typer.Option(help="Where trials run. auto takes Docker when an engine answers."),
]
ImageOption = Annotated[
    str | None, typer.Option("--image", metavar="IMAGE", help="Run in this image, which needs only python3.")
]
PythonOption = Annotated[
    str | None,
    typer.Option("--python", metavar="EXE", help="The interpreter that has TVM. Default: the active one."),
]
SchedulerOption = Annotated[
    str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Run trials on a Dask cluster.")
]

_COLOURS = {"reproduced": "red", "passed": "green", "different": "yellow", "incompatible": "yellow"}


class VerdictForGit(SystemExit):
    """The only way in which `replay --bisect-run` ends with a status that git takes for a verdict."""


def say(text: str) -> None:
    """Progress. A bundle's text may hold terminal codes, so they are removed here, once."""
    sys.stderr.write(plain(text) + "\n")
    sys.stderr.flush()


def result(text: str) -> None:
    print(plain(text), flush=True)


def verdict_table(text: str) -> None:
    """Like `result`, with each verdict in its colour on a terminal."""
    import re

    text = plain(text)
    if sys.stdout.isatty() and not os.environ.get("NO_COLOR"):
        cell = rf"(?<=  )({'|'.join(_COLOURS)})(?=  |$)"
        text = re.sub(cell, lambda word: typer.style(word[0], fg=_COLOURS[word[0]]), text, flags=re.MULTILINE)
    print(text, flush=True)


def print_json(value: Any) -> None:
    print(json.dumps(value, indent=2, default=str), flush=True)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    from reprokit.report.columns import columns

    return columns([header, *rows])


def asking_for_trust(job: Callable[[bool], _Result], trust: bool) -> _Result:
    """Run `job(trust)`. When it refuses the host to a bundle, a user at a terminal may overrule that."""
    from reprokit.runtime.trust import Untrusted

    try:
        return job(trust)
    except Untrusted:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise
        if not confirm("This bundle was not captured here, and its code would run as you. Run it?"):
            raise
    return job(True)


def confirm(question: str, *, default: bool = False) -> bool:
    return typer.confirm(plain(question), default=default, err=True)


def pins_of(requirements: Sequence[str] | None) -> dict[str, str]:
    from reprokit.runtime.packages import requirement

    pins = {}
    for item in requirements or ():
        name, separator, version = item.partition("==")
        if separator and not version:
            raise InputError(f"--with {item}: the version is missing")
        requirement(name, version)
        pins[name] = version
    return pins
