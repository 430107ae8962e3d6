"""Finds where a row of versions turns between good and bad, for the least cost.

Weights, costs and the expected direction choose what to ask next. Only answers decide the result.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

Answer = bool | None
"""True for bad, False for good, None for cannot tell."""

Cost = Callable[[int], float]

_CHANCE_OF_NO_CHANGE = 0.1
_EVEN_SHARE = 0.1
"""This much of the belief is spread evenly, which bounds what misleading weights can cost."""


def _same(position: int) -> float:
    return 1.0


@dataclass(frozen=True)
class Change:
    """Two positions that were seen to differ. None between them gave an answer."""

    before: int
    after: int
    regression: bool

    @property
    def exact(self) -> bool:
        return self.after == self.before + 1


class Search:
    """`weights[i]` is how likely the step from position i - 1 to i is to be the change."""

    def __init__(self, weights: Sequence[float], *, chance_of_regression: float = 0.5) -> None:
        self.reweigh(weights)
        self._chance_of_regression = min(max(chance_of_regression, 0.01), 0.99)
        self.answers: dict[int, Answer] = {}

    def reweigh(self, weights: Sequence[float]) -> None:
        steps, total = len(weights) - 1, sum(weights[1:]) or 1.0
        belief = [(1 - _EVEN_SHARE) * weight / total + _EVEN_SHARE / steps for weight in weights[1:]]
        self._up_to = [0.0, *accumulate(belief)]

    def tell(self, position: int, answer: Answer) -> bool:
        """Returns whether the answer agrees with the one that it replaces."""
        earlier = self.answers.get(position, answer)
        self.answers[position] = answer
        return earlier == answer

    @property
    def known(self) -> list[int]:
        return sorted(position for position, answer in self.answers.items() if answer is not None)

    @property
    def changes(self) -> list[Change]:
        pairs = (pair for pair in pairwise(self.known) if self.answers[pair[0]] != self.answers[pair[1]])
        return [Change(before, after, regression=bool(self.answers[after])) for before, after in pairs]

    @property
    def change(self) -> Change | None:
        """The first change seen. If there are several, it goes the way that the outermost answers do."""
        return next(iter(self.changes), None)

    @property
    def open_positions(self) -> list[int]:
        """Those not yet asked whose answer could still matter."""
        known, size = self.known, len(self._up_to)
        inside: Iterable[int] = range(size)
        if change := self.change:
            inside = range(change.before, change.after)
        elif known:
            inside = [*range(known[0]), *range(known[-1], size)]
        return [position for position in inside if position not in self.answers]

    @property
    def edges(self) -> list[int]:
        """The positions that the result rests on. A bad one comes first, since it shows how flaky the bug is."""
        change, known = self.change, self.known
        edges = {change.before, change.after} if change else {*known[:1], *known[-1:]}
        return sorted(edges, key=lambda at: (not self.answers[at], at))

    def choose(self, seconds: Cost = _same, count: int = 1, step_seconds: Cost = _same) -> list[int]:
        """Up to `count` positions to ask together, for the most information a second. Empty when done.

        `step_seconds(i)` is what position i costs once i - 1 has been asked, or the other way round.
        """
        positions = self.open_positions
        if not positions:
            return []
        place, asked = self._places(positions), sorted(self.answers)
        chosen, cuts = list[int](), [0.0, 1.0]

        def worth(at: int) -> tuple[float, float]:
            """Going to a distant suspect is worth more than its own answer: its neighbour is cheap after."""
            alone, cost = _information(place[at], cuts), max(seconds(at), 1e-9)
            rates = [alone / cost]
            for other in (near for near in (at - 1, at + 1) if near in place and near not in chosen):
                both = alone + _information(place[other], sorted([*cuts, place[at]]))
                rates.append(both / (cost + step_seconds(max(at, other))))
            return round(max(rates) * self._chance_of_answer(at, asked), 12), alone

        while len(chosen) < min(count, len(positions)):
            chosen.append(max((at for at in positions if at not in chosen), key=worth))
            cuts = sorted([*cuts, place[chosen[-1]]])
        return chosen

    def _places(self, positions: list[int]) -> dict[int, float]:
        """Lay what might still be true along [0, 1]; each position's answer cuts that line at one place."""
        up_to, known = self._up_to, self.known
        if change := self.change:
            low, high = up_to[change.before], up_to[change.after]
            return {at: (up_to[at] - low) / (high - low) for at in positions}
        if not known:
            return {at: up_to[at] / up_to[-1] for at in positions}
        first, last = known[0], known[-1]
        # All answers agree. If they are bad, a regression lies to their left or a fix to their right.
        left = self._chance_of_regression if self.answers[first] else 1 - self._chance_of_regression
        whole = left * up_to[first] + (1 - left) * (up_to[-1] - up_to[last]) + _CHANCE_OF_NO_CHANGE
        return {
            at: left * (up_to[first] - up_to[at]) / whole
            if at < first
            else 1 - (1 - left) * (up_to[at] - up_to[last]) / whole
            for at in positions
        }

    def _chance_of_answer(self, position: int, asked: list[int]) -> float:
        """Untestable versions come in stretches, so trust a position as far as it is from them."""
        at = bisect_left(asked, position)
        before = asked[at - 1] if at else -1
        after = asked[at] if at < len(asked) else len(self._up_to)
        blind_before, blind_after = (self.answers.get(side, True) is None for side in (before, after))
        nearer_after = (position - before) / (after - before)
        return 1 - 0.95 * (blind_before * (1 - nearer_after) + blind_after * nearer_after)


def _information(place: float, cuts: list[float]) -> float:
    """The bits that a cut at `place` adds to those already being made."""
    at = min(max(bisect_left(cuts, place), 1), len(cuts) - 1)
    parts = (place - cuts[at - 1], cuts[at] - place)
    return sum(-part * math.log2(part / sum(parts)) for part in parts if part > 0)


def finish(
    search: Search, ask: Callable[[int], Answer], confirm: Callable[[int], Answer] | None = None
) -> Change | None:
    """Run a search to its end. It goes on wherever `confirm`, a more careful question, overturns an edge."""
    while True:
        while chosen := search.choose():
            search.tell(chosen[0], ask(chosen[0]))
        if confirm is None or all(search.tell(at, confirm(at)) for at in search.edges):
            return search.change
