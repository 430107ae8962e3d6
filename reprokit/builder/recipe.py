"""How commits are to be built, and with what."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

from reprokit.builder.flags import switched_on, without_devices
from reprokit.builder.native.job import Step
from reprokit.builder.project import Project
from reprokit.resources import cores
from reprokit.runtime.model import Runtime
from reprokit.runtime.settings import BuildSettings


class Install(Protocol):
    """Gives an environment with these requirements, as they were at a Unix time."""

    def __call__(
        self,
        required: Sequence[str],
        date: int,
        wanted: Sequence[str] = (),
        pins: Mapping[str, str] | None = None,
    ) -> Runtime: ...


@dataclass(frozen=True)
class Recipe:
    flags: Mapping[str, str] = field(default_factory=dict)
    """Already checked. Those that a commit's CMake files do not mention are left out there."""
    plain: bool = False
    """Build as the project declares, with none of our short cuts."""
    packages: tuple[str, ...] = ()
    """What the reproducer needs besides the project's own requirements."""
    pins: Mapping[str, str] = field(default_factory=dict)
    """Packages to hold at these versions, whatever a commit's date."""
    settings: BuildSettings = field(default_factory=BuildSettings)

    def definitions(self, project: Project, *, devices: bool = True) -> dict[str, str]:
        flags = self.flags if devices else without_devices(self.flags)
        known = {name: flags[name] for name in flags if name in project.cmake_words or name[:6] == "CMAKE_"}
        return {**project.declared.definitions, **known, **self.settings.definitions}

    def uses(self, word: str) -> bool:
        return bool(switched_on({**self.flags, **self.settings.definitions}, word))

    def steps(self, project: Project, tools: Mapping[str, str], least: Step = "fast") -> list[Step]:
        """The ways to build, cheapest first."""
        if (
            least == "plain"
            or self.plain
            or self.settings.command
            or (project.uses_cmake and "ninja" not in tools)
        ):
            return ["plain"]
        return ["fast", "batched", "plain"] if "clang" in tools and least == "fast" else ["batched", "plain"]

    @property
    def cores(self) -> int:
        return self.settings.jobs or cores()
