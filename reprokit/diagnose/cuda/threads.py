"""Which threads of a block reach a place, found by evaluating the conditions for each of them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from reprokit.diagnose.cuda.model import ARRAY_SPACING, DeviceFunction, Guard, Iteration, Local, Loop, Site
from reprokit.diagnose.expressions import Evaluator, Expression, Operation, Value, Variable, combine, merged

WARP = 32
_MOST_THREADS = 1024
End = Literal["first", "last"]


@dataclass(frozen=True)
class Moment:
    """What to assume. Whatever is left at its default is unknown."""

    block: End | None = None
    iteration: End | None = None
    iterations: Mapping[Loop, int] = field(default_factory=dict)
    """For these loops, instead of `iteration`."""
    inputs: int | None = None
    """Scalar parameters have this value, and different addresses in global memory hold different values."""
    at_start: bool = False
    """A variable that changes still has its first value."""


START = Moment("first", "first")


def block_shape(function: DeviceFunction) -> tuple[int, ...] | None:
    shape = tuple(function.launch.get(f"threadIdx.{axis}") or 1 for axis in "xyz")
    if not function.threads or function.threads > _MOST_THREADS:
        return None
    if math.prod(shape) == function.threads and min(shape) > 0:
        return shape
    return None if function.axes_used & {"threadIdx.y", "threadIdx.z"} else (function.threads, 1, 1)


class ThreadBlock(Evaluator):
    def __init__(self, function: DeviceFunction, moment: Moment) -> None:
        super().__init__(function.source.budget)
        self.function, self.moment = function, moment
        self.shape = block_shape(function)
        self.size = math.prod(self.shape) if self.shape else 1

    def lanes(self, value: Value) -> list[int | None]:
        self.budget.check()
        return value if isinstance(value, list) else [value] * self.size

    def variable(self, variable: Variable) -> Value:
        if isinstance(variable, Local) and variable.address is not None:
            return variable.address
        if isinstance(variable, Local) and variable.space == "parameter":
            return None if variable.definitions else self.moment.inputs
        if self.moment.at_start and variable.definitions:
            return self(variable.definitions[0])
        return super().variable(variable)

    def special(self, operation: Operation) -> Value:
        if isinstance(operation, Iteration):
            start, step = map(self, operation.operands)
            return combine("+", start, combine("*", step, self._iteration(operation.loop)))
        match operation.name.partition("."):
            case ("blockIdx", _, _) if self.moment.block:
                return (
                    0 if self.moment.block == "first" else (self.function.launch.get(operation.name) or 1) - 1
                )
            case ("block-rank", _, _) if self.moment.block:
                return 0
            case ("load", _, _) if self.moment.inputs is not None:
                scrambled = combine(">>", combine("*", self(operation.operands[0]), 40503), 9)
                return combine("*", combine("-", combine("%", scrambled, 3), 1), 1000)
        return self._of_thread(operation, self.shape) if self.shape else None

    def _of_thread(self, operation: Operation, shape: tuple[int, ...]) -> Value:
        ranks = range(self.size)
        match operation.name.partition("."):
            case ("blockDim", _, axis):
                return shape["xyz".index(axis)]
            case ("threadIdx", _, axis):
                below, extent = math.prod(shape[: "xyz".index(axis)]), shape["xyz".index(axis)]
                return merged([rank // below % extent for rank in ranks])
            case ("thread-rank", _, _):
                return merged(list(ranks))
            case ("elect", _, _) if self.moment.block:
                return merged([int(rank % WARP == 0) for rank in ranks])
            case ("shuffle", _, _) if isinstance(lane := self(operation.operands[1]), int):
                values = self.lanes(self(operation.operands[0]))
                return merged(
                    [values[min(rank - rank % WARP + lane % WARP, self.size - 1)] for rank in ranks]
                )
        return None

    def _iteration(self, loop: Loop) -> Value:
        if loop in self.moment.iterations:
            return self.moment.iterations[loop]
        if self.moment.iteration == "last":
            return combine("-", self(loop.trips), 1)
        return 0 if self.moment.iteration else None

    def reach(self, site: Site) -> Value:
        """For each thread 1 when it gets there, 0 when it does not, None when that is unknown."""
        reached: Value = 1
        for guard in site.guards:
            reached = combine("&&", reached, self(guard.condition))
        for condition in site.exits:
            reached = combine("&&", reached, combine("!", self(condition)))
        return reached

    def candidates(self, site: Site) -> set[int]:
        """The threads that may get there."""
        return {rank for rank, reached in enumerate(self.lanes(self.reach(site))) if reached != 0}

    def splitting(self, site: Site) -> list[Guard]:
        return [guard for guard in site.guards if isinstance(combine("!", self(guard.condition)), list)]

    def shared_addresses(self, arguments: list[Expression]) -> set[int]:
        arrays = {local.address for local in self.function.shared}
        values = {value for argument in arguments for value in self.lanes(self(argument))}
        return {value for value in values if value and value - value % ARRAY_SPACING in arrays}
