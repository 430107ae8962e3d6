"""Ways to find a smaller failing shape.

Failing shapes are sparse and not monotonic, so no pass assumes that a passing shape says anything about a
smaller one. Passes that bisect first check that the next smaller shape fails too.
"""

import heapq
import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations, islice, takewhile

from reprokit.search.shapes.search import Axis, Shape, ShapeSearch, elements, moved, order

TILES = (2, 4, 8, 16, 32, 64, 128, 256, 512, 1024)
"""Schedules split loops by these factors, so a size's remainder by one of them often decides the failure."""
EVERY_VALUE_UP_TO = 12
MOST_PAIRS = 28
MOST_AXES_PROBED = 8
MOST_SHAPES_IN_A_PAIR_SWEEP = 80
MOST_SHAPES_IN_A_SWEEP = 300
SHAPES_IN_A_PARTIAL_SWEEP = 60
MOST_SHAPES_LISTED = 50_000
MOST_FACTORS_LISTED = 20_000


def minimise(search: ShapeSearch) -> None:
    """Run the passes, cheapest first. Start again after each improvement, and stop when no pass finds one."""
    passes = [try_small_shapes, lower_each, lower_together, trade_pairs, sweep_if_sparse]
    while any(_improves(search, run) for run in passes):
        pass


def descend(search: ShapeSearch) -> None:
    """Only the cheap passes, for a shape that was minimal before its program lost a part."""
    while any(_improves(search, run) for run in (try_small_shapes, lower_each)):
        pass


def _improves(search: ShapeSearch, run: Callable[[ShapeSearch], None]) -> bool:
    before = search.best
    run(search)
    return search.best != before


def try_small_shapes(search: ShapeSearch) -> None:
    """Make every size small at once, either by capping it or by keeping only its remainder by a tile."""
    least = _lowered(search, lambda value: 0)
    # The smallest shape is tried by itself, because it often fails, and that ends the search.
    if search.try_in_turn([least]):
        return
    caps = [_capped(search, cap) for cap in (3, *TILES[:7])]
    remainders = [_with_remainders(search, tile) for tile in TILES[1:7]]
    search.try_in_turn(sorted({*caps, *remainders}, key=order))


def _capped(search: ShapeSearch, cap: int) -> Shape:
    return _lowered(search, lambda value: min(value, cap))


def _with_remainders(search: ShapeSearch, tile: int) -> Shape:
    return _lowered(search, lambda value: min(value, tile + value % tile))


def _lowered(search: ShapeSearch, target: Callable[[int], int]) -> Shape:
    shape = search.best
    # Go round twice. If one size must divide another, lowering it may let the other go lower too.
    for axis in search.movable() * 2:
        shape = search.space.at_least(shape, axis, target(search.value(axis)))
    return shape


def lower_each(search: ShapeSearch) -> None:
    """Move one size at a time. Sizes that do not matter go first, which makes later trials cheaper."""
    for axis in search.movable():
        search.try_in_turn([search.space.at_least(search.best, axis, 0)])
    for axis in search.movable():
        _lower(search, [axis])


def lower_together(search: ShapeSearch) -> None:
    """Move sizes that may depend on each other: equal ones, and pairs by their ratio or their difference."""
    for value in sorted({search.value(axis) for axis in search.movable()}, reverse=True):
        equal = [axis for axis in search.movable() if search.value(axis) == value]
        if len(equal) > 1:
            _lower(search, equal)
    for group in [search.movable(), *_pairs(search)]:
        if len(group) > 1:
            search.try_in_turn(sorted(_scaled_and_shifted(search.best, group), key=order))


def _pairs(search: ShapeSearch) -> list[Sequence[Axis]]:
    return list(islice(combinations(search.movable(), 2), MOST_PAIRS))


