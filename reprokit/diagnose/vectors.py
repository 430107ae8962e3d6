"""A vector that the target has no type for, and whether the script itself asked for it."""

import re
from collections.abc import Iterator

from reprokit.bundle.model import Finding
from reprokit.bundle.targets import target_kind
from reprokit.diagnose.evidence import Case, line_of

_REFUSALS = {
    "vulkan": r"Having \d{1,3} components for TypeVector|Illegal number of components \(\d{1,3}\) for TypeVector"
    r"|Number of lanes \(\d{1,6}\) times number of",
    "webgpu": r"only allows vector with lanes",
    "cuda": r"[Oo]nly support (?:an )?even (?:number of )?lane",
    "": r"Cannot convert type (?:T\.)?(?P<element>[a-z]\w{1,20})x(?P<lanes>\d{1,4}) to (?P<language>\w{1,20})?"
    r"|Ramp of more than (?P<most>\d{1,3}) lanes",
}
_NAMES = {"cuda": "CUDA", "vulkan": "Vulkan", "webgpu": "WebGPU", "metal": "Metal", "opencl": "OpenCL"}
_WIDTHS = {"vulkan": "2, 3 or 4", "webgpu": "2, 3 or 4", "metal": "2, 3 or 4", "opencl": "2, 3, 4, 8 or 16"}
_CUDA_WIDTHS = {"8": "4, 8 or 16", "16": "2, 4, 6 or 8", "32": "2, 3, 4, 6 or 8", "64": "2, 3 or 4"}
"""By the bits of an element."""
_ASKS_FOR_VECTORS = re.compile(r"""\.vectorized?\(|\b(?:b?float|u?int)\d{1,2}x\d""")
_CHOOSES_WIDTHS = re.compile(r"dlight|meta_schedule|auto_scheduler|DefaultGPUSchedule|relax")


def vector_width(case: Case) -> Iterator[Finding]:
    refusals = ((kind, match) for kind, pattern in _REFUSALS.items() if (match := case.find(pattern)))
    kind, match = next(refusals, ("", None))
    if match is None:
        return
    said = match.groupdict()
    kinds = [kind, (said.get("language") or "").lower(), *map(target_kind, case.bundle.kernels[::-1])]
    kind = next((each for each in kinds if each in _NAMES), "")
    target, element = _NAMES.get(kind, "The target"), said.get("element")
    bits = re.search(r"\d+", element or "")
    widths = _CUDA_WIDTHS.get(bits[0] if bits else "") if kind == "cuda" else _WIDTHS.get(kind)
    widths = f"at most {said['most']}" if said.get("most") else widths or "2 or 4"
    advice = f"Split the vectorised loop into {widths} lanes."
    is_own = bool(_ASKS_FOR_VECTORS.search(case.source_text)) and not _CHOOSES_WIDTHS.search(case.source_text)
    if not is_own:
        advice += " If a tuner or a default schedule chose the width, that choice is the bug to report."
    what = f"{said['lanes']} lanes of {element}" if element else "this many lanes"
    yield Finding(
        rule="vector-width",
        summary=f"{target} has no vector type for {what}",
        evidence=line_of(match),
        cause=f"{'The script vectorises a loop' if is_own else 'A loop was vectorised'} to a width that the "
        "target lacks, and TVM does not split such a vector.",
        advice=advice,
        points_at="kernel" if is_own else "unknown",
    )
