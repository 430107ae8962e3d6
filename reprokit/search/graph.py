"""Find the few nodes of a graph, or the few of any ordered things, that a failure needs."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import cache, partial
from itertools import compress, groupby
from typing import TypeVar

_Item = TypeVar("_Item")
Holds = Callable[[tuple[_Item, ...]], bool]
"""Whether the failure shows with only these. It ends a search by raising."""


Each = Callable[[Sequence[Callable[[], bool]]], Sequence[bool]]
"""Makes these trials, side by side if it can."""


def _in_turn(trials: Sequence[Callable[[], bool]]) -> list[bool]:
    return [trial() for trial in trials]


def minimal(items: Sequence[_Item], holds: Holds[_Item]) -> tuple[_Item, ...]:
    """Given that all of `items` hold, some that hold and of which no one can be dropped. Possibly none."""
    kept, size, holds = tuple(items), max(len(items), 1), cache(holds)
    while kept:
        before, start = kept, 0
        while start < len(kept):
            rest = kept[:start] + kept[start + size :]
            kept, start = (rest, start) if holds(rest) else (kept, start + size)
        if size == 1 and kept == before:
            break
        size = (min(size, len(kept)) + 1) // 2
    return kept


def smallest_failing(
    nodes: Sequence[_Item], fails: Holds[_Item], width: int = 1, each: Each = _in_turn
) -> tuple[_Item, ...] | None:
    """The nodes that fail together, or None if none were seen to. Of several bad ones, it prefers the first.

    `nodes` are in the order in which they run. A trial's cost grows with its nodes, so the whole graph is
    tried only when no part of it has failed. `each` is given up to `width` trials at a time.
    """
    asked = cache(lambda some: bool(some) and fails(some))
    if asked(alone := _guess_one(tuple(nodes), asked, width, each)):
        return alone
    window = tuple(nodes)
    while narrower := next(filter(asked, _windows(window)), None):
        window = narrower
    return minimal(window, asked) if asked(window) else None


def failing_parts(
    nodes: Sequence[int],
    fails: Holds[int],
    operator: Callable[[int], Hashable],
    most_searches: int,
    width: int = 1,
    each: Each = _in_turn,
) -> Iterator[Sequence[tuple[int, ...]]]:
    """Every part that fails by itself, in running order. Consecutive failing nodes of one operator come together.

    A model often uses a faulty operator in each layer, so its other uses are tried directly and need no search.
    """
    left, repeats, fails = list(nodes), list[int](), cache(fails)
    for _ in range(most_searches):
        found = smallest_failing(left, fails, width, each)
        earlier = [node for node in repeats if not found or node < found[0]]
        yield from ([(node,) for node in same] for _, same in groupby(earlier, operator))
        if not found:
            return
        yield [found]
        left, repeats = [node for node in left if node not in found], repeats[len(earlier) :]
        uses = tuple(node for node in left if len(found) == 1 and operator(node) == operator(found[0]))
        if uses and fails(uses):
            repeats = sorted([*repeats, *(node for node in uses if fails((node,)))])
            left = [node for node in left if node not in repeats]


def _guess_one(nodes: tuple[_Item, ...], fails: Holds[_Item], width: int, each: Each) -> tuple[_Item, ...]:
    """Assume that one node fails alone. When the other parts pass, the last then needs no trial."""
    while len(nodes) > 1:
        count = min(width + 1, len(nodes))
        *parts, last = (
            nodes[len(nodes) * at // count : len(nodes) * (at + 1) // count] for at in range(count)
        )
        nodes = next(compress(parts, each([partial(fails, part) for part in parts])), last)
    return nodes


def _windows(nodes: tuple[_Item, ...]) -> list[tuple[_Item, ...]]:
    """Each half, and the middle, for neighbours that the halves part."""
    half, quarter = len(nodes) // 2, len(nodes) // 4
    found = [nodes[:half], nodes[half:], nodes[quarter : len(nodes) - quarter]]
    return [window for window in found if len(window) < len(nodes)]
