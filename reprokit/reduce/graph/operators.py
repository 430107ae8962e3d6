"""Find the nodes of a model that fail, and show that theirs is the captured script's failure."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from reprokit.bundle.causes import Shown
from reprokit.emit.cut import Cut
from reprokit.oracle.cause import Claim
from reprokit.oracle.pool import side_by_side
from reprokit.probe.models.description import ResultsSaved
from reprokit.probe.settings import ModelSettings, ProbeSettings, Substitute
from reprokit.reduce.gate import ANY_MISMATCH, in_any_script
from reprokit.reduce.graph.cut import Model
from reprokit.reduce.graph.runs import Runs
from reprokit.reduce.graph.simplify import loosened
from reprokit.search.graph import failing_parts, smallest_failing

MOST_WRONG_OPERATORS = 4
_MOST_TWINS = 8
MOST_NODES_WRONG_TOGETHER = 8


@dataclass(frozen=True)
class Suspect:
    model: Model
    cut: Cut
    shown: Shown | None
    """That the captured failure needs these nodes."""
    others: list[Cut] = field(default_factory=list)

    @property
    def is_whole_model(self) -> bool:
        return len(self.cut.operators) == len(self.model.operators)


def _claim(cut: Cut, change: str) -> Claim:
    return Claim("operator", ", ".join(node.operator for node in cut.operators), change=change)


def find_error(runs: Runs, model: Model) -> Suspect | None:
    oracle = runs.oracle(in_any_script(runs.bundle.failure))
    found = smallest_failing(
        model.operators, lambda some: runs.fails(oracle, model.cut(some)), oracle.width, side_by_side
    )
    cut = found and model.cut(found)
    if not (found and cut):
        return None
    # The twin is the same script around another node. If that fails too, the fault is in what surrounds them.
    others = sorted(set(model.operators) - set(found), key=lambda index: abs(index - found[0]))
    for twin in filter(None, (model.cut([index]) for index in others[:_MOST_TWINS])):
        if runs.of_cut(oracle, twin).answer is False:
            claim = _claim(cut, f"{twin.operators[0].operator} in its place")
            return Suspect(model, cut, runs.establish(claim, runs.cut_with(cut), runs.cut_with(twin), oracle))
    return Suspect(model, cut, None)


def has_reference(model: Model) -> bool:
    """Relax's own reference is a plain build for the CPU, which cannot check itself."""
    return model.seen.front_end != "relax" or not model.use.recipe.is_plain


def find_wrong_numbers(runs: Runs, model: Model) -> Suspect | None:
    """Every cut gets the reference's inputs, so rounding that has built up before it does not count."""
    oracle, wrong, cuts = runs.oracle(ANY_MISMATCH), list[int](), list[Cut]()

    def fails(some: tuple[int, ...]) -> bool:
        return runs.fails(oracle, model.cut(some, compares=True))

    for parts in failing_parts(
        model.operators,
        fails,
        lambda index: model.nodes[index].operator,
        MOST_WRONG_OPERATORS,
        oracle.width,
        side_by_side,
    ):
        if len(parts[0]) > MOST_NODES_WRONG_TOGETHER:
            break
        found = [index for part in parts for index in part]
        cuts += filter(None, (model.cut(part, compares=True) for part in parts))
        # Rounding builds up within a cut too, so several nodes must be wrong by far more than one.
        is_sure = len(parts[0]) == 1 or runs.fails(oracle, loosened(cuts[-1]))
        claim = _claim(cuts[-1], "its output taken from the reference")
        if is_sure and (shown := _correction_cures(runs, claim, model, wrong, found)):
            others = [other for other in cuts[:-1] if runs.fails(oracle, loosened(other))]
            return Suspect(model, cuts[-1], shown, others)
        wrong += found
    return Suspect(model, cuts[0], None, cuts[1:]) if cuts else None


def _correction_cures(
    runs: Runs, claim: Claim, model: Model, earlier: Sequence[int], nodes: Sequence[int]
) -> Shown | None:
    """The script's check is given TVM's results for the model, with these nodes' outputs put right."""
    twin = _giving_corrected(runs, model, [*earlier, *nodes])
    if twin is None or runs.of_script(twin).answer is not False:
        return None
    # Unless we compile just as the script does, our way of compiling might be the cure.
    failing = (
        ProbeSettings()
        if model.use.recipe.is_exact and not earlier
        else _giving_corrected(runs, model, earlier)
    )
    return None if failing is None else runs.cures_script(claim, twin, failing)


def _giving_corrected(runs: Runs, model: Model, corrected: Sequence[int]) -> ProbeSettings | None:
    files = {name: model.tensors[name].file for name in model.seen.outputs if name in model.tensors}
    if rest := model.rest(corrected):
        # The seed makes this a new experiment, since the records of an earlier pass are not kept.
        saving = ModelSettings(results=str(runs.folder), through_records=runs.in_container, seed=runs.count)
        seen = runs.of_cut(runs.oracle(ANY_MISMATCH), rest, {"model": saving})
        saved = seen.outcome.events.first(ResultsSaved) if seen.answer is False and seen.outcome else None
        if saved is None or len(saved.files) != len(rest.outputs):
            return None
        files.update(
            {each.name: runs.file(told) for each, told in zip(rest.outputs, saved.files, strict=True)}
        )
    elif any(name not in model.made_by(corrected) for name in model.seen.outputs):
        return None
    results = [(file, model.tensors[name].dtype) for name in model.seen.outputs if (file := files.get(name))]
    if len(results) < len(model.seen.outputs):
        return None
    use = model.use
    substitute = Substitute(build=use.build, call=use.calls, files=results, as_tuple=use.returns_tuple)
    return {"model": {"substitute": substitute}}
