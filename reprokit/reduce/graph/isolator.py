"""The steps from a recorded model to what is known of its failure: operator, script, pass and kernel."""

import contextlib
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from reprokit.bundle.isolated import Isolated, ModelNode
from reprokit.bundle.kernel import Kernel
from reprokit.emit.cut import Cut
from reprokit.execute.kernels import tidy
from reprokit.failure.kinds import is_scripts_verdict
from reprokit.oracle.cause import Claim
from reprokit.oracle.pool import side_by_side
from reprokit.progress import Note, Progress, Update, count
from reprokit.reduce.gate import OutOfTime
from reprokit.reduce.graph import standalone
from reprokit.reduce.graph.cut import Model
from reprokit.reduce.graph.operators import Suspect, find_error, find_wrong_numbers, has_reference
from reprokit.reduce.graph.passes import Ask, cure_of, find_passes
from reprokit.reduce.graph.recording import record, with_values_from
from reprokit.reduce.graph.runs import Runs
from reprokit.reduce.graph.standalone import NotStandalone, Standalone
from reprokit.reduce.setting import Witness

FEWEST_OPERATORS = 3
"""In a script with fewer, the operator is plain to see."""
FEWEST_OPERATORS_TO_REPLACE = 6
"""A script with fewer is small already, and shrinking keeps it in its author's own words."""

_MOST_IR_CHARACTERS = 40_000
_KERNEL = re.compile(r"@T\.prim_func.*\n\s*def (\w+)\(")


def _places(cuts: Iterable[Cut]) -> list[ModelNode]:
    nodes = (node for cut in cuts for node in cut.operators)
    return [ModelNode(operator=node.operator, name=node.name, position=node.position) for node in nodes]


def _named(places: Iterable[ModelNode]) -> str:
    return ", ".join(f"{place.operator} (node {place.position})" for place in places)


def _only_kernel(kernels: list[Kernel]) -> str | None:
    for kernel in kernels:
        if names := _KERNEL.findall(kernel.failing_pass_input or kernel.script or ""):
            return names[0] if len(names) == 1 else None
    return None


