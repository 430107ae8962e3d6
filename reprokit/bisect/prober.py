"""Asks about commits: quickly while searching, and with care for the two that a result rests on."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from functools import partial
from typing import get_args

from reprokit.bisect.ledger import Ledger
from reprokit.bisect.probes import Probed, Question, Target
from reprokit.bisect.runner import CommitRunner, probe_elsewhere
from reprokit.builder.native.job import Step
from reprokit.oracle.cause import confirming
from reprokit.oracle.experiment import SEARCHING, Evidence
from reprokit.oracle.journal import Journal
from reprokit.oracle.pool import Workers
from reprokit.progress import duration
from reprokit.runtime.cache import digest

_STEPS: tuple[Step, ...] = get_args(Step)


def _key(target: Target) -> str:
    return digest(asdict(target))


class Prober:
    def __init__(self, runner: CommitRunner, ledger: Ledger, workers: Workers) -> None:
        self.runner, self.ledger, self.progress, self._workers = runner, ledger, ledger.progress, workers
        self._journal = Journal(runner.identity)
        ledger.journals.append(self._journal)
        self._latest: dict[Target, Evidence] = {}
        self._short_cuts_misled = False
        self._least_step: Step = "fast"

    @property
    def width(self) -> int:
        """A cluster's workers may join while the search goes on."""
        return self._workers.width

    def remembers(self, target: Target) -> bool:
        """Whether it has been asked about, in this run or in one that was interrupted."""
        return target in self._latest or self._journal.get(_key(target)) is not None

    def ask(self, targets: Sequence[Target], record_calls: bool = False) -> list[Probed]:
        """A shared build or the shrunk script may answer, until one of those has been seen to mislead."""
        answers: dict[Target, Probed] = {}
        for target in targets:
            if target not in self._latest and (seen := self._journal.get(_key(target))):
                answers[target] = self._keep(target, Probed(seen), "from the interrupted run")
        controls = replace(SEARCHING, shrunk_only=not self._short_cuts_misled)
        questions = [
            Question(
                target,
                controls,
                own_build=self._short_cuts_misled,
                least_step=self._least_step,
                record_calls=record_calls,
            )
            for target in targets
            if target not in answers
        ]
        answers |= self._answers(questions)
        return [answers[target] for target in targets]

    def confirm(self, target: Target, *, record_code: bool = False, expected_to_fail: bool = False) -> Probed:
        """Several runs of the original script, on a build that was configured from this very commit."""
        earlier = self._latest.get(target)
        controls = confirming(self.runner.setup.bundle.failure)
        controls = replace(controls, expected_to_fail=expected_to_fail or bool(earlier and earlier.answer))
        question = Question(
            target,
            controls,
            own_build=True,
            least_step=self._least_step,
            earlier=earlier,
            record_code=record_code,
        )
        probed = self._answers([question])[target]
        self._short_cuts_misled |= earlier is not None and earlier.answer != probed.answer
        return probed

    def build_alike(self, sides: Sequence[Probed]) -> bool:
        """If the sides were built in different ways, use the slower way from now on. Returns whether they were."""
        used = {side.evidence.build.step for side in sides if side.evidence.build}
        slowest = next((step for step in reversed(_STEPS) if step in used), self._least_step)
        if len(used) < 2 or slowest == self._least_step:
            return False
        self.progress(f"The two sides were built in different ways; using the {slowest} build for both")
        self._least_step = slowest
        return True

    def _answers(self, questions: list[Question]) -> dict[Target, Probed]:
        answers = {}
        for at, probed in self._probe(questions):
            target = questions[at].target
            self._journal.put(_key(target), probed.evidence)
            built = f"build {duration(probed.build_seconds)}" if probed.builds else "no build needed"
            answers[target] = self._keep(target, probed, built)
        return answers

    def _keep(self, target: Target, probed: Probed, how: str) -> Probed:
        self._latest[target] = probed.evidence
        self.ledger.oracle.absorb(probed.evidence)
        self.ledger.record((self, target), target.label, probed.evidence, how)
        self.ledger.note(*probed.evidence.notes)
        self.ledger.builds += probed.builds
        return probed

    def _probe(self, questions: list[Question]) -> Iterator[tuple[int, Probed]]:
        def here(at: int) -> Probed:
            return self.runner.probe(self.ledger.oracle, questions[at], self.progress)

        positions = range(len(questions))
        if self._workers.remote:
            setup = replace(self.runner.setup, bundle=self.ledger.oracle.bundle)
            return self._workers.each(partial(probe_elsewhere, setup, questions), positions)
        return self._workers.each(here, positions) if self.width > 1 else ((at, here(at)) for at in positions)
