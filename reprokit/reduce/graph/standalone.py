"""From a failing cut to the small script that stands for the whole model."""

from dataclasses import dataclass, replace
from functools import partial

from reprokit.bundle.isolated import Misread
from reprokit.bundle.reproducer import Reproducer
from reprokit.emit.cut import Cut, Output
from reprokit.emit.script import reproducer_of
from reprokit.execute.outcome import Outcome
from reprokit.failure.kinds import fails_in_compiler, policy
from reprokit.oracle.cause import confirming
from reprokit.oracle.experiment import Controls, Evidence, Experiment
from reprokit.oracle.oracle import Oracle
from reprokit.oracle.pool import side_by_side
from reprokit.progress import Note
from reprokit.reduce.gate import ANY_MISMATCH, in_any_script, tolerance_of
from reprokit.reduce.graph.operators import Suspect, has_reference
from reprokit.reduce.graph.recording import models_in, settings_for
from reprokit.reduce.graph.runs import Runs
from reprokit.reduce.graph.simplify import Reducer, with_tolerance
from reprokit.reduce.setting import Witness

MOST_DATA_CHARACTERS = 300_000
_FORMS_TO_CONFIRM = 3
_SHARE_FOR_SHRINKING = 0.6


class NotStandalone(Exception):
    """Its one argument is a note that says why the cut cannot take the captured script's place."""


@dataclass(frozen=True)
class Standalone:
    cut: Cut
    reproducer: Reproducer
    evidence: Evidence
    outcome: Outcome


def oracle_for(runs: Runs, cut: Cut) -> Oracle:
    return runs.oracle(ANY_MISMATCH if cut.compares else in_any_script(runs.bundle.failure))


def self_contained(runs: Runs, suspect: Suspect) -> Cut:
    """The cut, with a reference and layers that it works out itself."""
    cut = replace(suspect.cut, nodes=tuple(replace(node, weights={}) for node in suspect.cut.nodes))
    forms = [replace(cut, reference="live")] if cut.compares or cut.front_end != "relax" else []
    # The framework may reject the very input that TVM crashes on, and only another TVM may know the answer.
    for form in [*forms, cut]:
        if runs.fails(oracle_for(runs, form), form):
            return form
    raise NotStandalone(Note("reduce.needs_weights"))


def misread(runs: Runs, suspect: Suspect) -> Misread | None:
    """The first node to which the importer gives another type or shape than the model's own framework does."""
    cut, tensors = suspect.cut, suspect.model.tensors
    if cut.front_end == "relax" or cut.step == "import":
        return None
    makers = {name: node for node in cut.nodes for name in node.outputs if name in suspect.model.checked}
    outputs = tuple(Output(name, tensors[name]) for name in makers)
    whole = replace(cut, outputs=outputs, step="build", compares=False, reference=None)
    settings = settings_for(runs.bundle.failure, runs, as_relax=True)
    settings["model"]["when"] = "compile"
    seen = runs.of_cut(oracle_for(runs, whole), whole, settings) if outputs else None
    for model in models_in(runs, seen.outcome.events, called_only=False) if seen and seen.outcome else ():
        for output, name in zip(outputs, model.seen.outputs, strict=False):
            want, got = output.tensor, model.tensors.get(name)
            if got and (got.dtype != want.dtype or (got.shape != want.shape and not any(got.symbols))):
                expected, found = (f"{each.dtype}{each.shape}" for each in (want, got))
                return Misread(operator=makers[output.name].operator, expected=expected, found=found)
    return None


def _without_front_end(runs: Runs, cut: Cut) -> Cut | None:
    """The Relax that the importer makes of the cut, if that fails by itself."""
    if cut.front_end == "relax" or cut.step == "import":
        return None
    oracle = oracle_for(runs, cut)
    seen = runs.of_cut(oracle, cut, settings_for(runs.bundle.failure, runs, as_relax=True))
    for model in models_in(runs, seen.outcome.events, called_only=False) if seen.outcome else ():
        whole = model.cut(model.operators, compares=cut.compares)
        if whole and cut.compares:
            whole = replace(whole, reference="live") if has_reference(model) else None
        if whole and runs.fails(oracle, whole):
            return whole
    return None


