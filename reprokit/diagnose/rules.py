"""Every rule, and the order in which their findings are worth reading."""

import logging
from collections import defaultdict
from collections.abc import Callable, Iterable

from reprokit.bundle.model import Bundle, Finding
from reprokit.diagnose import (
    api_names,
    crashes,
    generated,
    limits,
    messages,
    reports,
    targets,
    tuning,
    values,
    vectors,
)
from reprokit.diagnose.environment import environment_findings
from reprokit.diagnose.evidence import Case, quote, unblamed

Rule = Callable[[Case], Iterable[Finding]]

_MOST_OF_A_RULE = 3
_CUDA_SETUP = ("toolkit-newer-than-driver", "broken-cuda-home")


def _environment(case: Case) -> Iterable[Finding]:
    """A broken CUDA set-up is always reported, but is blamed only if the failure involves CUDA."""
    stage = case.bundle.failure.stage
    uses_cuda = stage == "cuda-compiler" or case.device_fault or case.find(r"(?i)cuda|nvcc|nvrtc")
    for finding in environment_findings(case.bundle.environment):
        unrelated = finding.rule in _CUDA_SETUP and (not uses_cuda or stage in ("parse", "pass", "codegen"))
        yield unblamed(finding) if unrelated else finding


# First what explains the error itself, then what may lie behind it, then general warnings.
RULES: tuple[Rule, ...] = (
    api_names.missing_api,
    messages.known_messages,
    vectors.vector_width,
    messages.tensor_memory_indexed,
    messages.unsupported_dispatch,
    messages.undefined_in_cuda,
    limits.reported_limits,
    crashes.crash_inside_ffi,
    targets.wrong_gpu,
    limits.launch_limits,
    values.index_values,
    values.accesses_past_the_end,
    reports.sanitizer_error,
    reports.sanitizer_race,
    generated.cuda_findings,
    crashes.freed_tensor,
    tuning.random_indices,
    tuning.no_valid_schedule,
    values.not_finite,
    reports.register_spills,
    reports.profile,
    crashes.host_crash,
    crashes.poisoned_context,
    _environment,
)


def diagnose(bundle: Bundle) -> list[Finding]:
    """Guesses at the cause, most telling first. Runs nothing from the bundle, and never raises."""
    case = Case(bundle)
    findings: dict[str, dict[str, Finding]] = defaultdict(dict)
    for rule in RULES:
        try:
            for finding in rule(case):
                if len(findings[finding.rule]) < _MOST_OF_A_RULE:
                    findings[finding.rule].setdefault(finding.summary, finding)
        except Exception:
            # A bug in one rule must not lose the user's capture.
            logging.getLogger(__name__).debug("%s gave up", rule.__name__, exc_info=True)
    return [_tidy(finding) for of_a_rule in findings.values() for finding in of_a_rule.values()]


def with_current_findings(bundle: Bundle) -> Bundle:
    """Add what today's rules find to the findings that the bundle was saved with."""
    rules = {finding.rule for finding in bundle.findings}
    bundle.findings += [finding for finding in diagnose(bundle) if finding.rule not in rules]
    return bundle


def _tidy(finding: Finding) -> Finding:
    """Shorten the summary and the evidence, which quote names of any length from the bundle."""
    return finding.model_copy(
        update={"summary": quote(finding.summary), "evidence": quote(finding.evidence, 400)}
    )
