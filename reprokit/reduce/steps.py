"""One attempt at shrinking: the passes over each view of the reproducer, coarse before fine."""

import contextlib
import math
import re
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from reprokit.bundle.base import Verdict
from reprokit.bundle.failure import Failure
from reprokit.bundle.isolated import Isolated
from reprokit.bundle.reproducer import Reproducer
from reprokit.bundle.shrinking import Parameter
from reprokit.execute.outcome import Outcome
from reprokit.failure.kinds import fails_in_compiler, policy
from reprokit.failure.printed import is_tied_to_its_inputs
from reprokit.failure.signature import script_frame
from reprokit.oracle.oracle import Oracle
from reprokit.progress import Note
from reprokit.reduce import blame, rewriting
from reprokit.reduce.gate import PLAIN, OutOfTime, Trials, is_compilers_error, on_any_line
from reprokit.reduce.ir import lifting, passes, schedule
from reprokit.reduce.ir.safety import Risks
from reprokit.reduce.ir.search import IrSearch, scripts_of
from reprokit.reduce.python import trimming
from reprokit.reduce.python.pruning import Pruner
from reprokit.reduce.sizes.space import Param, Shapes
from reprokit.search.shapes.boundary import Boundary, nearest_passing
from reprokit.search.shapes.passes import descend, minimise
from reprokit.search.shapes.search import Shape, ShapeSearch, Space, order

SHARE_OF_A_STEP = 0.75
"""Each step gets this share of the time that is left when it begins."""
_MOST_SIZES_SHOWN = 12
_FEWEST_STATEMENTS_TO_CUT_A_HANG = 40
_MAY_TRANSFORM = re.compile(r"[Ss]chedule|transform")


@dataclass(frozen=True)
class Form:
    """A reproducer that was seen to fail, and what is known around it."""

    reproducer: Reproducer
    parameters: list[Parameter]
    outcome: Outcome | None = None
    nearest_passing: list[dict[str, int]] = field(default_factory=list)
    rule: str | None = None
    isolated: Isolated | None = None
    oracle: Oracle | None = None
    """Its judge, when the lines that lead to the failure are no longer those of the captured script."""

    @property
    def is_rewritten(self) -> bool:
        return bool(self.isolated and self.isolated.standalone)

    @property
    def sizes_text(self) -> str:
        """Such as `ROWS=2 COLS=1`, short enough for a line of progress."""
        shown, rest = self.parameters[:_MOST_SIZES_SHOWN], self.parameters[_MOST_SIZES_SHOWN:]
        return " ".join(f"{p.name}={p.smallest}" for p in shown) + (f" and {len(rest)} more" if rest else "")


