"""The ways to build commits for a bundle: the cheap one, then ever nearer to how the bundle's TVM was built."""

from dataclasses import replace

from reprokit.builder.flags import checked_flags, lean_flags
from reprokit.builder.recipe import Recipe
from reprokit.bundle.model import Bundle
from reprokit.failure.kinds import policy
from reprokit.runtime.settings import BuildSettings
from reprokit.runtime.wheels import companions


def needs_optimised_build(bundle: Bundle) -> bool:
    """Unoptimised, TVM is several times slower. Only the speed of generated code is safe from that."""
    metric = bundle.reproducer.metric
    times_only_kernels = metric is not None and metric.pattern == "kernel"
    return policy(bundle.failure).goes_by_clock and not times_only_kernels


def recipes_for(bundle: Bundle, settings: BuildSettings, *, trusted: bool) -> tuple[list[Recipe], list[str]]:
    """And a note on each of the bundle's flags that could not be used as it is."""
    recorded = {name: flag.value for name, flag in bundle.environment.build_flags.items()}
    flags, notes = checked_flags(recorded, trusted=trusted)
    optimised = needs_optimised_build(bundle)
    if optimised and flags.get("CMAKE_BUILD_TYPE", "Debug") == "Debug":
        flags["CMAKE_BUILD_TYPE"] = "Release"
    packages = companions(bundle)
    lean = lean_flags(flags, _evidence(bundle))
    cheap = Recipe(lean, plain=optimised, packages=tuple(sorted(packages)), settings=settings)
    exact = replace(cheap, flags=lean | flags, pins={name: pin for name, pin in packages.items() if pin})
    ladder = [cheap, exact, replace(exact, plain=True)]
    return [recipe for at, recipe in enumerate(ladder) if recipe not in ladder[:at]], notes


def _evidence(bundle: Bundle) -> str:
    reproducer, failure = bundle.reproducer, bundle.failure
    targets = [f'"{kernel.target}' for kernel in bundle.kernels]
    arguments = [f'"{word}' for word in reproducer.command]
    return "\n".join(
        [*reproducer.files.values(), *arguments, *targets, failure.message, failure.traceback or ""]
    )


def describe_retry(recipe: Recipe) -> str:
    return (
        "as the bundle's TVM was built"
        if recipe.plain
        else "with all of the bundle's flags and its exact packages"
    )
