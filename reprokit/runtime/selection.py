"""From what the user typed after --tvm, or from what a bundle recorded, to a runtime."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from reprokit.bundle.model import Bundle
from reprokit.bundle.redaction import remove_homes
from reprokit.bundle.versions import parse_version
from reprokit.errors import InputError
from reprokit.runtime import trust as trusted
from reprokit.runtime.interpreters import default_interpreter, interpreter_runtime, locate
from reprokit.runtime.model import Runtime
from reprokit.runtime.releases import Release, find_release, list_releases, require_release
from reprokit.runtime.wheels import wheel_runtime

RuntimeChoice = Release | Path
"""A released wheel, or an interpreter."""


def own_interpreter(bundle: Bundle) -> Path | None:
    """Where the bundle was captured, if that was here. A stranger's bundle does not get to name a program."""
    recorded = bundle.environment.interpreter
    if not recorded or not trusted.is_trusted(bundle):
        return None
    path = Path(os.path.expanduser(recorded))
    return path if path.is_file() else None


def own_choice(bundle: Bundle) -> RuntimeChoice:
    version, interpreter = bundle.environment.tvm.version, own_interpreter(bundle)
    # A build from source is not the wheel of the same number.
    if interpreter and bundle.environment.tvm.checkout:
        return interpreter
    if choice := find_release(version or "") or interpreter:
        return choice
    raise InputError(
        f"the bundle's TVM ({version or 'version unknown'}) has no wheel; "
        "say where to replay it, such as --tvm all or --tvm PATH/TO/python"
    )


def choices_of(words: Sequence[str], bundle: Bundle) -> list[RuntimeChoice]:
    choices: list[RuntimeChoice] = []
    for word in (word.strip() for given in words for word in _split(given)):
        if word.lower() == "all":
            choices += list_releases()
        elif word.lower() == "current":
            choices.append(default_interpreter())
        elif parse_version(word) is None and (
            "/" in word or "\\" in word or word.startswith(("python", "."))
        ):
            choices.append(locate(word))
        elif word:
            choices.append(require_release(word))
    return list(dict.fromkeys(choices)) or [own_choice(bundle)]


def _split(given: str) -> list[str]:
    return [given] if os.path.exists(given) else given.split(",")


def runtime_for(
    choice: RuntimeChoice, bundle: Bundle, container_python: str | None, pins: Mapping[str, str] | None = None
) -> Runtime:
    if isinstance(choice, Path):
        return interpreter_runtime(choice, container_python=container_python)
    return wheel_runtime(choice, bundle, container_python=container_python, pins=pins)


def label_of(choice: RuntimeChoice) -> str:
    return remove_homes(str(choice)) if isinstance(choice, Path) else choice.version
