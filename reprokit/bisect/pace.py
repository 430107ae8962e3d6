"""How long builds take on this machine: a guess at first, then what builds here have shown."""

from contextlib import suppress

from reprokit.builder.native.job import Step
from reprokit.builder.recipe import CPU_SECONDS_PER_FILE
from reprokit.runtime.cache import cache_folder, digest

_TELLING_SHARE = 0.25
"""A smaller part of a build is mostly configuring and linking, and says little about the whole."""


class Pace:
    """It is kept in the cache, so the next search of the same repository starts with the right estimate."""

    def __init__(self, repository_key: str, step: Step, cores: int, files: int) -> None:
        self._file = cache_folder("objects") / f"pace-{digest(repository_key, step, cores)}.txt"
        self._files = files
        self.guess = files * CPU_SECONDS_PER_FILE[step] / cores
        self.build_seconds = self.guess
        with suppress(OSError, ValueError):
            self.build_seconds = files * float(self._file.read_text())

    def learn(self, seconds: float, compiled: int) -> None:
        """A build compiled this many files. The more of the whole that was, the more its time counts."""
        share = min(1.0, compiled / max(1, self._files))
        if self._files and share >= _TELLING_SHARE:
            self.build_seconds += share * (seconds / share - self.build_seconds)
            self._file.write_text(repr(self.build_seconds / self._files))
