"""Decide from noisy measurements whether something is slower, the same, or too close to tell."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from math import comb, sqrt
from statistics import NormalDist, median
from typing import Literal

ROUNDS = (9, 13, 18, 28, 40)
"""Sample sizes at which the evidence is weighed."""
_ALPHA = 0.01 / len(ROUNDS)


@dataclass(frozen=True)
class SpeedComparison:
    answer: Literal["slower", "same", "cannot tell"]
    p_value: float
    ratio: float | None
    """The ratio of the two medians. Above 1 means worse."""


def _above(first: Sequence[float], second: Sequence[float]) -> float:
    """The p-value of a one-sided Mann-Whitney U test that `first` tends to be larger than `second`.

    This is the normal approximation, corrected for ties and for continuity.
    """
    pairs, size = len(first) * len(second), len(first) + len(second)
    wins = sum((a > b) + (a == b) / 2 for a in first for b in second)
    ties = sum(count**3 - count for count in Counter([*first, *second]).values())
    variance = pairs / 12 * (size + 1 - ties / (size * (size - 1)))
    return NormalDist().cdf((pairs / 2 + 0.5 - wins) / sqrt(variance)) if variance > 0 else 1.0


def _sign_test(over: int, size: int) -> float:
    """The chance that `size` tosses of a fair coin lean at least as far, to the side that `over` leans to."""
    return min(sum(comb(size, heads) for heads in range(min(over, size - over) + 1)) / (1 << size), 0.5)


def against_baseline(
    values: Sequence[float], baseline: Sequence[float], least_effect: float, *, lower_is_better: bool = True
) -> SpeedComparison:
    """Compare two samples. `least_effect` is the smallest slowdown that matters, such as 0.1 for 10%.

    The answer is "slower" when the values are significantly worse, and their median is worse by that much.
    It is "same" when they are significantly less than that much worse.
    """
    worse, better = (values, baseline) if lower_is_better else (baseline, values)
    ratio = median(worse) / median(better) if median(better) > 0 else None
    bar = [value + abs(value) * least_effect for value in better]
    # Test against half the effect, so that one noisy median cannot make a tiny slowdown count.
    half = [value + abs(value) * least_effect / 2 for value in better]
    if (p_value := _above(worse, half)) < _ALPHA and median(worse) >= median(bar):
        return SpeedComparison("slower", p_value, ratio)
    if (p_same := _above(bar, worse)) < _ALPHA:
        return SpeedComparison("same", p_same, ratio)
    return SpeedComparison("cannot tell", p_value, ratio)


def against_threshold(
    values: Sequence[float], threshold: float, *, lower_is_better: bool = True
) -> SpeedComparison:
    """Use a sign test to decide on which side of the threshold the values fall."""
    over = sum(value > threshold if lower_is_better else value < threshold for value in values)
    worse, better = (median(values), threshold) if lower_is_better else (threshold, median(values))
    ratio = worse / better if better > 0 else None
    p_value = _sign_test(over, len(values))
    if p_value >= _ALPHA:
        return SpeedComparison("cannot tell", p_value, ratio)
    return SpeedComparison("slower" if 2 * over > len(values) else "same", p_value, ratio)
