"""Whether the machine's GPU can run what a kernel was built for."""

from collections.abc import Iterator

from reprokit.bundle.environment import Environment, Gpu
from reprokit.bundle.model import Finding
from reprokit.bundle.targets import architecture
from reprokit.bundle.versions import leading_numbers
from reprokit.diagnose.evidence import Case, line_of, quote, unblamed


def _known_gpus(environment: Environment) -> list[Gpu]:
    gpus = environment.gpus or (environment.torch.gpus if environment.torch else None) or []
    return gpus[:64] if all(len(leading_numbers(gpu.capability)) == 2 for gpu in gpus) else []


def _failed_on_the_gpu(case: Case) -> bool:
    """Compiling for another machine is fine until the kernel is loaded, and many scripts never load it."""
    says_so = case.find(r"CUDA_ERROR|CUDA ?[Ee]rror|CUDA: |cudaError|no kernel image")
    return not case.before_any_launch and bool(
        case.bundle.failure.stage == "launch" or case.crashed or says_so
    )


def wrong_gpu(case: Case) -> Iterator[Finding]:
    gpus = _known_gpus(case.bundle.environment)
    for kernel in case.bundle.kernels if gpus else []:
        built_for = architecture(kernel)
        if built_for and not any(built_for.runs_on(leading_numbers(gpu.capability)) for gpu in gpus):
            have = ", ".join(dict.fromkeys(f"{gpu.name} (capability {gpu.capability})" for gpu in gpus))
            finding = _built_for_another(quote(f"{kernel.name} is built for {built_for}; found {have}"))
            yield finding if _failed_on_the_gpu(case) else unblamed(finding)
            return
    if match := case.find(r"no kernel image|CUDA_ERROR_NO_BINARY_FOR_GPU"):
        yield _built_for_another(line_of(match))


def _built_for_another(evidence: str) -> Finding:
    return Finding(
        rule="wrong-gpu",
        summary="The kernel is built for another GPU",
        evidence=evidence,
        cause="A GPU cannot run code for a later architecture, or for another one's `a` variant, so the "
        "kernel fails as soon as it is loaded or launched.",
        advice="Set the target's arch to this GPU's and rebuild, or move to the GPU that the kernel is "
        "written for.",
        points_at="setup",
    )
