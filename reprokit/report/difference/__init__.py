"""List what differs between two bundles, with the likeliest cause first. Nothing in them is run."""

import hashlib
import re
from dataclasses import replace
from typing import Any

from reprokit.bundle.failure import Failure
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Reproducer
from reprokit.failure.signature import headline, same_failure, site
from reprokit.report.difference.environment import Environments
from reprokit.report.difference.kernels import compare_kernels, kinds_built_for
from reprokit.report.difference.model import Comparison, Difference, Weight, without_paths

_AREA = "reproducer"
_NAMED_BY_ERRORS = ("package", "build flag", "variable", "target", "pass configuration")


def compare(a: Bundle, b: Bundle) -> Comparison:
    found = Comparison()
    _compare_reproducers(found, a, b)
    Environments(found, a, b, kinds_built_for(a.kernels + b.kernels)).compare()
    if not (same_failure(a.failure, b.failure) or same_failure(b.failure, a.failure)):
        found.differences.append(
            Difference("failure", "failure", _summary(a.failure), _summary(b.failure), Weight.EFFECT)
        )
    compare_kernels(found, a.kernels, b.kernels)
    messages = f"{a.failure.message}\n{b.failure.message}"
    weighed = [_with_evidence(each, messages) for each in dict.fromkeys(found.differences)]
    return Comparison(sorted(weighed, key=lambda each: -each.weight), list(dict.fromkeys(found.not_compared)))


def as_json(comparison: Comparison) -> dict[str, Any]:
    differences = [
        {
            "area": each.area,
            "name": each.name,
            "a": each.a,
            "b": each.b,
            "patch": each.patch,
            "likelihood": likelihood(each),
        }
        for each in comparison.differences
    ]
    return {"differences": differences, "not_compared": comparison.not_compared}


def likelihood(difference: Difference) -> str:
    if difference.weight >= Weight.PLATFORM:
        return "likely"
    return {Weight.POSSIBLE: "possible", Weight.EFFECT: "effect"}.get(difference.weight, "unlikely")


def _with_evidence(difference: Difference, messages: str) -> Difference:
    """Rank a setting first if an error message names it. A plain word does not count: it may be there by chance."""
    name = difference.name
    is_distinctive = difference.area in _NAMED_BY_ERRORS and bool(re.search(r"[_.-]", name))
    if is_distinctive and re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-])", messages):
        return replace(difference, weight=Weight.NAMED)
    return difference


def _summary(failure: Failure) -> str:
    frame = site(failure)
    place = failure.pass_name or (frame and f"{frame.function} ({frame.file}:{frame.line or '?'})")
    return headline(failure) + (f", in {place}" if place else "")


def _compare_reproducers(found: Comparison, first: Bundle, second: Bundle) -> None:
    a, b = first.reproducer, second.reproducer
    if not found.both_know(_AREA, " ".join(a.command), " ".join(b.command)):
        return
    # Two runs of one script can shrink to different sizes. That is an effect of the cause, not the cause.
    weight = Weight.EFFECT if _shrank_from_one_script(first, second) else Weight.PROGRAM
    partners = _partners(a, b)
    renamed = [partners.get(word, word) for word in a.command]
    if [without_paths(word) for word in renamed] != [without_paths(word) for word in b.command]:
        found.add(_AREA, "command", " ".join(a.command), " ".join(b.command), weight)
    for name, partner in partners.items():
        found.add_text(_AREA, name, a.files[name], b.files[partner], weight)
    only_a, only_b = a.files.keys() - partners.keys(), b.files.keys() - partners.values()
    found.add(
        _AREA, "further files", ", ".join(sorted(only_a)) or None, ", ".join(sorted(only_b)) or None, weight
    )
    for name in sorted(a.data.keys() | b.data.keys()):
        found.add(_AREA, name, _digest(a.data.get(name)), _digest(b.data.get(name)), weight)
    found.add(_AREA, "fail-on pattern", a.fail_on, b.fail_on, Weight.SETTING)
    metrics = [each.metric.model_dump_json(exclude_defaults=True) if each.metric else None for each in (a, b)]
    found.add(_AREA, "metric", metrics[0], metrics[1], Weight.SETTING)
    if "hang" in (first.failure.kind, second.failure.kind):
        limits = [f"{each.time_limit:g} s" if each.time_limit else None for each in (a, b)]
        found.add(_AREA, "time limit", limits[0], limits[1], Weight.POSSIBLE)


def _partners(a: Reproducer, b: Reproducer) -> dict[str, str]:
    """Pair each file of `a` with the file of `b` that has the same name, text or place in the command."""
    partners = {name: name for name in a.files if name in b.files}
    alike = [(first, second) for first in a.files for second in b.files if a.files[first] == b.files[second]]
    for first, second in [*alike, *zip(a.command, b.command, strict=False)]:
        is_free = first not in partners and second not in partners.values()
        if is_free and first in a.files and second in b.files:
            partners[first] = second
    return partners


def _shrank_from_one_script(a: Bundle, b: Bundle) -> bool:
    first, second = ((each.shrink and each.shrink.original) or each.reproducer for each in (a, b))
    return (
        bool(a.shrink or b.shrink)
        and sorted(first.files.values()) == sorted(second.files.values())
        and (first.command[2:], first.data) == (second.command[2:], second.data)
    )


def _digest(encoded: str | None) -> str | None:
    if encoded is None:
        return None
    return f"data {hashlib.sha256(''.join(encoded.split()).encode()).hexdigest()[:12]}"
