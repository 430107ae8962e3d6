"""From the probe's records to the kernels that matter: the failed, the last launched, the most recent."""

from typing import Any

from pydantic import ValidationError

from reprokit.bundle.kernel import Kernel
from reprokit.bundle.redaction import remove_homes
from reprokit.bundle.text import clip, plain
from reprokit.execute.events import Events
from reprokit.execute.tuning import failed_schedule
from reprokit.probe.events import KernelBuild, KernelCall

MOST_KERNELS = 8
MOST_CHARACTERS = 400_000
_MOST_LLVM_CHARACTERS = 60_000
_FIELDS = ("name", "level", "built", "target", "pass_config", "script", "failing_pass_input", "sources")


def tidy(code: str, limit: int = MOST_CHARACTERS) -> str:
    return clip(remove_homes(plain(code.encode(errors="replace").decode())), limit)


def _kernel(entry: KernelBuild, call: KernelCall | None) -> Kernel | None:
    fields: dict[str, Any] = {name: getattr(entry, name) for name in _FIELDS}
    if call:
        fields.update(launched=call.launched, arguments=call.arguments)
    try:
        kernel = Kernel.model_validate(fields)
    except ValidationError:
        return None
    kernel.script = kernel.script and tidy(kernel.script)
    kernel.failing_pass_input = kernel.failing_pass_input and tidy(kernel.failing_pass_input)
    kernel.target = kernel.target and tidy(kernel.target)
    kernel.sources = {
        kind: tidy(source, _MOST_LLVM_CHARACTERS if kind == "llvm" else MOST_CHARACTERS)
        for kind, source in kernel.sources.items()
    }
    return kernel


def kernels_of(events: Events) -> tuple[list[Kernel], int]:
    """The kernels kept, likeliest to matter first, and how many were not kept."""

    def key(entry: KernelBuild | KernelCall) -> tuple[str, int]:
        return entry.process, entry.number

    # A later record of one kernel holds all that an earlier one did.
    latest = {key(entry): entry for entry in events.all(KernelBuild)}
    calls = {key(entry): entry for entry in events.all(KernelCall)}

    def relevance(entry: KernelBuild) -> tuple[bool, bool, float]:
        call = calls.get(key(entry))
        return not entry.built, call is not None, call.time if call else entry.began

    chosen = sorted(latest.values(), key=relevance, reverse=True)[:MOST_KERNELS]
    kernels = [kernel for entry in chosen if (kernel := _kernel(entry, calls.get(key(entry))))]
    if tuned := failed_schedule(events):
        target = next((kernel.target for kernel in kernels if kernel.target), None)
        script, trace = map(tidy, tuned)
        kernels = [Kernel(built=False, script=script, schedule_trace=trace, target=target), *kernels[:1]]
    built_by = {process: number for process, number in sorted(latest)}
    return kernels, max(sum(built_by.values()) - len(kernels), 0)
