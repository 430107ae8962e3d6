"""A bundle in a screenful, for the terminal."""

import itertools
import shlex
import textwrap
from collections.abc import Sequence

from reprokit.bundle.failure import Failure
from reprokit.bundle.model import Bundle, Finding, Replay
from reprokit.failure.kinds import policy
from reprokit.failure.signature import headline, script_frame, site
from reprokit.progress import count
from reprokit.report.bisection import finding
from reprokit.report.columns import columns
from reprokit.report.environment_text import gpu_text, tvm_text
from reprokit.report.isolated import summary_rows

_STAGES = {
    "import": "importing TVM",
    "parse": "parsing",
    "pass": "a compiler pass",
    "codegen": "code generation",
    "cuda-compiler": "the CUDA compiler",
    "launch": "a kernel launch",
    "check": "the script's check",
    "script": "the script",
}
_MOST_ERRORS = 5
_WIDTH = 100
_LABEL_WIDTH = 11
_NOT_IN_BRIEF = ("TVM", "GPU", "Command", "Files", "Variables", "Attached", "Kernels")


def _where(failure: Failure) -> str:
    stage = f"the pass {failure.pass_name}" if failure.pass_name else _STAGES.get(failure.stage or "")
    places = [
        f"{frame.file}:{frame.line or '?'}" for frame in (site(failure), script_frame(failure)) if frame
    ]
    return "; ".join(filter(None, [stage, " from ".join(dict.fromkeys(places))]))


def _numbers(failure: Failure) -> str | None:
    found = failure.mismatch
    if found is None:
        return None
    parts = [
        found.total and f"{found.mismatched:,} of {found.total:,} elements differ",
        found.max_absolute_error is not None and f"by up to {found.max_absolute_error:.3g}",
        found.max_relative_error is not None and f"relative error {found.max_relative_error:.3g}",
        found.nan and "with NaN",
        found.inf and "with Inf",
    ]
    return ", ".join(str(part) for part in parts if part)


def _kernels(bundle: Bundle) -> str | None:
    if not bundle.kernels:
        return None
    sources = sorted({kind for kernel in bundle.kernels for kind in kernel.sources})
    parts: list[object] = [
        f"{len(bundle.kernels)} kept",
        bundle.kernels_left_out and f"{bundle.kernels_left_out} left out",
    ]
    parts += [bool(sources) and f"with generated {' and '.join(sources)}"]
    return ", ".join(str(part) for part in parts if part)


def _shrunk(bundle: Bundle) -> str | None:
    shrink = bundle.shrink
    if shrink is None or not shrink.trials:
        return None
    changed = [
        f"{p.name} {p.original} -> {p.smallest}" for p in shrink.parameters if p.smallest != p.original
    ]
    unfinished = "" if shrink.finished else "; unfinished, `reprokit shrink` carries on"
    nothing = (
        "no sizes were found to shrink"
        if shrink.finished and not shrink.parameters
        else "no smaller shape found"
    )
    return f"{', '.join(changed) or nothing} ({count(shrink.trials, 'trial')}{unfinished})"


def replay_table(replays: Sequence[Replay], *, measured: bool = False) -> str:
    """The detail of `reproduced` only repeats the failure, unless that is `measured`."""

    def remarks(replay: Replay) -> str:
        ported = [f"ported: {', '.join(replay.adaptations)}"] if replay.adaptations else []
        detail = [] if replay.verdict == "reproduced" and not measured else [replay.detail]
        # The ffi has its own column.
        notes = [note for note in replay.notes if not note.startswith("apache-tvm-ffi ")]
        return "; ".join(filter(None, [*detail, *ported, *notes]))

    def label(replay: Replay) -> str:
        if replay.commit:
            return replay.name
        return replay.tvm if replay.version in (None, replay.tvm) else f"{replay.tvm} ({replay.version})"

    rows = [[label(r), r.packages.get("apache-tvm-ffi", "-"), r.verdict, remarks(r)] for r in replays]
    return columns([["TVM", "ffi", "Verdict", "Notes" if any(row[3] for row in rows) else ""], *rows])


def findings_text(findings: Sequence[Finding]) -> str:
    def paragraph(label: str, text: str) -> str:
        return textwrap.fill(f"{label}: {text}", _WIDTH, initial_indent="    ", subsequent_indent="      ")

    return "\n".join(
        "\n".join(
            [
                f"  [{f.rule}] {f.summary}",
                *map(paragraph, ("Evidence", "Likely cause", "Try"), (f.evidence, f.cause, f.advice)),
            ]
        )
        for f in findings
    )


