"""The long texts that an issue folds away."""

import re
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from reprokit.bundle.kernel import Argument, Kernel
from reprokit.bundle.model import Bundle
from reprokit.bundle.text import clip
from reprokit.failure.tracebacks import TRACEBACK_BEGINS
from reprokit.report.isolated import only_kernel, pass_difference
from reprokit.report.markdown import block, code, collapse_repeats, folded, paragraphs
from reprokit.report.targets import kernels_of_interest

STANDALONE_SCRIPT = "tuning_repro.py"
_EMPTY_SOURCE_LINE = re.compile(r"^    \n", re.MULTILINE)
_MOST_ATTACHMENTS = 4
_SOURCES = {
    "cuda": ("Generated CUDA", "cuda"),
    "opencl": ("Generated OpenCL", "c"),
    "metal": ("Generated Metal", "cpp"),
    "webgpu": ("Generated WGSL", "wgsl"),
    "c": ("Generated C", "c"),
}


@dataclass(frozen=True)
class Fold:
    title: str
    text: str
    language: str = "text"
    caption: str = ""
    whole_or_nothing: bool = False

    def clipped(self, limit: int) -> "Fold":
        return replace(self, text=clip(self.text, limit))

    def markdown(self) -> str:
        return folded(self.title, paragraphs(self.caption, block(self.text, self.language)))


def _log(title: str, text: str | None, caption: str = "") -> Fold:
    return Fold(title, collapse_repeats(text or "").strip("\n"), caption=caption)


def _argument(argument: Argument) -> str:
    text = f"{argument.dtype}{argument.shape}" + (f" on {argument.device}" if argument.device else "")
    if (seen := argument.statistics) and seen.min is not None:
        text += f", from {seen.min} to {seen.max}"
    if seen and (seen.nan or seen.inf):
        text += f", {seen.nan} NaN, {seen.inf} infinite"
    return text + (f", starting {argument.values[:8]}" if argument.values else "")


def _of_kernels(kernels: list[Kernel], failing_kernel: str | None) -> list[Fold]:
    """One fold of each title, since a Relax module and the TIR built from it are one compilation."""
    folds: dict[str, Fold] = {}
    for kernel in kernels:
        level = "Relax" if kernel.level == "relax" else "TIR"
        found = [
            Fold(title, collapse_repeats(kernel.sources.get(name, "")), language)
            for name, (title, language) in _SOURCES.items()
        ]
        found += [
            Fold("IR given to the failing pass", kernel.failing_pass_input or "", "python"),
            Fold(f"{level} module given to the compiler", kernel.script or "", "python"),
            Fold("Schedule trace", kernel.schedule_trace or "", "python"),
            Fold("Arguments of the last launch", "\n".join(map(_argument, kernel.arguments))),
        ]
        for fold in found:
            if text := only_kernel(failing_kernel, fold.text) if failing_kernel else fold.text:
                folds.setdefault(fold.title, replace(fold, text=text))
    return list({fold.text: fold for fold in folds.values()}.values())


def _output(bundle: Bundle) -> str:
    """Without the stacks, which have their own folds."""
    failure, output = bundle.failure, bundle.failure.output or ""
    last_line = (failure.traceback or "").strip().rpartition("\n")[2]
    start, end = output.find(TRACEBACK_BEGINS), output.rfind(last_line)
    if last_line and 0 <= start < end and output.count(TRACEBACK_BEGINS) == 1:
        output = output[:start] + output[end + len(last_line) :]
    for shown in (failure.traceback, failure.native_stack):
        output = output.replace((shown or "").strip(), "")
    return "" if output.strip() in failure.message else output


def folds(bundle: Bundle) -> list[Fold]:
    """The most useful first: they are shown in this order, and cut from the end."""
    failure, attachments, isolated = bundle.failure, dict(bundle.attachments), bundle.isolated
    standalone = attachments.pop(STANDALONE_SCRIPT, "")
    found = [
        _log("Traceback", _EMPTY_SOURCE_LINE.sub("", failure.traceback or "")),
        _log("Native stack", failure.native_stack),
        Fold(
            "One failing trial, as a script that needs no tuning", standalone, "python", whole_or_nothing=True
        ),
        *(
            Fold("Generated code, before and after that commit", bisection.code_diff or "", "diff")
            for bisection in bundle.bisections[-2:]
            if bisection.culprit
        ),
        Fold("What the pass changes", pass_difference(isolated) if isolated else "", "diff"),
        *_of_kernels(kernels_of_interest(bundle), isolated.kernel if isolated else None),
        _log("Output", _output(bundle)),
        *(
            _log("Attached log", text, f"{code(PureWindowsPath(name).name, 100)}:")
            for name, text in list(attachments.items())[:_MOST_ATTACHMENTS]
        ),
    ]
    return [fold for fold in dict.fromkeys(found) if fold.text.strip()]
