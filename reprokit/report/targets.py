"""The targets that a bundle's kernels were compiled for."""

from reprokit.bundle.kernel import Kernel
from reprokit.bundle.model import Bundle
from reprokit.bundle.targets import target_fields


def kernels_of_interest(bundle: Bundle) -> list[Kernel]:
    """The unfinished builds, or else the launched kernels, or else all. The likeliest to matter is first."""
    unbuilt = [kernel for kernel in bundle.kernels if not kernel.built]
    launched = [kernel for kernel in bundle.kernels if kernel.launched]
    # A Relax module is what gets launched, but the generated code is with the TIR that was built from it.
    alike = [kernel for kernel in bundle.kernels if launched and kernel.target == launched[0].target]
    if [kernel for kernel in alike if kernel.level == "relax"] == launched[:1]:
        launched += [kernel for kernel in alike if kernel.level == "tir" and not kernel.launched][:1]
    return unbuilt or launched or bundle.kernels


def _targets(bundle: Bundle) -> list[tuple[str, str]]:
    fields = (target_fields(kernel.target) for kernel in kernels_of_interest(bundle))
    found = ((each.get("kind", ""), each.get("arch") or each.get("mcpu", "")) for each in fields)
    return [target for target in dict.fromkeys(found) if target[0]]


def target_kinds(bundle: Bundle) -> list[str]:
    return list(dict.fromkeys(kind for kind, _ in _targets(bundle)))


def target_names(bundle: Bundle) -> list[str]:
    return [" ".join(target).strip() for target in _targets(bundle)]