def _facts(bundle: Bundle) -> list[tuple[str, str]]:
    failure, reproducer, environment = bundle.failure, bundle.reproducer, bundle.environment
    ffi, flaky = environment.packages.get("apache-tvm-ffi"), bundle.flakiness
    errors = [f"{error.count} x {error.message[:160]}" for error in failure.errors[:_MOST_ERRORS]]
    facts: list[tuple[str, str | None]] = [
        ("Reported" if failure.partial else "Failure", f"{headline(failure)} [{failure.kind}]"),
        ("In", _where(failure)),
        *summary_rows(bundle),
        ("Numbers", _numbers(failure)),
        *(("" if n else "Errors", error) for n, error in enumerate(errors)),
        ("Rate", f"{flaky.failures} of {flaky.runs} runs" if flaky else None),
        ("TVM", tvm_text(environment) + (f", apache-tvm-ffi {ffi}" if ffi else "")),
        ("GPU", gpu_text(environment.gpus) if environment.gpus else None),
        ("Command", shlex.join(reproducer.command)),
        ("Files", ", ".join([*reproducer.files, *reproducer.data])),
        ("Variables", " ".join(f"{name}={value}" for name, value in reproducer.variables.items())),
        ("Attached", ", ".join(bundle.attachments)),
        *(("Left out", f"{item.path}: {item.reason}") for item in reproducer.left_out),
        ("Kernels", _kernels(bundle)),
        ("Shrunk", _shrunk(bundle)),
        ("Boundary", bundle.shrink.rule if bundle.shrink else None),
        *(("Note", note) for note in (bundle.shrink.notes if bundle.shrink else ())),
        *(
            (
                "Bisected",
                f"{found.range}: {finding(found, lambda sha: sha[:10])} {found.commit.subject if found.commit else ''}",
            )
            for found in bundle.bisections
        ),
    ]
    return [(name, value) for name, value in facts if value]


def wrapped(rows: Sequence[tuple[str, str]], width: int | None) -> str:
    """Labelled rows. Given a width, a long one continues under its own text."""
    lines = []
    for label, text in rows:
        text = " ".join(text.split())
        parts = (
            textwrap.wrap(text, max(width - _LABEL_WIDTH, 20), break_on_hyphens=False) if width else [text]
        )
        lines += [f"{'' if number else label:{_LABEL_WIDTH - 1}} {part}" for number, part in enumerate(parts)]
    return "\n".join(lines)


def brief(bundle: Bundle, width: int | None = None) -> str:
    """What fails, where, and on which versions. `summary` has the rest."""
    of_commits = [found for found in bundle.bisections if found.culprit or found.candidates]
    facts = _facts(bundle.model_copy(update={"bisections": of_commits}))
    rows = [row for row in facts if row[0] not in _NOT_IN_BRIEF]
    labels = {"reproduced": "Fails on", "passed": "Passes on"}
    for label in (*labels.values(), "Unclear"):
        replays = [replay for replay in bundle.replays if labels.get(replay.verdict, "Unclear") == label]
        names = (r.name if r.verdict in labels else f"{r.name} ({r.verdict})" for r in replays)
        rows += [(label, ", ".join(names))] if replays else []
    rows += [("Guess", found.summary) for found in bundle.findings]
    return wrapped(rows, width)


def summary(bundle: Bundle) -> str:
    failure, parts = bundle.failure, [columns(_facts(bundle))]
    if bundle.replays:
        parts.append(replay_table(bundle.replays, measured=policy(failure).is_measured))
    if bundle.findings:
        parts.append(f"Findings (guesses)\n{findings_text(bundle.findings)}")
    return "\n\n".join(parts)


def next_command(bundle: Bundle, path: str) -> str:
    name = "" if path == "repro.yaml" else f" {shlex.quote(path)}"
    if not bundle.replays and bundle.environment.tvm.version and not bundle.environment.tvm.import_error:
        return f"reprokit replay{name} --tvm all"
    seen = [
        replay for replay in bundle.replays if replay.packages and replay.verdict in ("passed", "reproduced")
    ]
    changes = [(a, b) for a, b in itertools.pairwise(seen) if a.verdict != b.verdict and a.tvm != b.tvm]
    if changes and not bundle.bisections:
        return f"reprokit bisect {shlex.quote(f'{changes[-1][0].tvm}..{changes[-1][1].tvm}')}{name}"
    return f"reprokit issue{name} -o issue.md"