def _reduce(runs: Runs, cut: Cut, witness: Witness | None, history: list[Cut]) -> None:
    oracle = oracle_for(runs, cut)
    if cut.compares and (outcome := runs.of_cut(oracle, cut).outcome) and outcome.failure:
        # Wrong values must not turn into a wrong shape, or into a NaN.
        oracle = runs.oracle(outcome.failure, reproducer_of(cut, runs.bundle.reproducer))

    def passes_on_witness(form: Cut) -> bool:
        return witness is not None and runs.of_cut(oracle, form, runtime=witness.runtime).answer is False

    must_pass = passes_on_witness(cut)
    reducer = Reducer(
        cut, lambda form: runs.fails(oracle, form) and (not must_pass or passes_on_witness(form))
    )
    try:
        reducer.run()
    finally:
        history += reducer.history


def simplify(runs: Runs, cut: Cut, witness: Witness | None, *, keep_importer: bool) -> list[Cut]:
    """Forms of a self-contained cut that fail by themselves, the simplest last."""
    history = [cut]
    # The search allows for rounding as well as for the user's tolerance, and the result has the user's alone.
    users = tolerance_of(runs.bundle.failure) if history[0].compares else None
    widest = with_tolerance(history[0], users, at_least=True)
    if users and runs.fails(oracle_for(runs, widest), widest):
        history = [widest]
    else:
        users = None
    if history[0].reference == "recorded":
        # The recorded answer is right for these values alone.
        return [with_tolerance(history[0], users)]
    with runs.for_at_most(_SHARE_FOR_SHRINKING):
        _reduce(runs, history[-1], witness, history)
        may_need_importer = keep_importer or (history[-1].compares and history[-1].recipe.is_plain)
        if not may_need_importer and (lowered := _without_front_end(runs, history[-1])):
            reducer = Reducer(lowered, lambda form: runs.fails(oracle_for(runs, form), form))
            reducer.drop_attributes()
            history.append(reducer.best)
    return [with_tolerance(form, users) for form in history]


def confirm(runs: Runs, forms: list[Cut], witness: Witness | None) -> Standalone:
    """Run the very text that will be stored in a fresh process, and on a TVM that is known to pass."""
    why = Note("reduce.needs_values")
    for cut in [*forms[:0:-1][: _FORMS_TO_CONFIRM - 1], forms[0]]:
        reproducer, oracle = reproducer_of(cut, runs.bundle.reproducer, portable=True), oracle_for(runs, cut)
        # Values that are too many to spell out come from the model, which may be private.
        room = 0 if runs.bundle.reproducer.left_out else MOST_DATA_CHARACTERS
        if sum(map(len, reproducer.data.values())) > room:
            continue
        failure = runs.bundle.failure
        controls = [Controls(probe={"kernels": True, "values": True})]
        # A kernel that reads past a small array may fail only by luck.
        if not (fails_in_compiler(failure) or policy(failure).costs_time_limit):
            controls.append(confirming(failure, Controls(backend=runs.forked)))
        seen, *again = side_by_side(
            [partial(oracle.ask, Experiment(reproducer, runs.runtime, each)) for each in controls]
        )
        is_steady = not any(each.passes for each in again) or oracle.observations.is_flaky
        if not (seen.answer and seen.outcome and is_steady):
            why = Note("reduce.unsteady")
        elif witness and oracle.ask(Experiment(reproducer, witness.runtime)).answer is not False:
            why = Note("reduce.fails_on_witness", witness=witness.name)
        else:
            return Standalone(cut, reproducer, seen, seen.outcome)
    raise NotStandalone(why)
