"""Bundles captured on an H100 and an H200, with the real reports of compute-sanitizer and Nsight Compute."""

from pathlib import Path

import pytest

from reprokit.bundle import store
from reprokit.diagnose.rules import diagnose

FIXTURES = Path(__file__).parents[1] / "bundle/format1"
BAD_INDICES = {"index-out-of-range", "float-bits-as-integers", "poisoned-context"}


@pytest.mark.parametrize(
    ("name", "rules"),
    [
        ("crash_device_fault", {*BAD_INDICES, "sanitizer-error"}),
        ("crash_shrunk", BAD_INDICES),
        ("mismatch_gpu", {"tile-does-not-divide", "nsight-summary"}),
        ("exception_nvrtc", {"undefined-cuda-function"}),
        ("log_tuning", {"backend-not-built", "no-valid-schedule"}),
    ],
)
def test_findings(name, rules):
    assert {finding.rule for finding in diagnose(store.load(FIXTURES / f"{name}.yaml"))} == rules


def test_racecheck_and_the_cuda_rule_agree_on_a_missing_barrier():
    findings = diagnose(store.load(Path(__file__).parent / "data/race_on_h200.yaml"))
    assert [(finding.rule, finding.points_at) for finding in findings] == [
        ("sanitizer-race", "kernel"),
        ("shared-memory-race", "kernel"),
    ]
    assert all(
        "transpose_kernel" in finding.summary and "--tool" not in finding.advice for finding in findings
    )
