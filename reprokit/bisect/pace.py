"""How long builds take on this machine: a guess at first, then what builds here have shown."""

import re
import time
from contextlib import suppress

from reprokit.builder.native.job import Step
from reprokit.builder.recipe import CPU_SECONDS_PER_FILE
from reprokit.progress import Progress, Update, duration
from reprokit.runtime.cache import cache_folder, digest

_TELLING_SHARE = 0.25
"""A smaller part of a build is mostly configuring and linking, and says little about the whole."""
_FILE_COUNT = re.compile(r"(?:compiling|plain build,) (\d+)/(\d+)")
"""As the compiling process reports it."""


class BuildWatch:
    """A `Progress` for one build. It adds the time left, going by the files compiled so far."""

    def __init__(self, progress: Progress, step: str, subject: str) -> None:
        self._progress, self._step, self._subject = progress, step, subject
        self._first = (0.0, 0)
        self._counting = False
        self.compiled = 0

    def __call__(self, message: str) -> None:
        counts = _FILE_COUNT.match(message)
        was_counting, self._counting = self._counting, bool(counts)
        if not counts:
            update = Update(message, self._step, self._subject)
            # A fall back to a slower build names a log, so it stays on the screen.
            self._progress(f"{self._subject}: {message}" if message.startswith("trying") else update)
            return
        done, total, now = int(counts[1]), int(counts[2]), time.monotonic()
        if not was_counting:
            self._first = now, done
        self.compiled = max(self.compiled, total)
        since, before = self._first
        left = (now - since) / (done - before) * (total - done) if done > before else None
        text = f"{message}, about {duration(left)} left" if left else message
        self._progress(
            Update(text, self._step, self._subject, fraction=done / max(1, total), seconds_left=left)
        )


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
