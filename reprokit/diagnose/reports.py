"""Rules over the reports of NVIDIA's tools, whether attached to the bundle or printed by the run."""

import re
from collections.abc import Iterator

from reprokit.bundle.model import Finding
from reprokit.bundle.text import clip, plain
from reprokit.diagnose.evidence import Case, has_own_barriers, quote

_SANITIZER_ERROR = re.compile(
    r"^={9} (?P<what>Invalid __\w{1,12}__ [^\n]{1,80}"
    r"|(?:Misaligned|Illegal|Out-of-range|Warp|Barrier error)[^\n]{1,80})\n"
    r"(?P<details>(?:={9}  [^\n]{0,2000}\n){1,8})",
    re.MULTILINE,
)
_RACE = re.compile(
    r"^={9} (?:Error|Warning): (?P<first>Race reported between \w{1,9} access at (?:0x[\da-f]{1,16} in )?(?:void )?"
    r"(?P<kernel>[\w:<>]{1,100})[^\n]{0,300})\n={9} +(?P<second>and [^\n]{1,300})",
    re.MULTILINE | re.IGNORECASE,
)
_SPILLS = re.compile(
    r"Function properties for (?P<name>\w{1,500})\n[^\n]{0,80}?(?P<line>(?P<stores>\d{1,9}) bytes "
    r"spill stores, \d{1,9} bytes spill loads)"
    r"(?:\n[^\n]{0,40}Used (?P<registers>\d{1,4}) registers)?"
)
RACE_CAUSE = "Warps run in no fixed order, so without a barrier the value that is read depends on timing."
RACE_ADVICE = "Put a barrier, such as T.cuda.cta_sync(), between the write and the read."
_BUSY = 60.0
"""Per cent of the peak; Nsight Compute draws its own line here."""


def _report(case: Case, tool: str) -> str:
    return plain(clip(case.bundle.attachments.get(tool, ""), 200_000)) + f"\n{case.error_text}\n"


def sanitizer_error(case: Case) -> Iterator[Finding]:
    error = _SANITIZER_ERROR.search(_report(case, "compute-sanitizer"))
    if not error:
        return
    lines = [line.lstrip("= ") for line in error["details"].splitlines()]
    places = (re.match(r"at (?:0x[\da-f]{1,16} in )?(?:void )?([\w:<>]{1,100})", line) for line in lines)
    kernel = next((place[1] for place in places if place), "a kernel")
    facts = [line for line in lines if line.startswith(("by thread", "Address", "Access", "and is"))]
    evidence = re.sub(r" (?:at|to) 0x[\da-f]{1,16}", "", " ".join(facts))
    misaligned = "misaligned" in error[0].lower()
    yield Finding(
        rule="sanitizer-error",
        summary=quote(f"compute-sanitizer: {error['what']} in {kernel}"),
        evidence=quote(evidence or error["what"]),
        cause="The address is not a multiple of the access's width."
        if misaligned
        else "This is the first fault that the tool saw. A small distance past an allocation suggests a "
        "missing guard, and a huge one a bad index value.",
        advice="Work out that thread's index in the generated CUDA, and compare it with the buffer.",
    )


def sanitizer_race(case: Case) -> Iterator[Finding]:
    if race := _RACE.search(_report(case, "compute-sanitizer")):
        kernels = [
            kernel for kernel in case.bundle.kernels if race["kernel"] in kernel.sources.get("cuda", "")
        ]
        is_own = bool(kernels) and all(map(has_own_barriers, kernels))
        yield Finding(
            rule="sanitizer-race",
            summary=f"racecheck saw a race on shared memory in {race['kernel']}",
            evidence=f"{race['first']} {race['second']}",
            cause=RACE_CAUSE,
            advice=RACE_ADVICE
            if is_own
            else "If TVM placed this kernel's barriers, the missing one is the bug to report.",
            points_at="kernel" if is_own else "unknown",
        )


def register_spills(case: Case) -> Iterator[Finding]:
    spills = [match for match in _SPILLS.finditer(_report(case, "ptxas")) if int(match["stores"])]
    if worst := max(spills, key=lambda match: int(match["stores"]), default=None):
        registers = f", with {worst['registers']} registers a thread" if worst["registers"] else ""
        yield Finding(
            rule="register-spills",
            summary=quote(f"{worst['name']} spills registers to local memory"),
            evidence=worst["line"] + registers,
            cause="The kernel keeps more values than a thread has registers. That costs speed, but does not "
            "change the result.",
            advice="Use a smaller tile, less unrolling or fewer threads a block.",
        )


def _metric(section: str, name: str) -> float | None:
    match = re.search(rf"^  {re.escape(name)}: (\d{{1,3}}(?:\.\d{{1,9}})?) %", section, re.MULTILINE)
    return float(match[1]) if match else None


def profile(case: Case) -> Iterator[Finding]:
    """Reads the summary that `tools` writes, which starts with the kernel that took longest."""
    summary = plain(case.bundle.attachments.get("ncu", "")[:20_000])
    section = re.search(r"^Kernel ([^\n]{1,300})\n(?:  [^\n]{1,200}\n?){1,20}", summary, re.MULTILINE)
    compute = _metric(section[0], "Compute (SM) Throughput") if section else None
    memory = _metric(section[0], "Memory Throughput") if section else None
    if not section or compute is None or memory is None:
        return
    if max(compute, memory) < _BUSY:
        verdict, cause = (
            "leaves the GPU mostly idle",
            "Too few warps are ready, or loads do not overlap work.",
        )
        advice = "Launch more blocks, raise the occupancy, or add pipeline stages."
    elif memory > compute:
        verdict, cause = "is limited by memory", "It moves data nearly as fast as this access pattern allows."
        advice = "Coalesce and vectorise the accesses, and reuse data through shared memory."
    else:
        verdict, cause = "is limited by arithmetic", "The multiprocessors are busy most of the time."
        advice = "Check that it uses tensor cores and the narrowest type that will do."
    occupancy = _metric(section[0], "Achieved Occupancy")
    yield Finding(
        rule="nsight-summary",
        summary=quote(f"{section[1]} {verdict}"),
        evidence=f"compute at {compute:g}% and memory at {memory:g}% of their peaks"
        + (f", occupancy {occupancy:g}%" if occupancy is not None else ""),
        cause=cause,
        advice=advice,
    )
