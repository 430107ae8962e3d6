"""Slower, the same, or cannot tell: a rank test with a least effect size, for noisy measurements."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

ROUNDS = (9, 13, 18, 28, 40)
"""Sample sizes at which the evidence is weighed."""
_ALPHA = 0.01 / len(ROUNDS)


@dataclass(frozen=True)
class SpeedComparison:
    answer: Literal["slower", "same", "cannot tell"]
    p_value: float
    ratio: float | None
    """Of the medians, with more meaning worse."""


def _above(first: Sequence[float], second: Sequence[float]) -> float:
    from scipy.stats import mannwhitneyu

    return float(mannwhitneyu(first, second, alternative="greater").pvalue)


def against_baseline(
    values: Sequence[float], baseline: Sequence[float], least_effect: float, *, lower_is_better: bool = True
) -> SpeedComparison:
    """Slower: surely worse, and typically by the least effect. Same: surely not worse by that much."""
    worse, better = (values, baseline) if lower_is_better else (baseline, values)
    ratio = median(worse) / median(better) if median(better) > 0 else None
    bar = [value + abs(value) * least_effect for value in better]
    # Half way to the bar, so that a difference that is sure but small cannot pass by one noisy median.
    half = [value + abs(value) * least_effect / 2 for value in better]
    if (p_value := _above(worse, half)) < _ALPHA and median(worse) >= median(bar):
        return SpeedComparison("slower", p_value, ratio)
    if (p_same := _above(bar, worse)) < _ALPHA:
        return SpeedComparison("same", p_same, ratio)
    return SpeedComparison("cannot tell", p_value, ratio)


def against_threshold(
    values: Sequence[float], threshold: float, *, lower_is_better: bool = True
) -> SpeedComparison:
    """A sign test on which side of the threshold the values fall."""
    from scipy.stats import binomtest

    over = sum(value > threshold if lower_is_better else value < threshold for value in values)
    worse, better = (median(values), threshold) if lower_is_better else (threshold, median(values))
    ratio = worse / better if better > 0 else None
    p_value = float(binomtest(over, len(values)).pvalue) / 2
    if p_value >= _ALPHA:
        return SpeedComparison("cannot tell", p_value, ratio)
    return SpeedComparison("slower" if 2 * over > len(values) else "same", p_value, ratio)
