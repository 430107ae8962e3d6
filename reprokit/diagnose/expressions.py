"""Integer expressions from CUDA or TVMScript, evaluated for all of a block's threads at once.

None is "unknown", in an expression and in a value. A rule draws conclusions from known values only.
"""

import operator
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import repeat
from typing import Any, Union

Expression = Union[int, "Variable", "Operation", None]
Value = int | list[int | None] | None
"""A list holds one entry for each thread, and only when they differ."""

_LARGEST = 1 << 64


class OverBudget(Exception):
    pass


class Budget:
    """Processor time, so that a busy machine does not change the findings."""

    def __init__(self, seconds: float) -> None:
        self._end = time.thread_time() + seconds

    @property
    def spent(self) -> bool:
        return time.thread_time() > self._end

    def check(self) -> None:
        if self.spent:
            raise OverBudget


@dataclass(eq=False)
class Variable:
    name: str
    definitions: list[Expression] = field(default_factory=list)
    """Everything that is ever assigned to it."""


@dataclass(frozen=True, eq=False)
class Operation:
    name: str
    operands: tuple[Expression, ...]


def apply(name: str, *operands: Expression) -> Operation:
    return Operation(name, operands)


def _truncated(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


ARITHMETIC: dict[str, Callable[..., Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda a, b: _truncated(a, b) if b else None,
    "%": lambda a, b: a - b * _truncated(a, b) if b else None,
    "floordiv": lambda a, b: a // b if b else None,
    "floormod": lambda a, b: a % b if b else None,
    "<<": lambda a, b: a << b if 0 <= b < 64 else None,
    ">>": lambda a, b: a >> b if 0 <= b < 64 else None,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "==": operator.eq,
    "!=": operator.ne,
    "!": operator.not_,
    "~": operator.invert,
    "min": min,
    "max": max,
    "unsigned": lambda a: a & 0xFFFFFFFF,
}
# These can have a known result when an operand is unknown.
LOGIC: dict[str, Callable[..., int | None]] = {
    "&&": lambda a, b: 0 if a == 0 or b == 0 else None if a is None or b is None else 1,
    "||": lambda a, b: 1 if a or b else None if a is None or b is None else 0,
    "?": lambda condition, yes, no: None if condition is None else yes if condition else no,
}


def _compute(name: str, operands: tuple[int | None, ...]) -> int | None:
    if name in LOGIC:
        return LOGIC[name](*operands)
    result = None if None in operands else ARITHMETIC[name](*operands)
    return None if result is None or abs(result) > _LARGEST else int(result)


def merged(lanes: list[int | None]) -> Value:
    return lanes[0] if lanes.count(lanes[0]) == len(lanes) else lanes


def combine(name: str, *values: Value) -> Value:
    columns = [value if isinstance(value, list) else repeat(value) for value in values]
    rows = zip(*columns, strict=False)
    if not any(isinstance(value, list) for value in values):
        return _compute(name, next(rows))
    return merged([_compute(name, row) for row in rows])


class Evaluator:
    """Subclasses say what the variables and the operations that are not arithmetic stand for."""

    def __init__(self, budget: Budget) -> None:
        self.budget = budget
        self._known: dict[Variable | Operation, Value] = {}

    def __call__(self, expression: Expression) -> Value:
        if expression is None or isinstance(expression, int):
            return expression
        if expression not in self._known:
            self.budget.check()
            self._known[expression] = None  # What depends on itself is unknown.
            self._known[expression] = self._evaluate(expression)
        return self._known[expression]

    def _evaluate(self, expression: Variable | Operation) -> Value:
        if isinstance(expression, Variable):
            return self.variable(expression)
        if expression.name in ARITHMETIC or expression.name in LOGIC:
            return combine(expression.name, *map(self, expression.operands))
        return self.special(expression)

    def variable(self, variable: Variable) -> Value:
        return self(variable.definitions[0]) if len(variable.definitions) == 1 else None

    def special(self, operation: Operation) -> Value:
        return None


def parts_of(expression: Expression) -> Iterator[Expression]:
    """Everything that an expression depends on, through the definitions of its variables."""
    waiting, seen = [expression], {expression}
    while waiting:
        part = waiting.pop()
        yield part
        inner = part.operands if isinstance(part, Operation) else ()
        for child in part.definitions if isinstance(part, Variable) else inner:
            if child not in seen:
                seen.add(child)
                waiting.append(child)
