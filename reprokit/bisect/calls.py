"""Finds which of the project's functions a reproducer calls. Only a guess depends on it."""

import base64
import json
import zlib
from collections.abc import Sequence
from pathlib import Path

from reprokit.bundle.reproducer import PYTHON, Reproducer
from reprokit.probe import calls

_RECORDER = "_reprokit_calls.py"
_MOST_BYTES = 20_000_000

Call = tuple[str, str]
"""A Python file and a function in it, or an empty path and a compiled function."""


def recording_calls(reproducer: Reproducer, modules: Sequence[str]) -> Reproducer | None:
    """The reproducer, made to print its calls. None unless it runs a script or a module, such as pytest."""
    program, *arguments = reproducer.command
    if program != PYTHON or not modules or not arguments or arguments[0] not in ("-m", *reproducer.files):
        return None
    command = [PYTHON, _RECORDER, ",".join(modules), *arguments]
    files = {**reproducer.files, _RECORDER: Path(calls.__file__).read_text(encoding="utf-8")}
    return reproducer.model_copy(update={"command": command, "files": files, "fail_on": None})


def calls_in(output: str) -> list[Call]:
    packed = output.rpartition(calls.MARK)[2].partition("\n")[0]
    try:
        text = zlib.decompressobj().decompress(base64.b64decode(packed), _MOST_BYTES)
        return [(str(file), str(name)) for file, name in json.loads(text)]
    except (ValueError, TypeError, zlib.error):  # The run was cut short.
        return []
