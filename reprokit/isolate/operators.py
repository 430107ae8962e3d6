"""Find the nodes of a model that fail, and show that theirs is the captured script's failure."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from reprokit.isolate.cut import Cut, Model
from reprokit.isolate.recording import Recording
from reprokit.isolate.reduce import loosened
from reprokit.isolate.runs import ANY_MISMATCH, Runs, in_any_script
from reprokit.oracle.cause import Comparison
from reprokit.oracle.experiment import Evidence
from reprokit.probe.settings import Substitute
from reprokit.search.graph import failing_parts, smallest_failing

MOST_WRONG_OPERATORS = 4
MOST_NODES_WRONG_TOGETHER = 8


@dataclass(frozen=True)
class Suspect:
    model: Model
    cut: Cut
    is_shown: bool
    """Its failure was shown to be the captured one."""
    others: list[Cut] = field(default_factory=list)


def find_error(runs: Runs, model: Model) -> Suspect | None:
    oracle = runs.oracle(in_any_script(runs.bundle.failure))
    found = smallest_failing(model.operators, lambda some: runs.fails(oracle, model.cut(some)))
    cut = found and model.cut(found)
    return Suspect(model, cut, is_shown=True) if cut else None


def has_reference(model: Model) -> bool:
    """Relax's own reference is a plain build for the CPU, which cannot check itself."""
    return model.seen.front_end != "relax" or not model.use.recipe.is_plain


def find_wrong_numbers(runs: Runs, recording: Recording, model: Model) -> Suspect | None:
    """Every cut gets the reference's inputs, so rounding that has built up before it does not count."""
    oracle, wrong, cuts = runs.oracle(ANY_MISMATCH), list[int](), list[Cut]()

    def fails(some: tuple[int, ...]) -> bool:
        return runs.fails(oracle, model.cut(some, compares=True))

    for parts in failing_parts(
        model.operators, fails, lambda index: model.nodes[index].operator, MOST_WRONG_OPERATORS
    ):
        if len(parts[0]) > MOST_NODES_WRONG_TOGETHER:
            break
        found = [index for part in parts for index in part]
        cuts += filter(None, (model.cut(part, compares=True) for part in parts))
        # Rounding builds up within a cut too, so several nodes must be wrong by far more than one.
        is_sure = len(parts[0]) == 1 or runs.fails(oracle, loosened(cuts[-1]))
        if is_sure and _correction_cures(runs, recording, model, wrong, found):
            others = [other for other in cuts[:-1] if runs.fails(oracle, loosened(other))]
            return Suspect(model, cuts[-1], True, others)
        wrong += found
    return Suspect(model, cuts[0], False, cuts[1:]) if cuts else None


def _correction_cures(
    runs: Runs, recording: Recording, model: Model, earlier: Sequence[int], nodes: Sequence[int]
) -> bool:
    """The script's check is given TVM's results for the model, with these nodes' outputs put right.

    Only saved numbers reach the check, so repeating a side would add nothing.
    """
    passing = _script_given_corrected(runs, model, [*earlier, *nodes])
    if passing is None or passing.answer is not False:
        return False
    # Unless we compile just as the script does, our way of compiling might be the cure.
    is_like_script = model.use.recipe.is_exact and not earlier
    failing = recording.evidence if is_like_script else _script_given_corrected(runs, model, earlier)
    return failing is not None and Comparison(failing, passing).shows_cause


def _script_given_corrected(runs: Runs, model: Model, corrected: Sequence[int]) -> Evidence | None:
    files = {name: model.tensors[name].file for name in model.seen.outputs if name in model.tensors}
    if rest := model.rest(corrected):
        folder = tempfile.mkdtemp(dir=runs.folder)
        if runs.of_cut(runs.oracle(ANY_MISMATCH), replace(rest, saves_in=folder)).answer is not False:
            return None
        files.update({each.name: str(Path(folder, f"{at}.npy")) for at, each in enumerate(rest.outputs)})
    elif any(name not in model.made_by(corrected) for name in model.seen.outputs):
        return None
    results = [file for name in model.seen.outputs if (file := files.get(name))]
    if len(results) < len(model.seen.outputs):
        return None
    use = model.use
    substitute = Substitute(build=use.build, call=use.calls, files=results, as_tuple=use.returns_tuple)
    return runs.of_script({"model": {"substitute": substitute}})
