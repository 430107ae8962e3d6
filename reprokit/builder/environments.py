"""The packages around a commit: those of its date."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from packaging.requirements import InvalidRequirement, Requirement

from reprokit.builder.project import requirement_name
from reprokit.runtime.model import Runtime, RuntimeUnavailable
from reprokit.runtime.packages import install, requirement
from reprokit.runtime.uv import NoSolution


@dataclass(frozen=True)
class Installer:
    python: str
    """Such as 3.11."""
    for_container: bool = False

    def __call__(
        self,
        required: Sequence[str],
        date: int,
        wanted: Sequence[str] = (),
        pins: Mapping[str, str] | None = None,
    ) -> Runtime:
        """`wanted` names are dropped if they cannot be had. `pins` replace what is said about their packages."""
        pins = pins or {}
        lines = [_checked(line) for line in required if requirement_name(line) not in pins]
        lines += [requirement(name, version) for name, version in pins.items()]
        extra = [name for name in wanted if name not in pins]
        # One environment serves a whole day's commits.
        as_of: str | None = datetime.fromtimestamp(date, UTC).strftime("%Y-%m-%dT23:59:59Z")
        too_new: dict[str, str | None] = {}
        notes: list[str] = []
        while True:
            try:
                runtime = self._install([*lines, *extra], as_of, too_new)
                return replace(runtime, notes=tuple(notes))
            except NoSolution as error:
                named = [
                    name for name in extra if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", str(error))
                ]
                if as_of and (late := [name for name in named if name not in too_new]):
                    too_new[late[0]] = None
                elif named:
                    extra.remove(named[0])
                    notes.append(f"{named[0]} could not be installed.")
                elif as_of:
                    as_of = None
                    notes.append("Some commits got today's packages: those of their date did not resolve.")
                else:
                    raise

    def _install(self, lines: Sequence[str], as_of: str | None, too_new: Mapping[str, str | None]) -> Runtime:
        return install(
            sorted(set(lines)),
            label="commit",
            as_of=as_of if lines else None,
            dates=too_new,
            python=self.python,
            for_container=self.for_container,
        )


def _checked(line: str) -> str:
    try:
        return str(Requirement(line))
    except InvalidRequirement:
        raise RuntimeUnavailable(f"{line[:100]!r} is not a requirement") from None
