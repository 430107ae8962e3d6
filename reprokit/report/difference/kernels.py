"""Compare the kernels of two bundles: their targets, pass configuration, arguments and generated code."""

import re

from reprokit.bundle.generated import comparable
from reprokit.bundle.kernel import Kernel
from reprokit.bundle.targets import target_fields, target_kind
from reprokit.report.difference.model import Comparison, Weight, without_paths

_DERIVED = ("keys", "tag")
_NAMESPACE = re.compile(r"^(tir|tirx|s_tir)\.")


def kinds_built_for(kernels: list[Kernel]) -> set[str]:
    kinds = map(target_kind, kernels)
    return {kind for kind in kinds if kind.isidentifier()} | {
        kind for each in kernels for kind in each.sources
    }


def _pairs(
    a: list[Kernel], b: list[Kernel]
) -> tuple[list[tuple[Kernel, Kernel]], list[Kernel], list[Kernel]]:
    """Pair the kernels by name, and then by the order of building. Also return those left over on each side."""
    pairs, a, b = [], list(a), list(b)
    for by_name in (True, False):
        for first in list(a):
            alike = (each for each in b if each.level == first.level)
            if second := next((each for each in alike if not by_name or each.name == first.name), None):
                pairs.append((first, second))
                a.remove(first)
                b.remove(second)
    return pairs, a, b


def compare_kernels(found: Comparison, a: list[Kernel], b: list[Kernel]) -> None:
    if not found.both_know("kernels", "some" if a else None, "some" if b else None):
        return
    pairs, only_a, only_b = _pairs(a, b)
    for first, second in pairs:
        _compare_targets(found, first, second)
        _compare_pass_configs(found, first, second)
        if first.arguments and second.arguments:
            found.add("arguments", first.name, _arguments(first), _arguments(second), Weight.SETTING)
        if first.script and second.script:
            found.add_text(
                "generated code", f"{first.name}: TVMScript", first.script, second.script, Weight.EFFECT
            )
        for kind in sorted(first.sources.keys() | second.sources.keys()):
            name, texts = f"{first.name}: {kind}", [each.sources.get(kind) for each in (first, second)]
            if found.both_know(name, *texts):
                code = [comparable(str(text)) for text in texts]
                found.add_text("generated code", name, code[0], code[1], Weight.EFFECT)
    names = [", ".join(f"{each.name} ({each.level})" for each in only) or None for only in (only_a, only_b)]
    found.add("generated code", "built by one run only", names[0], names[1], Weight.EFFECT)


def _compare_targets(found: Comparison, first: Kernel, second: Kernel) -> None:
    if not found.both_know("target", first.target, second.target):
        return
    a, b = target_fields(first.target), target_fields(second.target)
    resolved = ["keys" in fields for fields in (a, b)]
    if a.get("kind") != b.get("kind"):
        names = [fields.get("tag") or fields.get("kind") for fields in (a, b)]
        found.add("target", "kind", names[0], names[1], Weight.PROGRAM)
        return
    has_hosts = "host.kind" in a and "host.kind" in b
    for name in sorted(a.keys() | b.keys()):
        if name.rpartition(".")[2] in _DERIVED or (name.startswith("host.") and not has_hosts):
            continue
        # A target that was recorded as it was written lacks the defaults that TVM fills in.
        is_default = resolved[0] != resolved[1] and name not in (b if resolved[0] else a)
        if not is_default:
            found.add("target", name, a.get(name), b.get(name), Weight.SETTING)


def _compare_pass_configs(found: Comparison, first: Kernel, second: Kernel) -> None:
    if not (first.pass_config and second.pass_config):
        return
    a, b = ({_NAMESPACE.sub("", key): key for key in each.pass_config} for each in (first, second))
    for name in sorted(a.keys() | b.keys()):
        values = [each.pass_config.get(keys.get(name, "")) for each, keys in [(first, a), (second, b)]]
        meanings = {value and _config_meaning(value) for value in values}
        if len(meanings) > 1:
            found.add("pass configuration", a.get(name) or b[name], values[0], values[1], Weight.SETTING)


def _config_meaning(value: str) -> str:
    value = re.sub(r"\b(tir|tirx|s_tir)\.|\b0x[0-9a-f]+", "", without_paths(value))
    return {"true": "1", "false": "0"}.get(re.sub(r"T\.\w+\((\w+)\)", r"\1", value).lower(), value)


def _arguments(kernel: Kernel) -> str:
    return ", ".join(f"{each.dtype}{each.shape or ''}" for each in kernel.arguments)
