"""Work out how often a run must pass before we believe that a flaky failure is gone."""

import math

CONFIDENCE = 0.999
MOST_REPEATS = 1000
MOST_REPEATS_IF_STEADY = 5


def chance_of_missing(runs: int, failures: int, passes: int, flaky: float = 1.0) -> float:
    """Return the chance that a bug which showed `failures` times in `runs` then hides for `passes` runs.

    The rate is itself an estimate, so this averages over the rates that fit (a beta posterior, flat prior).
    A bug that showed every time may still be flaky. `flaky` is how likely we thought that before any run.
    """
    a, b = failures + 1, runs - failures + 1
    if failures >= runs:
        flaky = flaky / a / (flaky / a + 1 - flaky)
    hides = math.lgamma(b + passes) + math.lgamma(a + b) - math.lgamma(b) - math.lgamma(a + b + passes)
    return math.exp(hides) * (flaky if failures >= runs else 1)


def passes_needed(runs: int, failures: int, confidence: float = CONFIDENCE, flaky: float = 0.0) -> int:
    """Return how many runs in a row must pass before the verdict is `passed`."""
    most = MOST_REPEATS_IF_STEADY if failures >= runs else MOST_REPEATS
    enough = (n for n in range(1, most) if chance_of_missing(runs, failures, n, flaky) <= 1 - confidence)
    return next(enough, most)
