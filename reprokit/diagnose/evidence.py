"""Finding and quoting evidence in a bundle's text, which may be huge or hostile."""

import re
from dataclasses import dataclass
from functools import cached_property

from reprokit.bundle.kernel import Kernel
from reprokit.bundle.model import Bundle, Finding
from reprokit.bundle.text import clip, plain
from reprokit.diagnose.expressions import Budget, OverBudget
from reprokit.diagnose.script import PrimFunc, read_functions
from reprokit.failure.recognise import DEVICE_FAULT_TEXT
from reprokit.failure.signature import DEVICE_FAULT

_LONGEST_PART = 100_000
_LONGEST_TEXT = 400_000
_LONGEST_QUOTE = 240
_MOST_KERNELS = 100


def quote(text: str, limit: int = _LONGEST_QUOTE) -> str:
    """Put text on one line of at most `limit` characters."""
    text = " ".join(plain(text[: limit * 20]).split())
    return text if len(text) <= limit else text[: limit - 3] + "..."


def unblamed(finding: Finding) -> Finding:
    """Keep a finding that is worth knowing, without blaming it for this failure."""
    return finding.model_copy(update={"points_at": "unknown"})


def has_own_barriers(kernel: Kernel) -> bool:
    """In a scheduled kernel it is TVM, and not the user, that places the barriers."""
    return not kernel.script or "device_entry" in kernel.script


def line_of(match: re.Match[str]) -> str:
    """The line that holds a match; of a long line, the part from the match on."""
    text = match.string
    start = text.rfind("\n", 0, match.start()) + 1
    end = text.find("\n", match.end())
    if match.end() - start > _LONGEST_QUOTE:
        start = match.start()
    return quote(text[start : end if end >= 0 else None].strip("| "))


def _joined(parts: list[str | None]) -> str:
    return plain(clip("\n".join(clip(part, _LONGEST_PART) for part in parts if part), _LONGEST_TEXT))


@dataclass
class Case:
    """A bundle, with the texts that several rules search."""

    bundle: Bundle

    @cached_property
    def error_text(self) -> str:
        """What was said about the failure, most specific first.

        The output before an exception or a failed check may tell of errors that the script handled, so it
        counts only when it is where the cause is printed.
        """
        failure = self.bundle.failure
        parts = [failure.message, *(error.message for error in failure.errors)]
        parts += [*(error.example or "" for error in failure.errors), failure.traceback or ""]
        speaks_for_itself = (
            failure.kind in ("exception", "mismatch")
            and failure.stage not in ("cuda-compiler", "launch")
            and "CalledProcessError" not in failure.type
            and not failure.partial
        )
        return _joined([*parts, None if speaks_for_itself else failure.output])

    @cached_property
    def source_text(self) -> str:
        return _joined([*self.bundle.reproducer.files.values()])

    @cached_property
    def before_any_launch(self) -> bool:
        return self.bundle.failure.stage in ("import", "parse", "pass", "codegen", "cuda-compiler")

    @cached_property
    def scripts(self) -> list[tuple[Kernel, list[PrimFunc]]]:
        """Each kernel with its parsed functions. Those that there is no time to parse get none."""
        budget, found = Budget(1.0), []
        for kernel in self.bundle.kernels[:_MOST_KERNELS]:
            try:
                found.append((kernel, read_functions(kernel.script, budget)))
            except OverBudget:
                found.append((kernel, []))
        return found

    @cached_property
    def crashed(self) -> bool:
        return self.bundle.failure.kind == "crash" or self.device_fault is not None

    @cached_property
    def device_fault(self) -> str | None:
        """The line that tells of a fault on the GPU."""
        match = DEVICE_FAULT_TEXT.search(self.error_text)
        if match:
            return line_of(match)
        failure = self.bundle.failure
        return quote(failure.message or failure.type) if failure.type == DEVICE_FAULT else None

    def find(self, pattern: str) -> re.Match[str] | None:
        """Every repeat in the pattern must have an upper bound, to keep the search linear."""
        return re.search(pattern, self.error_text)
