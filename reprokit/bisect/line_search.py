"""Searches one line of commits: plans, asks, and revises its estimates as answers come in."""

from collections.abc import Callable
from dataclasses import dataclass

from reprokit.bisect.changes import read_changes
from reprokit.bisect.costs import Costs
from reprokit.bisect.coverage import Coverage
from reprokit.bisect.pace import Pace
from reprokit.bisect.prober import Prober
from reprokit.bisect.probes import Probed, Target
from reprokit.bisect.suspicion import clues_of, weigh
from reprokit.builder.history import Line
from reprokit.builder.project import Project
from reprokit.builder.repository import Repository
from reprokit.progress import Update, count, duration
from reprokit.search.bisection import Search

_CHEAP_BUILD_SECONDS = 30
_NATIVE_STEPS_WORTH_COVERAGE = 8
_SHARE_WORTH_FRESH_COVERAGE = 0.5
_PATIENCE_IN_BUILDS = 5
_LEAST_PATIENCE_SECONDS = 900


@dataclass(frozen=True)
class Expectation:
    chance_of_regression: float
    ends_differ: bool = False
    """Other evidence, such as the released wheels, says that they do."""
    check_ends: bool = False


class LineSearch:
    """`target_of` says what to build for a commit of the line, which may be a submodule's."""

    def __init__(
        self,
        prober: Prober,
        repository: Repository,
        line: Line,
        expectation: Expectation,
        target_of: Callable[[str], Target] = Target,
    ) -> None:
        self._prober, self.repository, self.line, self.expectation = prober, repository, line, expectation
        self.targets = [target_of(commit) for commit in line.commits]
        self.changes = read_changes(repository, line.steps)
        ends = [Project(repository, line.commits[end]) for end in (0, -1)]
        self._costs = Costs(repository, ends, self.changes)
        builder = prober.runner.builder
        self._project = builder.project(self.targets[-1].commit)
        step = builder.recipe.steps(self._project, builder.tools)[0]
        self._pace = Pace(repository.key, step, builder.recipe.cores, self._costs.files)
        self._is_dear = min(self._pace.guess, self._build_seconds) >= _CHEAP_BUILD_SECONDS
        self._trial_seconds = 3 + (prober.runner.setup.bundle.seconds or 0)
        cached = builder.built_commits(self._project)
        self._built = {position for position, commit in enumerate(line.commits) if commit in cached}
        self._coverage, self._recorded = Coverage(repository, line.steps, self.changes), False
        self._clues = clues_of(
            prober.runner.setup.bundle, self._project.declared.modules, repository, line.commits[-1]
        )
        if self._is_dear:
            self._coverage.add(prober.runner.calls_in_installed_copy(self.targets[-1].commit))
        self.seen: dict[int, Probed] = {}
        self.gave_up = False
        self.search = Search(
            self._weights(),
            chance_of_regression=expectation.chance_of_regression,
        )

        own = prober.runner.setup.bundle.environment.tvm.commit or ""
        for position, commit in enumerate(line.commits):
            if len(own) >= 7 and commit.startswith(own) and self._is_dear:
                # Assume that the bundle's own commit fails. It is run if the result comes to rest on it.
                self.search.tell(position, True)

    @property
    def _build_seconds(self) -> float:
        return self._pace.build_seconds

    def _weights(self) -> list[float]:
        return weigh(self._clues, self.line, self.changes, self._coverage.nearness())

    def _estimates(self) -> list[float]:
        shares = self._costs.shares_of_a_build(self._built)
        return [self._trial_seconds + share * self._build_seconds for share in shares]

    def _choose(self) -> list[int]:
        def step_seconds(position: int) -> float:
            return self._trial_seconds + self._costs.share_of_step(position) * self._build_seconds

        return self.search.choose(self._estimates().__getitem__, self._prober.width, step_seconds)

    def plan(self) -> str:
        first = self._estimates()[next(iter(self._choose()), 0)]
        steps = len(self.changes)
        halving = first + steps.bit_length() * (self._trial_seconds + 0.5 * self._build_seconds)
        return (
            f"{count(steps, 'commit')}, {self._costs.native_steps} changing compiled code, "
            f"{len(self._built)} built already; a full build should take {duration(self._build_seconds)}, "
            f"and the search from {duration(first + 2 * self._trial_seconds)} to {duration(halving)}"
        )

    def run(self, *, ends_first: bool = False) -> None:
        self._ask(
            [position for position, target in enumerate(self.targets) if self._prober.remembers(target)]
        )
        # Ends that are dear to build are left until the answers lead there, which they rarely do.
        if ends_first or self.expectation.check_ends or not self._is_dear:
            self._ask([end for end in (len(self.targets) - 1, 0) if end not in self.seen])
        self._narrow()
        while (self.search.change or not self.gave_up) and not self._confirm_edges():
            self._narrow()
        self._prober.ledger.note_repeated_changes(self._seen_on_one_branch(), [t.label for t in self.targets])

    def _seen_on_one_branch(self) -> Search:
        """A line that runs back to a merge base and forward again may change twice for one bug."""
        seen = Search([1.0] * len(self.targets))
        seen.answers = {at: probed.answer for at, probed in self.seen.items() if at >= self.line.turn}
        return seen

    def _confirm_edges(self) -> bool:
        """Whether the answers that the result rests on hold when asked with care, and of like builds."""
        edges, change = self.search.edges, self.search.change
        for position in edges:
            # The user thinks that one end fails, so finding no failure at all takes more runs.
            self.seen[position] = self._prober.confirm(
                self.targets[position],
                record_code=bool(change and change.exact),
                expected_to_fail=not change and not self.search.answers[position],
            )
            if not self.search.tell(position, self.seen[position].answer):
                return False
        return not (change and self._prober.build_alike([self.seen[position] for position in edges]))

    def _narrow(self) -> None:
        wasted = 0.0
        while not self.gave_up and (chosen := self._choose()):
            if self._machine_lacks_something() or wasted > max(
                _LEAST_PATIENCE_SECONDS, _PATIENCE_IN_BUILDS * self._build_seconds
            ):
                self.gave_up = True
                return
            estimates = self._estimates()
            left = self.search.open_positions
            about = duration(max(estimates[position] for position in chosen))
            status = f"{count(len(left), 'commit')} still open; the next probe should take {about}"
            self._prober.progress(Update(status, "Bisect"))
            answers = self._ask(chosen)
            blind = all(seen.answer is None for seen in answers)
            wasted = (
                wasted + max(seen.build_seconds + seen.trial_seconds for seen in answers) if blind else 0.0
            )

    def _machine_lacks_something(self) -> bool:
        """Commits that build and still cannot be tried lack a device or a tool, and so will the rest."""
        ran = [
            "passed" if seen.answer is False else seen.evidence.verdict
            for seen in self.seen.values()
            if seen.trial_seconds
        ]
        return len(ran) >= 2 and set(ran) == {"unavailable"}

    def ask_end(self, end: int, *, expected_to_fail: bool) -> Probed:
        position = range(len(self.targets))[end]
        self._ask([position])
        self.seen[position] = self._prober.confirm(self.targets[position], expected_to_fail=expected_to_fail)
        self.search.tell(position, self.seen[position].answer)
        return self.seen[position]

    def _ask(self, positions: list[int]) -> list[Probed]:
        record_calls = self._wants_coverage(positions)
        answers = self._prober.ask([self.targets[position] for position in positions], record_calls)
        for position, seen in zip(positions, answers, strict=True):
            self.search.tell(position, seen.answer)
            self.seen[position] = seen
            if seen.answer is None and seen.evidence.verdict == "unavailable":
                continue
            self._built.add(position)
            self._trial_seconds = (self._trial_seconds + seen.trial_seconds) / 2
            self._pace.learn(seen.build_seconds, seen.compiled)
            if seen.ran is not None:
                self._recorded = True
                self._coverage.add(seen.ran)
                self.search.reweigh(self._weights())
        return answers

    def _wants_coverage(self, positions: list[int]) -> bool:
        """It costs one more run: at the first build, and at any that is mostly new code."""
        is_dear = self._build_seconds >= _CHEAP_BUILD_SECONDS
        if not self._recorded:
            return is_dear or self._costs.native_steps >= _NATIVE_STEPS_WORTH_COVERAGE
        shares = self._costs.shares_of_a_build(self._built)
        return is_dear and any(shares[position] >= _SHARE_WORTH_FRESH_COVERAGE for position in positions)
