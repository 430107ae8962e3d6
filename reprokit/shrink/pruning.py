"""Take out of a reproducer whatever its failure does not need."""

from collections.abc import Callable, Sequence

from reprokit.bundle.failure import Frame
from reprokit.bundle.reproducer import Reproducer
from reprokit.shrink import trimming
from reprokit.shrink.statements import Statements
from reprokit.shrink.trials import Trials


class Pruner:
    """`control` is the same script at a shape that passes. A cut that makes it fail has broken the script."""

    def __init__(
        self,
        trials: Trials,
        start: Reproducer,
        control: Reproducer | None,
        accept: Callable[[Reproducer], None],
    ) -> None:
        self._trials = trials
        self._start = self._best = start
        self._control = Statements(control) if control else None
        self._accept = accept
        self._gone: frozenset[int] = frozenset()

    def prune(self, frames: Sequence[Frame], *, in_compiler: bool) -> None:
        self._remove_statements(Statements(self._start, frames))
        if in_compiler and (self._control or self._trials.witness):
            self._remove_statements(Statements(self._start, frames, aggressive=True))
        for trim in (trimming.without_unused_imports, trimming.without_unused_files):
            trimmed = trim(self._best)
            if trimmed != self._best and self._trials.verdicts([trimmed]) == ["reproduced"]:
                self._keep(trimmed)

    def _remove_statements(self, script: Statements) -> None:
        """All at once, then in runs of half the length, the last first since later code uses earlier."""
        waiting = script.removable()[::-1]
        length = len(waiting)
        while waiting := [number for number in waiting if number not in self._gone]:
            runs = [waiting[start : start + length] for start in range(0, len(waiting), length)]
            while runs:
                runs = self._try_runs(script, runs[: self._trials.width]) + runs[self._trials.width :]
            if length == 1:
                return
            length = (length + 1) // 2

    def _try_runs(self, script: Statements, runs: list[list[int]]) -> list[list[int]]:
        """Accept the first that works. Returns the others that did, which must now be tried on top of it."""
        cuts = [(run, script.with_dependants([*self._gone, *run])) for run in runs]
        new = [(run, cut, script.without(cut)) for run, cut in cuts if cut and cut != self._gone]
        verdicts = self._trials.verdicts([candidate for _, _, candidate in new])
        working = [each for each, verdict in zip(new, verdicts, strict=True) if verdict == "reproduced"]
        while working:
            _, cut, candidate = working.pop(0)
            if not self._control or self._trials.verdicts([self._control.without(cut)]) == ["passed"]:
                self._gone = cut
                self._keep(candidate)
                break
        return [run for run, _, _ in working]

    def _keep(self, reproducer: Reproducer) -> None:
        self._best = reproducer
        self._accept(reproducer)
