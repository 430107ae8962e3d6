"""The ways to build commits for a bundle: the cheap one, then ever nearer to how the bundle's TVM was built."""

from dataclasses import replace

from reprokit.builder.flags import checked_flags, lean_flags, names_target
from reprokit.builder.recipe import Recipe
from reprokit.bundle.model import Bundle
from reprokit.bundle.versions import leading_numbers
from reprokit.failure.kinds import policy
from reprokit.oracle.needs import needs_of
from reprokit.runtime.companions import companions
from reprokit.runtime.settings import BuildSettings, named_store


def needs_optimised_build(bundle: Bundle) -> bool:
    """An unoptimised TVM is several times slower, which spoils every timing but that of generated code."""
    metric = bundle.reproducer.metric
    times_only_kernels = metric is not None and metric.pattern == "kernel"
    return policy(bundle.failure).goes_by_clock and not times_only_kernels


def recipes_for(
    bundle: Bundle, settings: BuildSettings, store: str | None = None, *, trusted: bool
) -> tuple[list[Recipe], list[str]]:
    """The recipes to try, cheapest first, and a note on each of the bundle's flags that cannot be used."""
    cheap, exact, notes = _cheap_and_exact(bundle, settings, store, trusted)
    ladder = [cheap, exact, replace(exact, plain=True)]
    return [recipe for at, recipe in enumerate(ladder) if recipe not in ladder[:at]], notes


def recipe_for_one_commit(
    bundle: Bundle, settings: BuildSettings, store: str | None, *, trusted: bool, is_own: bool
) -> tuple[Recipe, list[str]]:
    """The bundle's own commit gets all of its flags. Any other shares its build with bisection."""
    cheap, exact, notes = _cheap_and_exact(bundle, settings, store, trusted)
    return replace(cheap, flags=exact.flags) if is_own else cheap, notes


def _cheap_and_exact(
    bundle: Bundle, settings: BuildSettings, store: str | None, trusted: bool
) -> tuple[Recipe, Recipe, list[str]]:
    recorded = {name: flag.value for name, flag in bundle.environment.build_flags.items()}
    flags, notes = checked_flags(recorded, trusted=trusted)
    optimised = needs_optimised_build(bundle)
    if optimised and flags.get("CMAKE_BUILD_TYPE", "Debug") == "Debug":
        flags["CMAKE_BUILD_TYPE"] = "Release"
    packages, text = companions(bundle), _text_naming_targets(bundle)
    lean = lean_flags(flags, text)
    # Other devices' code is generated as text, which needs no SDK. SPIR-V is not.
    essential = {*needs_of(bundle).devices, *(["vulkan"] if names_target(text, "vulkan") else [])}
    cheap = Recipe(
        lean,
        plain=optimised,
        packages=tuple(sorted(packages)),
        settings=settings,
        essential_devices=tuple(sorted(essential)),
        llvm=next(iter(leading_numbers(bundle.environment.llvm)), None),
        store=named_store(store),
    )
    exact = replace(cheap, flags=lean | flags, pins={name: pin for name, pin in packages.items() if pin})
    return cheap, exact, notes


def _text_naming_targets(bundle: Bundle) -> str:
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
