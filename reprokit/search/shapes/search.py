"""The state of a search for the smallest failing shape. It defines "smaller", and accepts improvements."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from reprokit.bundle.base import Verdict

Shape = tuple[int, ...]
"""A shape has one value for each size in the script."""

Axis = tuple[int, ...]
"""An axis lists the positions in a shape that always change together."""

Ask = Callable[[Sequence[Shape]], Sequence[Verdict]]
"""This callback runs the shapes, in parallel if it can. It may raise an exception to end the search."""

MOST_STEPS_TO_AN_ALLOWED_VALUE = 4096


def elements(shape: Shape) -> int:
    return math.prod(max(value, 1) for value in shape)


def order(shape: Shape) -> tuple[int, int, Shape]:
    """A shape is smaller if it has fewer elements. Ties go to the lower sum, and then to the lower first sizes."""
    return elements(shape), sum(shape), shape


def moved(shape: Shape, values: Mapping[Axis, int]) -> Shape:
    changed = list(shape)
    for axis, value in values.items():
        for position in axis:
            changed[position] = value
    return tuple(changed)


@dataclass(frozen=True)
class Space:
    """The shapes that may be tried."""

    low: Shape
    high: Shape
    axes: tuple[Axis, ...]
    is_sound: Callable[[Shape], bool] = lambda shape: True
    """Like `Ask`, it may raise an exception to end the search."""

    def least(self, axis: Axis) -> int:
        return max(self.low[position] for position in axis)

    def most(self, axis: Axis) -> int:
        return min(self.high[position] for position in axis)

    def allows(self, shape: Shape) -> bool:
        within = all(
            low <= value <= high for low, value, high in zip(self.low, shape, self.high, strict=True)
        )
        return within and self.is_sound(shape)

    def at_least(self, shape: Shape, axis: Axis, value: int) -> Shape:
        """Set `axis` to the first allowed value from `value` up. Return `shape` unchanged if there is none."""
        start = max(value, self.least(axis))
        stop = min(self.most(axis) + 1, start + MOST_STEPS_TO_AN_ALLOWED_VALUE)
        candidates = (moved(shape, {axis: other}) for other in range(start, stop))
        return next(filter(self.is_sound, candidates), shape)


class ShapeSearch:
    """`best` is always the smallest allowed shape that has been seen to fail."""

    def __init__(self, start: Shape, space: Space, ask: Ask, width: int = 1) -> None:
        self.best = start
        self.space = space
        self.width = width
        """How many shapes `ask` can run at once."""
        self.seen: dict[Shape, Verdict] = {start: "reproduced"}
        self._ask = ask

    def value(self, axis: Axis) -> int:
        return self.best[axis[0]]

    def movable(self) -> list[Axis]:
        """Return the axes that are above their least value, largest first."""
        axes = [axis for axis in self.space.axes if self.value(axis) > self.space.least(axis)]
        return sorted(axes, key=self.value, reverse=True)

    def run(self, shapes: Iterable[Shape]) -> None:
        """Try the shapes that are new. Only here does `best` change, and only to a smaller shape that reproduced."""
        new = [shape for shape in dict.fromkeys(shapes) if shape not in self.seen]
        # Before the runs, so that an exception from `is_sound` cannot lose their answers.
        allowed = [shape for shape in new if self.space.allows(shape)]
        if new:
            self.seen.update(zip(new, self._ask(new), strict=True))
        failing = [shape for shape in allowed if self.seen[shape] == "reproduced"]
        self.best = min([self.best, *failing], key=order)

    def untried(self, shapes: Iterable[Shape]) -> Iterator[Shape]:
        """Yield those of `shapes` that have not been tried and would be an improvement."""
        for shape in shapes:
            if shape not in self.seen and order(shape) < order(self.best) and self.space.allows(shape):
                yield shape

    def try_in_turn(self, shapes: Iterable[Shape], *, batch: int | None = None) -> bool:
        """Run `shapes` until one is an improvement, and say whether one was."""
        before, waiting = self.best, self.untried(shapes)
        while self.best == before and (some := list(islice(waiting, batch or self.width))):
            self.run(some)
        return self.best != before