def _scaled_and_shifted(shape: Shape, group: Sequence[Axis]) -> Iterator[Shape]:
    values = {axis: shape[axis[0]] for axis in group}
    for factor in _divisors(math.gcd(*values.values())):
        yield moved(shape, {axis: value // factor for axis, value in values.items()})
    for least in (1, 2):
        shift = min(values.values()) - least
        yield moved(shape, {axis: value - shift for axis, value in values.items()})


def _lower(search: ShapeSearch, axes: Sequence[Axis]) -> None:
    def at(value: int) -> Shape:
        return moved(search.best, dict.fromkeys(axes, value))

    value = search.value(axes[0])
    ladder = map(at, _likely_values(value))
    if len(axes) == 1:
        ladder = map(lambda shape: search.space.at_least(search.best, axes[0], shape[axes[0][0]]), ladder)
    search.try_in_turn(dict.fromkeys(ladder))
    for stride in (1, *TILES):
        value = search.value(axes[0])
        if value > stride and search.try_in_turn([at(value - stride)]):
            _bisect(search, range(value % stride or stride, value, stride), at)


def _likely_values(value: int) -> list[int]:
    if value <= EVERY_VALUE_UP_TO:
        return list(range(1, value))
    remainders = [near for tile in TILES for near in (value % tile, tile + value % tile)]
    return sorted(near for near in {1, 2, 3, *TILES, *remainders, *_divisors(value)} if 0 < near < value)


def _divisors(value: int) -> list[int]:
    small = [n for n in range(1, min(math.isqrt(value), MOST_FACTORS_LISTED) + 1) if value % n == 0]
    return sorted({*small, *(value // n for n in small)})


def _bisect(search: ShapeSearch, steps: range, at: Callable[[int], Shape]) -> None:
    """Find the first step that fails. `at` gives a larger shape for a larger step, and the last step fails."""
    below, failing = -1, len(steps) - 1
    while failing - below > 1:
        parts = min(search.width + 1, failing - below)
        cuts = [below + (failing - below) * n // parts for n in range(1, parts)]
        shapes = {cut: at(steps[cut]) for cut in cuts}
        search.run(search.untried(shapes.values()))
        failing = next((cut for cut in cuts if order(shapes[cut]) >= order(search.best)), failing)
        below = max([below, *(cut for cut in cuts if cut < failing)])


def trade_pairs(search: ShapeSearch) -> None:
    """Lower the product of two sizes by raising one of them, for failures that follow a count of elements."""
    for first, second in _pairs(search):
        _trade(search, first, second)


def _trade(search: ShapeSearch, first: Axis, second: Axis) -> None:
    narrow, wide = sorted((first, second), key=search.space.most)
    start, most = search.best, search.space.most(wide)
    rows = range(max(search.space.least(narrow), 1), min(search.space.most(narrow), MOST_FACTORS_LISTED) + 1)

    def nearest(pairs: Iterable[tuple[int, int]], sign: int) -> Shape:
        fitting = (pair for pair in pairs if search.space.least(wide) <= pair[1] <= most)
        found = min(fitting, key=lambda pair: (sign * math.prod(pair), sum(pair)), default=None)
        return moved(start, {narrow: found[0], wide: found[1]}) if found else start

    product = search.value(first) * search.value(second)
    just_below = nearest(((row, (product - 1) // row) for row in rows), -1)
    if search.try_in_turn([just_below]):
        steps = range(1, search.value(first) * search.value(second) + 1)
        _bisect(search, steps, lambda count: nearest(((row, -(-count // row)) for row in rows), 1))


def sweep_if_sparse(search: ShapeSearch) -> None:
    """Sweeps cost most of the trials. They are not made while every larger shape fails, as above a threshold."""
    best = search.best
    if not search.movable():
        return
    steps = [[axis] for axis in search.space.axes[:MOST_AXES_PROBED]] + [list(search.space.axes)]
    larger = [moved(best, {axis: best[axis[0]] + step for axis in axes}) for step in (1, 2) for axes in steps]
    allowed = [shape for shape in dict.fromkeys(larger) if search.space.allows(shape)]

    def is_sparse() -> bool:
        above = (verdict for shape, verdict in search.seen.items() if all(map(operator.ge, shape, best)))
        return any(verdict != "reproduced" for verdict in above)

    if not is_sparse():
        search.run(allowed)
    # A size that cannot grow by one has had no such test.
    is_untested = any(moved(best, {axis: best[axis[0]] + 1}) not in allowed for axis in search.movable())
    if (is_untested or is_sparse()) and not _improves(search, sweep_pairs):
        sweep_all(search)


def sweep_pairs(search: ShapeSearch) -> None:
    """Try every smaller value of one size, then of two, where there are few enough."""
    for group in [*([axis] for axis in search.movable()), *_pairs(search)]:
        shapes = list(islice(_smaller_shapes(search, group), MOST_SHAPES_IN_A_PAIR_SWEEP + 1))
        if len(shapes) <= MOST_SHAPES_IN_A_PAIR_SWEEP and _sweep(search, shapes):
            return


def sweep_all(search: ShapeSearch) -> None:
    """Try every smaller shape. If there are too many, try those up to half the size, or else the smallest few."""
    for group in (search.movable(), _axes_that_may_matter(search)):
        shapes = list(islice(_smaller_shapes(search, group), MOST_SHAPES_IN_A_SWEEP + 1))
        if len(list(search.untried(shapes))) > SHAPES_IN_A_PARTIAL_SWEEP:
            half = [shape for shape in shapes if 2 * elements(shape) < elements(search.best)]
            in_reach = SHAPES_IN_A_PARTIAL_SWEEP < len(half) <= MOST_SHAPES_IN_A_SWEEP
            shapes = half if in_reach else shapes[:SHAPES_IN_A_PARTIAL_SWEEP]
        if _sweep(search, shapes):
            return


def _axes_that_may_matter(search: ShapeSearch) -> list[Axis]:
    """Leave out a size, such as a batch, that is at its least and also fails one and two above that."""
    best, movable = search.best, search.movable()
    above = {
        axis: [moved(best, {axis: best[axis[0]] + step}) for step in (1, 2)]
        for axis in search.space.axes[:MOST_AXES_PROBED]
        if axis not in movable
    }
    above = {axis: list(filter(search.space.allows, shapes)) for axis, shapes in above.items()}
    search.run(shape for shapes in above.values() for shape in shapes)
    return [
        axis
        for axis in search.space.axes
        if {search.seen[shape] for shape in above.get(axis, ())} != {"reproduced"}
    ]


def _sweep(search: ShapeSearch, shapes: Sequence[Shape]) -> bool:
    # Few of these fail, so long batches waste little and keep every core busy.
    return search.try_in_turn(shapes, batch=1 if search.width == 1 else 4 * search.width)


def _smaller_shapes(search: ShapeSearch, group: Sequence[Axis]) -> Iterator[Shape]:
    limit = order(search.best)
    listed = islice(_ascending(search, group), MOST_SHAPES_LISTED)
    return filter(search.space.allows, takewhile(lambda shape: order(shape) < limit, listed))


def _ascending(search: ShapeSearch, group: Sequence[Axis]) -> Iterator[Shape]:
    """Yield every shape that differs from the best one only on `group`, smallest first."""
    least = moved(search.best, {axis: search.space.least(axis) for axis in group})
    # Each shape is reached once, because an axis grows only while no later one has.
    waiting = [(order(least), least, 0)]
    while waiting:
        _, shape, first = heapq.heappop(waiting)
        yield shape
        for index, axis in enumerate(group[first:], first):
            if shape[axis[0]] < search.space.most(axis):
                larger = moved(shape, {axis: shape[axis[0]] + 1})
                heapq.heappush(waiting, (order(larger), larger, index))
