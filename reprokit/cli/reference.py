"""`python -m reprokit.cli.reference` prints the command reference, which is every command's `--help`."""

from collections.abc import Iterator
from typing import Any

import typer

from reprokit.cli import application

_WIDTH = 110
_START = "# Command reference\n\nThis page holds each command's `--help`. `make docs` writes it, so do not edit it."


def _sections(command: Any, name: str, parent: Any = None) -> Iterator[str]:
    context = command.context_class(command, parent, name, terminal_width=_WIDTH, **command.context_settings)
    yield f"## {context.command_path}\n\n```text\n{command.get_help(context)}\n```"
    for inner_name, inner in getattr(command, "commands", {}).items():
        yield from _sections(inner, inner_name, context)


def reference() -> str:
    return "\n\n".join([_START, *_sections(typer.main.get_command(application()), "reprokit")])


if __name__ == "__main__":
    print(reference())