class Attempt:
    def __init__(
        self,
        trials: Trials,
        start: Form,
        failure: Failure,
        params: Sequence[Param],
        on_change: Callable[[Form], None],
    ) -> None:
        self.form = start
        self.history = [start]
        """Every form that was the best in its time, oldest first."""
        self.notes: list[str] = []
        self._trials = replace(trials, oracle=start.oracle or trials.oracle)
        # A report seldom says where its error is raised, but the run that showed it here does.
        seen = trials.state.first if failure.partial and not trials.needs_control(failure) else None
        self._failure = seen or failure
        self._needs_control = trials.needs_control(self._failure)
        self._params = params
        self._on_change = on_change
        self._end = trials.deadline
        self._cut: set[passes.View] = set()
        self._is_cut_down = False
        """The passes over the present form's IR have once run to their end."""

    def run(self) -> None:
        # What has been found stands, and is confirmed, whenever the time ends.
        with contextlib.suppress(OutOfTime):
            self._trials.check_time()
            with self._step():
                if not self._params and rewriting.is_project(self.form.reproducer):
                    self._rewrite(rewriting.Reason.PROJECT)
                self._keep_one_pytest_case()
            self._shrink()
            if not (self._params or self.form.is_rewritten):
                self._shrink_rewritten()
            if rewriting.one_of_several_passes_fails(self.form.reproducer, self._failure):
                self._shrink_rewritten(rewriting.Reason.ONE_PASS)
        if self._is_cut_down:
            self._trials = replace(self._trials, deadline=math.inf)
            self._name_causes()

    @contextlib.contextmanager
    def _step(self, share: float = SHARE_OF_A_STEP) -> Iterator[None]:
        """Give a block a share of the time that is left. When that runs out, only the block ends."""
        # A hang leaves time for so few trials that dividing it up could leave none.
        share = 1 if policy(self._failure).costs_time_limit else share
        deadline = time.monotonic() + (self._end - time.monotonic()) * share
        self._trials = replace(self._trials, deadline=deadline)
        with contextlib.suppress(OutOfTime):
            yield
        self._trials = replace(self._trials, deadline=self._end)

    def _change(self, form: Form) -> None:
        self.form = replace(form, outcome=self._trials.outcome(form.reproducer) or form.outcome)
        self._trials = replace(self._trials, oracle=form.oracle or self._trials.state.oracles[0])
        self.history = [*(f for f in self.history if f.reproducer != form.reproducer), self.form]
        self._on_change(self.form)

    def _go_back_to(self, form: Form) -> None:
        kept = [each.reproducer for each in self.history].index(form.reproducer)
        del self.history[kept:]
        self._change(form)

    def _keep_one_pytest_case(self) -> None:
        # A list that is cut to one case leaves `single_cases`. One whose cases fail only together is skipped.
        skipped = 0
        while alone := next(iter(trimming.single_cases(self.form.reproducer)[skipped:]), None):
            if taken := self._trials.first_accepted(alone):
                self._change(replace(self.form, reproducer=taken))
            else:
                skipped += 1

    def _rewrite(self, reason: rewriting.Reason) -> bool:
        found = rewriting.rewrite(self._trials, self.form.reproducer, reason, self._views())
        if isinstance(found, Note):
            self.notes.append(found)
        elif found:
            isolated = (self.form.isolated or Isolated()).model_copy(update={"standalone": True})
            self._change(Form(found.reproducer, self.form.parameters, isolated=isolated, oracle=found.oracle))
        return isinstance(found, rewriting.Rewritten)

    def _shrink_rewritten(self, reason: rewriting.Reason | None = None) -> None:
        """Reach what the script's own text hides. Its author's words stay, unless the result is better."""
        before, notes, was_cut_down = self.form, list(self.notes), self._is_cut_down
        reason = reason or rewriting.what_is_hidden(before.reproducer, before.outcome, self._views())
        if reason and self._rewrite(reason):
            self.notes, self._is_cut_down = [], False
            with contextlib.suppress(OutOfTime):
                self._shrink()
            if not rewriting.is_better(self._trials, self.form.reproducer, before.reproducer, reason):
                self.notes, self._is_cut_down = notes, was_cut_down
                self._go_back_to(before)

    @property
    def _has_control(self) -> bool:
        """A script that we wrote compares TVM with itself, so it cannot be wrong by its own reference."""
        return bool(self._trials.witness or self._trials.twin or self.form.is_rewritten)

    def _find_twin(self) -> None:
        """For wrong numbers: a way to run the same script on the same TVM, in which it passes."""
        self._trials = replace(self._trials, twin=None)
        found, form = self.form.isolated, self.form.reproducer
        if self._trials.witness or not self._needs_control:
            return
        twins = [PLAIN] if any(map(_MAY_TRANSFORM.search, form.files.values())) else []
        twins += [{"skip_passes": found.cured_without}] if found and found.cured_without else []
        for twin in twins:
            if self._trials.answer_with(twin, form) is False:
                self._trials = replace(self._trials, twin=twin)
                return

    def _views(self) -> set[passes.View]:
        """Any valid program on which the compiler fails shows a bug. One that runs needs a control."""
        if self._failure.stage in ("import", "parse"):
            return set()
        if policy(self._failure).costs_time_limit:
            statements = sum(len(script.source.statements) for script in scripts_of(self.form.reproducer))
            if statements < _FEWEST_STATEMENTS_TO_CUT_A_HANG:
                return set()
        if is_compilers_error(self._failure) or self._trials.witness or self.form.is_rewritten:
            return {"functions", "tir", "relax", "steps", "passes"}
        return {"steps", "passes"} if self._has_control or not self._needs_control else set()

    def _shrink(self) -> None:
        self._find_twin()
        self._cut_ir(passes.COARSE)
        start = self.form
        shapes, search = self._search_sizes(minimise)
        if self._cut_ir((*passes.COARSE, *passes.FINE)):
            shapes, search = self._search_sizes(descend)
        control = self._explore_boundary(shapes, search)
        if self._needs_control and not (control or self._has_control):
            self._go_back_to(start)
            self.notes.append(Note("reduce.no_control"))
            return
        with self._step(1):
            self._prune(shapes, search.best, control)
        if "tir" not in self._views() and rewriting.has_uncut_tvmscript(self.form.reproducer):
            self.notes.append(Note("reduce.ir_left_alone"))

    def _cut_ir(self, chosen: Iterable[passes.Pass]) -> bool:
        failure, start = self._failure, self.form
        is_run, frame = not is_compilers_error(failure), start.outcome and start.outcome.failure
        scripts, views = scripts_of(start.reproducer), self._views()
        if not (
            views
            and any(
                script.tir or script.relax or schedule.steps(script) or schedule.passes(script)
                for script in scripts
            )
        ):
            return False
        # A crash is known by its line, which changes when the passes on it are cut.
        if (
            policy(failure).stops_process
            and not (is_run or start.oracle)
            and any(map(schedule.passes, scripts))
        ):
            oracle = self._trials.oracle_for(on_any_line(self._trials.oracle.bundle.failure))
            self._change(replace(start, oracle=oracle))
        place = script_frame(frame or failure)

        def first_accepted(candidates: Sequence[Reproducer]) -> Reproducer | None:
            if taken := self._trials.first_accepted(candidates):
                self._change(replace(self.form, reproducer=taken, nearest_passing=[], rule=None))
            return taken

        search = IrSearch(
            start.reproducer,
            first_accepted,
            views,
            is_run=is_run,
            types_in=lambda form: lifting.relax_types(self._trials.record(form)),
            kept_step=place.code if place and not (is_run or fails_in_compiler(failure)) else None,
            width=self._trials.width,
            cut=self._cut,
        )
        with self._step():
            search.run(chosen)
            self._is_cut_down = True
        return self.form.reproducer != start.reproducer

    def _search_sizes(self, method: Callable[[ShapeSearch], None]) -> tuple[Shapes, ShapeSearch]:
        shapes = Shapes(
            self.form.reproducer,
            self._params,
            self.form.parameters,
            in_compiler=fails_in_compiler(self._failure),
            has_witness=self._trials.witness is not None,
            fixed_output=is_tied_to_its_inputs(self._failure),
        )
        self.notes += [note for note in shapes.notes if note not in self.notes and method is minimise]
        spaces = [self._within_the_budget(space) for space in shapes.spaces()]
        search = ShapeSearch(
            shapes.found.shape, spaces[0], lambda some: self._ask(shapes, search, some), self._trials.width
        )
        with self._step():
            for space in spaces:
                search.space = space
                method(search)
        self._take_shape(shapes, search.best)
        return shapes, search

    def _within_the_budget(self, space: Space) -> Space:
        """With hundreds of sizes, choosing the next shape can take longer than running it."""

        def is_sound(shape: Shape) -> bool:
            self._trials.check_time()
            return space.is_sound(shape)

        return replace(space, is_sound=is_sound)

    def _ask(self, shapes: Shapes, search: ShapeSearch, some: Sequence[Shape]) -> list[Verdict]:
        # A shape with no control may yet be taken back, so it is not saved.
        if self._has_control or not self._needs_control:
            self._take_shape(shapes, search.best)
        trials = self._trials
        # A larger shape cannot become the result, and the compiler's own error shows that it is the same bug.
        if fails_in_compiler(self._failure) and all(order(shape) > order(search.best) for shape in some):
            trials = replace(trials, witness=None)
        forms, risks = [shapes.found.rewritten(shape) for shape in some], _risks(shapes.found.reproducer)
        safe = [form for form in forms if _risks(form) <= risks]
        verdicts = trials.verdicts(safe)
        return [verdicts[safe.index(form)] if form in safe else "incompatible" for form in forms]

    def _take_shape(self, shapes: Shapes, shape: Shape) -> None:
        reproducer = shapes.found.rewritten(shape)
        form = replace(self.form, parameters=shapes.parameters(shape, reproducer))
        if reproducer != form.reproducer:
            form = replace(form, reproducer=reproducer, outcome=None, nearest_passing=[], rule=None)
        self._change(form)

    def _explore_boundary(self, shapes: Shapes, search: ShapeSearch) -> Reproducer | None:
        """Returns the script at a nearby shape that passes, if there is one."""
        names = shapes.names(search.space)
        every_trial_hung = policy(self._failure).costs_time_limit and "passed" not in search.seen.values()
        if not names or every_trial_hung or self.form.outcome is None:
            return None
        rule, passing = None, []
        with self._step():
            self._trials.check_time()
            rule = Boundary(search, names, shapes.may_probe).explore()
        self._take_shape(shapes, search.best)
        with self._step():
            near = nearest_passing(search.seen, search.best)
            again = self._trials.ask_each([shapes.found.rewritten(shape) for shape in near])
            passing = [shape for shape, seen in zip(near, again, strict=True) if seen.answer is False]
            rule = rule if passing == near else None
        nearest = [shapes.differences(shape, search.best) for shape in passing]
        self._change(replace(self.form, nearest_passing=nearest, rule=rule))
        return shapes.found.rewritten(max(passing, key=order)) if passing else None

    def _prune(self, shapes: Shapes, shape: Shape, control: Reproducer | None) -> None:
        def accept(reproducer: Reproducer) -> None:
            self._change(
                replace(self.form, reproducer=reproducer, parameters=shapes.parameters(shape, reproducer))
            )

        failure = (self.form.outcome and self.form.outcome.failure) or self._failure
        pruner = Pruner(self._trials, self.form.reproducer, control, accept)
        pruner.prune(failure.frames, in_kernels=self._failure.stage == "parse")

    def _name_causes(self) -> None:
        form, views = self.form, self._views()
        found = (form.isolated or Isolated()).model_copy(deep=True)
        if "steps" in views:
            blame.blame_steps(self._trials, form.reproducer, found)
        if "relax" in views and ("relax" in self._cut or form.is_rewritten) and not found.places:
            blame.blame_operators(self._trials, form.reproducer, found)
        if found.steps or found.operators or form.isolated:
            found.pass_name = found.pass_name or self._failure.pass_name
            self._change(replace(form, isolated=found))


def _risks(reproducer: Reproducer) -> int:
    """How many accesses and divisions in its TIR are not plainly safe. A smaller size must add none."""
    scripts = scripts_of(reproducer) if any("prim_func" in text for text in reproducer.files.values()) else []
    return sum(
        len(Risks(function, script.constants).unproven) for script in scripts for function in script.tir
    )
