"""Which of the lines in some wrong output are the wrong ones, and what each should have been."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from reprokit.bundle.failure import Printed
from reprokit.failure.readings import Pair, Reading, Values, distance, pairs, read, same_values

_MOST_CLAIMS = 50
_LARGEST_ROUNDING_ERROR = 2e-3


@dataclass(frozen=True)
class Claim:
    """One printed result that is said to be wrong."""

    wrong: Reading
    right: Reading | None = None
    is_close: bool = False
    """The two differ only in their last digits or in the sign of a zero, so nothing may be rounded off."""

    def same(self, a: Values, b: Values) -> bool:
        return same_values(a, b, exactly=self.is_close)

    @cached_property
    def gap(self) -> float:
        """The reported error, relative to the values."""
        return distance(self.wrong.values, self.right.values, exactly=self.is_close) if self.right else 1.0

    def agree(self, a: Values, b: Values) -> bool:
        """A fixed TVM still rounds in its own way, but that is tiny beside the error that was reported."""
        apart = distance(a, b, exactly=self.is_close)
        return apart <= min(self.gap / 100, _LARGEST_ROUNDING_ERROR)

    def differ_as_much(self, a: Values, b: Values) -> bool:
        """Whether they differ by over a twentieth of the error that was reported."""
        return distance(a, b, exactly=self.is_close) > self.gap / 20


def _differing(found: list[Pair]) -> list[Claim]:
    """Rounding errors count only when nothing else differs."""
    for exactly in (False, True):
        claims = [
            Claim(a, b, exactly) for a, b in found if not same_values(a.values, b.values, exactly=exactly)
        ]
        if claims:
            return claims
    return []


def results_in(readings: list[Reading]) -> list[Reading]:
    return [each for each in readings if each.values and each.role not in ("input", "comparison")]


def with_label(readings: list[Reading], label: str) -> list[Reading]:
    return [each for each in readings if each.label == label]


def _counterparts(wrong: list[Reading], right: list[Reading]) -> list[Pair]:
    """Pair wrong lines with right ones: by the same label, else as TVM's and a reference's, else in order."""
    found: list[Pair] = []
    for label in dict.fromkeys(each.label for each in wrong if each.values and each.label):
        ours, theirs = with_label(wrong, label), with_label(right, label)
        found += zip(ours, theirs, strict=True) if len(ours) == len(theirs) else ()
    ours, theirs = results_in(wrong), results_in(right)
    in_order = list(zip(ours, theirs, strict=True)) if len(ours) == len(theirs) else []
    return found if _differing(found) else pairs([*wrong, *right]) or in_order


def _shows_disagreement(reading: Reading) -> bool:
    value = reading.values[0]
    return value == "false" or (value != "true" and not same_values((value,), ("0.0",)))


@lru_cache(maxsize=16)
def _claims(wrong_text: str, right_text: str) -> list[Claim]:
    wrong, right = read(wrong_text), read(right_text)
    results = results_in(wrong)
    if claims := _differing(pairs(wrong)) or _differing(_counterparts(wrong, right)):
        return claims
    if measures := [each for each in wrong if each.role == "comparison" and _shows_disagreement(each)]:
        return [Claim(each) for each in measures]
    # Two results and nothing else were printed to be compared, even if no label says which is TVM's.
    if (
        len(results) == 2
        and not right
        and _are_alike(*results)
        and (claims := _differing([(results[1], results[0])]))
    ):
        return claims
    right_lines = {(each.label, each.values) for each in right}
    return [Claim(each) for each in wrong if (each.label, each.values) not in right_lines]


def _are_alike(a: Reading, b: Reading) -> bool:
    return len(a.values) == len(b.values) and (len(a.values) > 1 or a.label == b.label)


def claims_of(printed: Printed) -> list[Claim]:
    return _claims(printed.wrong, printed.right or "")[:_MOST_CLAIMS]