class Isolator:
    """Whatever has been shown is in `isolated` at once, so that it survives the end of the budget."""

    def __init__(self, runs: Runs, witness: Callable[[], Witness | None], progress: Progress) -> None:
        self.isolated: Isolated | None = None
        self.standalone: Standalone | None = None
        self.notes: list[str] = []
        self._runs, self._witness, self._progress = runs, witness, progress
        self._failure, reproducer = runs.bundle.failure, runs.bundle.reproducer
        self._is_numbers = is_scripts_verdict(self._failure) and self._failure.stage != "launch"
        self._has_files = bool(reproducer.data or reproducer.left_out or reproducer.stand_ins)
        self._doing = ""
        self._suspicion: list[str] = []
        runs.on_run = lambda: self._say(self._doing)

    def _say(self, doing: str) -> None:
        self._doing = doing
        self._progress(Update(f"{doing} ({count(self._runs.count, 'run')})", "Shrink"))

    @contextlib.contextmanager
    def _noting_the_end(self) -> Iterator[None]:
        try:
            yield
        except OutOfTime:
            self.notes.append(Note("reduce.out_of_time", doing=self._doing))

    def run(self) -> None:
        with self._noting_the_end():
            self._isolate()

    def _isolate(self) -> None:
        self._say(Note("reduce.reading"))
        recording = record(self._runs, called_only=self._is_numbers)
        models = [model for model in recording.models if self._is_worth_searching(model)]
        if recording.unread and not recording.models:
            self.notes.append(Note("reduce.unread", why=recording.unread))
        if not models:
            return
        if not recording.evidence.answer:
            why = recording.evidence.detail or "it passed"
            self.notes.append(Note("reduce.did_not_fail", why=why))
            return
        self._runs.start_parents()
        if recording.kernel:
            self.isolated = self._blank(models[0]).model_copy(
                update={"kernel": recording.kernel, "shown_by": "launch"}
            )
        if suspect := self._find(models):
            self._study(suspect)
        elif models[0].use.step != "import":
            self._find_pass(models[0], self._runs.of_script, None)

    def _is_worth_searching(self, model: Model) -> bool:
        could_be_a_pass = self._is_numbers and model.use.recipe.passes
        return len(model.operators) >= (1 if self._has_files or could_be_a_pass else FEWEST_OPERATORS)

    def _blank(self, model: Model) -> Isolated:
        return Isolated(front_end=model.seen.front_end, model_nodes=len(model.operators))

    def _find(self, models: list[Model]) -> Suspect | None:
        searched = [model for model in models if not self._is_numbers or has_reference(model)]
        if not searched and (witness := self._witness()):
            searched = list(filter(None, [with_values_from(self._runs, models[0], witness.runtime)]))
        for model in searched:
            self._say(Note("reduce.searching_nodes", nodes=count(len(model.operators), "node")))
            runs = self._runs
            if suspect := find_wrong_numbers(runs, model) if self._is_numbers else find_error(runs, model):
                return suspect
        refusals = [reason for model in searched for reason in model.seen.refusals.values()]
        if not self._is_numbers:
            self.notes.append(Note("reduce.only_in_script"))
        elif not searched:
            self.notes.append(Note("reduce.no_reference"))
        elif refusals:
            self.notes.append(Note("reduce.reference_refuses", why=refusals[0]))
        else:
            self.notes.append(Note("reduce.none_wrong"))
        return None

    def _study(self, suspect: Suspect) -> None:
        model, forms, kept_because = suspect.model, [suspect.cut], None
        if suspect.shown or (suspect.is_whole_model and not self._is_numbers):
            self._name_operators(suspect).shown_by = "correction" if self._is_numbers else "signature"
        elif self._is_numbers:
            self._suspicion = [
                Note("reduce.suspected_wrong", nodes=_named(_places([suspect.cut, *suspect.others])))
            ]
        else:
            self._suspicion = [Note("reduce.suspected_error", nodes=_named(_places([suspect.cut])))]
        self.notes += self._suspicion
        made = (name for node in suspect.cut.nodes for name in node.outputs)
        if refusal := next(filter(None, map(model.seen.refusals.get, made)), None):
            # A script that failed before it ran the model never gave its inputs.
            self.notes.append(
                Note("reduce.refused" if model.use.calls else "reduce.refused_example", why=refusal)
            )
        replaces = self._has_files or len(model.operators) >= FEWEST_OPERATORS_TO_REPLACE
        witness = self._witness() if replaces else None
        if replaces:
            self._say(Note("reduce.simplifying"))
            try:
                cut, _ = side_by_side(
                    [
                        partial(standalone.self_contained, self._runs, suspect),
                        partial(self._check_importer, suspect),
                    ]
                )
                is_misread = bool(self.isolated and self.isolated.misread)
                forms = standalone.simplify(self._runs, cut, witness, keep_importer=is_misread)
            except NotStandalone as reason:
                kept_because = reason
        if model.use.step != "import" and not (self.isolated and self.isolated.misread):
            oracle = standalone.oracle_for(self._runs, forms[-1])
            with self._noting_the_end():
                self._find_pass(model, partial(self._runs.of_cut, oracle, forms[-1]), suspect)
        if replaces and self.isolated and self.isolated.operators:
            self._replace(self.isolated, forms, witness, kept_because)

    def _check_importer(self, suspect: Suspect) -> None:
        if self.isolated:
            self.isolated.misread = standalone.misread(self._runs, suspect)

    def _name_operators(self, suspect: Suspect) -> Isolated:
        found = self.isolated = self.isolated or self._blank(suspect.model)
        found.places, found.others = (
            _places([suspect.cut]),
            _places(suspect.others if suspect.shown else []),
        )
        found.operators, found.nodes = [place.operator for place in found.places], len(found.places)
        found.pass_name = self._failure.pass_name
        if suspect.shown:
            found.add(suspect.shown)
        return found

    def _find_pass(self, model: Model, ask: Ask, suspect: Suspect | None) -> None:
        """`ask` runs the cut where there is one, which is cheaper. The captured script has the last word."""
        self._say(Note("reduce.skipping"))
        passes = find_passes(ask)
        claim = Claim("pass", ", ".join(passes), change="skipped")
        if not (shown := passes and self._runs.cures_script(claim, {"skip_passes": passes})):
            return
        if suspect and self._suspicion:
            self.notes = [note for note in self.notes if note not in self._suspicion]
            self._name_operators(suspect).shown_by = "pass"
        found = self.isolated = self.isolated or self._blank(model).model_copy(update={"shown_by": "pass"})
        found.cured_without, found.pass_name = passes, self._failure.pass_name or passes[-1]
        found.add(shown)
        cure = cure_of(ask, passes)
        found.ir_before, found.ir_after = (
            ir and tidy(ir, _MOST_IR_CHARACTERS) for ir in (cure.before, cure.after)
        )

    def _replace(
        self, found: Isolated, forms: list[Cut], witness: Witness | None, why_not: Exception | None
    ) -> None:
        self._say(Note("reduce.confirming_small"))
        try:
            self.standalone = None if why_not else standalone.confirm(self._runs, forms, witness)
        except NotStandalone as reason:
            why_not = reason
        if self.standalone is None:
            self.notes.append(Note("reduce.model_kept", nodes=_named(found.places), why=why_not))
            return
        found.standalone = True
        found.kernel = found.kernel or _only_kernel(self.standalone.outcome.kernels)
        found.inputs = [
            f"{feed.type_name}{list(feed.values.shape)}" for feed in self.standalone.cut.feeds.values()
        ]
