"""Rules over the CUDA that TVM generated."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reprokit.bundle.kernel import Kernel
from reprokit.bundle.model import Finding
from reprokit.diagnose import limits
from reprokit.diagnose.evidence import Case, has_own_barriers, line_of, quote, unblamed
from reprokit.diagnose.expressions import Budget, OverBudget
from reprokit.diagnose.script import PrimFunc

_LONGEST_SOURCE = 2_000_000
_SECONDS = 2.0
_CUT_SHORT = re.compile(r"\[\.\.\. [^\n]{1,60} \.\.\.\]")


class _Engine(NamedTuple):
    """Hardware that a script may ask for without getting it."""

    rule: str
    name: str
    request: str
    """A pattern for the TVMScript that asks for it."""
    effect: str
    """What its instructions do, as `cuda/syntax.py` names it."""
    cause: str
    advice: str


_ENGINES = (
    _Engine(
        "tma-not-emitted",
        "TMA",
        r"""\bcopy_async\([^\n]{0,400}(?:dispatch=["']tma|\bmbar=)""",
        "bulk-copy",
        "The copy became ordinary loads and stores, or sits in a branch that the compiler proved dead.",
        "Force the TMA variant with dispatch=, which fails loudly, and check the conditions around the copy.",
    ),
    _Engine(
        "tensor-cores-not-emitted",
        "tensor cores",
        r"""\bgemm_async\(|\btvm_mma_sync\(|\bptx_mma\(|"meta_schedule\.auto_tensorize": "w?mma""",
        "tensor-core",
        "The product was not tensorised, or sits in a branch that the compiler proved dead.",
        "Check the target's arch, that dtypes and tiles fit an MMA shape, and the conditions around it.",
    ),
)


def cuda_findings(case: Case) -> Iterator[Finding]:
    budget, seen = Budget(_SECONDS), set()
    try:
        for kernel, script in case.scripts:
            cuda = kernel.sources.get("cuda", "")
            if cuda and len(cuda) <= _LONGEST_SOURCE and cuda not in seen and not _CUT_SHORT.search(cuda):
                seen.add(cuda)
                yield from _findings_in(case, kernel, script, budget)
    except OverBudget:
        return


def _findings_in(case: Case, kernel: Kernel, script: list[PrimFunc], budget: Budget) -> Iterator[Finding]:
    from reprokit.diagnose.cuda import checks
    from reprokit.diagnose.cuda.syntax import CudaSource

    source = CudaSource(kernel.sources["cuda"], budget)
    for function in checks.device_functions(source, script):
        if (function.threads or 0) > limits.MOST_CUDA_THREADS:
            evidence = f"{function.name} has __launch_bounds__({function.threads})"
            yield limits.too_many_threads(function.threads or 0, limits.MOST_CUDA_THREADS, evidence)
        yield from limits.static_shared(kernel, function.static_shared_bytes)
        for finding in checks.synchronisation_findings(function):
            if finding.rule == "shared-memory-race" and "compute-sanitizer" not in case.bundle.attachments:
                finding.advice += " To confirm it with racecheck, capture with --tool compute-sanitizer."
            yield finding if has_own_barriers(kernel) and not case.before_any_launch else unblamed(finding)
    for engine in _ENGINES:
        asked = re.search(engine.request, (kernel.script or "")[:300_000])
        if asked and source.never_does(engine.effect):
            yield Finding(
                rule=engine.rule,
                summary=f"{quote(kernel.name)} asks for {engine.name}, and its CUDA has no such instruction",
                evidence=line_of(asked),
                cause=engine.cause,
                advice=engine.advice,
            )
