"""Everything that it takes to ask one commit: the repository, a builder and a backend."""

import time
from contextlib import ExitStack
from dataclasses import replace

from reprokit.bisect.calls import Call, calls_in, recording_calls
from reprokit.bisect.probes import Probed, Question, Target
from reprokit.builder.commit import Request
from reprokit.builder.repository import Repository
from reprokit.builder.synthetic import with_submodule_at
from reprokit.builder.watch import BuildWatch
from reprokit.bundle.generated import comparable
from reprokit.bundle.reproducer import Reproducer
from reprokit.errors import MachineError, ReprokitError
from reprokit.execute.run import run_trial
from reprokit.failure.kinds import policy
from reprokit.oracle.commits import Setup, lacking_extra, open_builder
from reprokit.oracle.experiment import Evidence, Experiment
from reprokit.oracle.oracle import Oracle
from reprokit.probe.settings import ProbeSettings
from reprokit.progress import Progress, silent
from reprokit.runtime.cache import digest
from reprokit.runtime.housekeeping import prune
from reprokit.runtime.interpreters import interpreter_runtime
from reprokit.runtime.model import Runtime, RuntimeUnavailable

_MOST_CODE = 200_000
_SECONDS_WORTH_A_PRUNE = 20
_LEAST_SECONDS_TO_RECORD = 30


class CommitRunner:
    def __init__(self, setup: Setup, repository: Repository, leases: ExitStack, progress: Progress) -> None:
        self.setup = setup
        self.backend, self.builder = open_builder(setup, repository, leases, progress)

    @property
    def identity(self) -> str:
        """The same for two runs only if each commit would give both the same answer."""
        bundle, recipe = self.setup.bundle, self.setup.recipe
        question = bundle.model_dump(mode="json", include={"reproducer", "failure", "shrink"})
        return digest(question, self.builder.shared.recipe_id, recipe.packages, recipe.pins)

    def probe(self, oracle: Oracle, question: Question, progress: Progress) -> Probed:
        started, built = time.monotonic(), set[str]()
        watch = BuildWatch(progress, "Bisect", question.target.label)
        try:
            probed = self._build_and_ask(oracle, question, watch, built)
        except RuntimeUnavailable as error:
            probed = Probed(Evidence(verdict="unavailable", detail=str(error)))
        probed.builds, probed.build_seconds = len(built), probed.build_seconds or time.monotonic() - started
        probed.compiled = watch.compiled
        if probed.build_seconds > _SECONDS_WORTH_A_PRUNE:
            prune(self.setup.cache_bytes)
        return probed

    def _build_and_ask(
        self,
        oracle: Oracle,
        question: Question,
        progress: Progress,
        built: set[str],
        extras: tuple[str, ...] = (),
    ) -> Probed:
        started = time.monotonic()
        target, commit = question.target, self._commit_for(question.target)
        request = Request(target.date, dict(target.pins), extras, question.own_build, question.least_step)
        with self.builder.runtime(commit, progress, request, built) as runtime:
            ready = time.monotonic()
            progress("running")
            seen = oracle.ask(Experiment(None, runtime, replace(question.controls, backend=self.backend)))
            lacking = lacking_extra(seen, self.builder.project(commit))
            if not lacking or lacking in extras:
                added = [name for name in extras if name in runtime.packages]
                notes = [
                    f"The optional package {name} was added only for commits that needed it."
                    for name in added
                ]
                probed = Probed(seen.but(notes=[*seen.notes, *notes], outcome=None, form=None))
                probed.build_seconds, probed.trial_seconds = ready - started, time.monotonic() - ready
                # Recording can hide a race, so it gets a run of its own, which is not judged.
                if (
                    seen.form
                    and seen.answer is not None
                    and not policy(self.setup.bundle.failure).goes_by_clock
                ):
                    limit = _LEAST_SECONDS_TO_RECORD + 3 * probed.trial_seconds
                    probed.ran = (
                        self._calls(seen.form, runtime, commit, limit) if question.record_calls else None
                    )
                    probed.code = self._code(seen.form, runtime, limit) if question.record_code else ""
                return probed
        progress(f"installing {lacking}, which it needs and lists as optional")
        probed = self._build_and_ask(oracle, question, progress, built, (*extras, lacking))
        probed.build_seconds += ready - started
        return probed

    def calls_in_installed_copy(self, commit: str) -> list[Call]:
        """What the script calls in the active interpreter, if that has the bundle's version. It needs no build."""
        bundle = self.setup.bundle
        recording = recording_calls(bundle.reproducer, self.builder.project(commit).declared.modules)
        if not recording or self.setup.in_container or policy(bundle.failure).goes_by_clock:
            return []
        try:
            limit = _LEAST_SECONDS_TO_RECORD + 3 * (bundle.seconds or 0)
            outcome = run_trial(recording, interpreter_runtime(), self.backend, time_limit=limit)
        except ReprokitError:  # There is no such interpreter, and the first build will serve instead.
            return []
        return calls_in(outcome.output) if outcome.tvm_version == bundle.environment.tvm.version else []

    def _calls(self, form: Reproducer, runtime: Runtime, commit: str, limit: float) -> list[Call]:
        recording = recording_calls(form, self.builder.project(commit).declared.modules)
        if not recording:
            return []
        return calls_in(run_trial(recording, runtime, self.backend, time_limit=limit).output)

    def _code(self, form: Reproducer, runtime: Runtime, limit: float) -> str:
        kernels = run_trial(
            form, runtime, self.backend, time_limit=limit, probe=ProbeSettings(kernels=True)
        ).kernels
        scripts = [kernel.script for kernel in kernels if kernel.script and kernel.level == "tir"]
        sources = [
            f"// {kernel.name} ({kind})\n{comparable(text)}"
            for kernel in kernels
            for kind, text in sorted(kernel.sources.items())
        ]
        return "\n".join([*scripts, *sources])[:_MOST_CODE]

    def _commit_for(self, target: Target) -> str:
        repository = self.builder.repository
        if not repository.obtain(target.commit):
            raise MachineError(f"{repository.given} does not have the commit {target.commit}")
        return (
            with_submodule_at(repository, target.commit, *target.submodule)
            if target.submodule
            else target.commit
        )


def probe_elsewhere(setup: Setup, questions: list[Question], at: int) -> Probed:
    """Runs on a cluster's worker, with that machine's cache."""
    with ExitStack() as leases:
        runner = CommitRunner(setup, Repository(setup.location, leases), leases, silent)
        oracle = Oracle(setup.bundle, runner.backend)
        if earlier := questions[at].earlier:
            oracle.absorb(earlier)
        return runner.probe(oracle, questions[at], silent)
