"""Find the boundary of a failure: the nearest passing shapes, and a rule that fits every trial."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice, permutations

from reprokit.bundle.base import Verdict
from reprokit.search.shapes.search import Axis, Shape, ShapeSearch, elements, moved, order

MODULI = (2, 3, 4, 8, 16, 32, 64, 128, 256)
MOST_AXES = 8
MOST_CONDITIONS = 3
MOST_CHALLENGES = 4
MOST_NEAREST = 4
LEAST_SHAPES_FOR_A_RULE = 4
ELEMENTS_THAT_ALWAYS_FIT = 1 << 16


@dataclass(frozen=True)
class Condition:
    words: str
    holds: Callable[[Shape], bool] = field(compare=False)
    axes: tuple[Axis, ...]
    modulus: int = 0


ShapeRule = tuple[Condition, ...]
"""A rule says that a shape fails exactly when all of its conditions hold."""


def nearest_passing(seen: Mapping[Shape, Verdict], best: Shape) -> list[Shape]:
    """Return the closest passing shape in each direction, among those that change the fewest sizes."""

    def distance(shape: Shape) -> tuple[int, int, Shape]:
        steps = [abs(value - other) for value, other in zip(shape, best, strict=True)]
        return sum(map(bool, steps)), sum(steps), shape

    closest: dict[Shape, Shape] = {}
    for shape in sorted((shape for shape in seen if seen[shape] == "passed"), key=distance):
        direction = tuple((value > other) - (value < other) for value, other in zip(shape, best, strict=True))
        closest.setdefault(direction, shape)
    found = list(closest.values())
    return [shape for shape in found if distance(shape)[0] == distance(found[0])[0]][:MOST_NEAREST]


class Boundary:
    """Probes around the best shape of a search. `may_run` says which shapes are safe and sound to try."""

    def __init__(
        self, search: ShapeSearch, names: Mapping[Axis, str], may_run: Callable[[Shape], bool]
    ) -> None:
        self._search = search
        self._names = dict(islice(names.items(), MOST_AXES))
        self._may_run = may_run

    def explore(self) -> str | None:
        """Return a rule in words, but only after it has predicted new trials correctly."""
        self._probe_neighbours()
        for _ in range(MOST_CHALLENGES):
            rule = self._simplest_rule()
            if rule is None:
                return None
            self._run(self._challenges(rule))
            if rule == self._simplest_rule():
                return self._in_words(rule)
        return None

    def _run(self, shapes: Iterator[Shape]) -> None:
        most = max(4 * elements(self._search.space.high), ELEMENTS_THAT_ALWAYS_FIT)
        self._search.run(shape for shape in shapes if elements(shape) <= most and self._may_run(shape))

    def _along(self, axis: Axis, values: Sequence[int]) -> Iterator[Shape]:
        return (moved(self._search.best, {axis: value}) for value in values)

    def _probe_neighbours(self) -> None:
        search = self._search
        self._run(shape for axis in self._names for shape in self._neighbours(axis))
        # A loop that lacks a bounds check often passes when its size is a multiple of the tile, so try that.
        tiles = (32, 128)
        self._run(
            shape
            for axis in self._names
            for shape in self._along(axis, [_next_multiple(search.value(axis), tile) for tile in tiles])
            if shape[axis[0]] <= max(search.space.most(axis), tiles[0])
        )

    def _neighbours(self, axis: Axis) -> Iterator[Shape]:
        value = self._search.value(axis)
        yield from self._along(axis, [value - 1])
        above = self._along(axis, range(value + 1, value + 1 + MODULI[-1]))
        yield from islice(filter(self._may_run, above), 1)

    def _challenges(self, rule: ShapeRule) -> Iterator[Shape]:
        """Yield shapes on both sides of each condition. They would break a rule that fits only by chance."""
        search = self._search
        for condition in rule:
            for axis in condition.axes:
                yield from self._along(axis, _values_to_test(search.value(axis), condition.modulus))
                yield from self._with_the_others_moved(axis)
            # Put all the elements in one row. This tells a limit on the product from a limit on each size.
            for first, second in permutations(condition.axes[:3], 2):
                yield moved(search.best, {first: 1, second: search.value(first) * search.value(second) + 1})
        for growth in (1, 2, 5):
            yield moved(search.best, {axis: search.value(axis) + growth for axis in self._names})

    def _with_the_others_moved(self, axis: Axis) -> Iterator[Shape]:
        """Yield shapes that show whether the limit on `axis` depends on the other sizes.

        The first is just under the limit, with the others large. The second is a multiple of every tile, with
        the others one larger. The rest raise one other size to equal this one.
        """
        search, value = self._search, self._search.value(axis)
        larger = {other: 4 * search.value(other) + 3 for other in self._names}
        yield moved(search.best, {**larger, axis: value - 1})
        next_up = {other: search.value(other) + 1 for other in self._names}
        yield moved(search.best, {**next_up, axis: _next_multiple(value, MODULI[-1])})
        yield from (
            moved(search.best, {other: value}) for other in self._names if search.value(other) < value
        )

    def _trials(self) -> tuple[list[Shape], list[Shape]]:
        """Return the failing shapes and the others. A shape that fails in a different way is among the others."""
        seen = self._search.seen
        failing = [shape for shape in seen if seen[shape] == "reproduced"]
        return failing, [shape for shape in seen if seen[shape] in ("passed", "different")]

    def _simplest_rule(self) -> ShapeRule | None:
        failing, others = self._trials()
        if not others:
            return ()
        passing = [shape for shape in others if self._search.seen[shape] == "passed"]
        excluded: dict[frozenset[Shape], Condition] = {}
        for condition in self._conditions(failing):
            if all(map(condition.holds, failing)) and not all(map(condition.holds, passing)):
                excluded.setdefault(frozenset(s for s in others if not condition.holds(s)), condition)
        for count in range(1, MOST_CONDITIONS + 1):
            for chosen in combinations(excluded, count):
                if len(frozenset[Shape]().union(*chosen)) == len(others):
                    return tuple(excluded[shapes] for shapes in chosen)
        return None

    def _conditions(self, failing: Sequence[Shape]) -> Iterator[Condition]:
        """Yield the simplest conditions first, because the first is kept when several fit equally well."""
        names = self._names
        for axis in names:
            yield _at_least(failing, {axis: names[axis]})
        for axis in names:
            for modulus in MODULI:
                yield from _by_modulus(axis, names[axis], modulus)
        for first, second in permutations(names, 2):
            yield from _between(first, second, names)
        for group in [*combinations(names, 2), *combinations(names, 3), tuple(names)]:
            yield _at_least(failing, {axis: names[axis] for axis in group})

    def _in_words(self, rule: ShapeRule) -> str | None:
        failing, others = self._trials()
        if len(failing) < LEAST_SHAPES_FOR_A_RULE:
            return None
        if not others:
            # A shape that gave no answer, such as one that ran out of time, was tried and not seen to fail.
            if len(failing) < len(self._search.seen):
                return None
            return f"fails at all {len(failing)} shapes tried, up to {_words(self._names, failing)}"
        return "fails when " + " and ".join(condition.words for condition in rule)


def _words(names: Mapping[Axis, str], shapes: Sequence[Shape]) -> str:
    largest = max(shapes, key=order)
    return ", ".join(f"{name} = {largest[axis[0]]}" for axis, name in names.items())


def _next_multiple(value: int, step: int) -> int:
    return (value // step + 1) * step


def _values_to_test(value: int, modulus: int) -> list[int]:
    values = [value + 1, value + 2, 2 * value + 1, 3 * value]
    if modulus:
        edge = _next_multiple(value, modulus)
        values += [edge + step for step in (-1, 0, 1, modulus // 2, modulus, 2 * modulus)]
    return values


def _at_least(failing: Sequence[Shape], names: Mapping[Axis, str]) -> Condition:
    def count(shape: Shape) -> int:
        return elements(tuple(shape[axis[0]] for axis in names))

    least = min(map(count, failing))
    words = f"{' * '.join(names.values())} is at least {least}"
    return Condition(words, lambda shape: count(shape) >= least, tuple(names))


def _by_modulus(axis: Axis, name: str, modulus: int) -> Iterator[Condition]:
    unlike, like = ("odd", "even") if modulus == 2 else (f"{x}a multiple of {modulus}" for x in ("not ", ""))
    yield Condition(f"{name} is {unlike}", lambda shape: shape[axis[0]] % modulus != 0, (axis,), modulus)
    yield Condition(f"{name} is {like}", lambda shape: shape[axis[0]] % modulus == 0, (axis,), modulus)


def _between(first: Axis, second: Axis, names: Mapping[Axis, str]) -> Iterator[Condition]:
    relations: dict[str, Callable[[int, int], bool]] = {
        "is not a multiple of": lambda a, b: math.gcd(a, b) != b,
        "is greater than": lambda a, b: a > b,
        "differs from": lambda a, b: a != b,
        "equals": lambda a, b: a == b,
    }

    def on_shapes(relation: Callable[[int, int], bool]) -> Callable[[Shape], bool]:
        return lambda shape: relation(shape[first[0]], shape[second[0]])

    for words, relation in relations.items():
        yield Condition(f"{names[first]} {words} {names[second]}", on_shapes(relation), (first, second))
