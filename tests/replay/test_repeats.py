"""Flaky failures, slowdowns and hangs, end to end."""

import sys

import pytest
from plain_scripts import capture, replay

from reprokit.oracle import trial

# Fails on every fifth run, counted in a file that the test controls.
EVERY_FIFTH = """
    import os
    counter = open(os.environ["COUNTER"], "ab", buffering=0)
    counter.write(b"x")
    if counter.tell() % 5 == 1 and not os.environ.get("FIXED"):
        raise ValueError("race")
"""

TIMED = """
    import os, random, sys
    with open(os.environ["COUNTER"], "a") as counter:
        counter.write("x")
        random.seed(counter.tell())
    print("took", random.lognormvariate(0, 0.02) * (1 if "base" in sys.argv else float(os.environ["FACTOR"])), "ms")
"""


@pytest.mark.slow
@pytest.mark.parametrize(("cores", "runs"), [(1, 4), (2, 5)])
def test_capture_notices_flakiness_and_one_lucky_pass_is_not_a_pass(cores, runs, tmp_path, monkeypatch):
    monkeypatch.setattr(trial, "cores", lambda: cores)
    monkeypatch.setenv("COUNTER", str(tmp_path / "count"))
    rate = capture(tmp_path, monkeypatch, EVERY_FIFTH, confirm=True).bundle.flakiness
    assert (rate.runs, rate.failures) == (22, 5)
    result = replay(tmp_path)
    # The fourth run fails. With two cores, a fifth was started beside it.
    assert (result.verdict, result.runs) == ("reproduced", runs)
    monkeypatch.setenv("FIXED", "yes")
    result = replay(tmp_path, confidence=0.9)
    assert result.verdict == "passed" and result.runs > 8 and result.confidence >= 0.9


def test_repeat_finds_a_failure_that_the_first_run_misses(tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTER", str(tmp_path / "count"))
    (tmp_path / "count").write_text("x")
    rate = capture(tmp_path, monkeypatch, EVERY_FIFTH, repeat=10).bundle.flakiness
    assert (rate.runs, rate.failures) == (10, 2)


@pytest.mark.slow
def test_slower_than_a_baseline(tmp_path, monkeypatch):
    monkeypatch.setenv("COUNTER", str(tmp_path / "count"))
    options = {"metric": r"took ([\d.]+)", "baseline": [sys.executable, "main.py", "base"]}
    # In exponent form, so that it is not taken for a size that travels with the bundle.
    monkeypatch.setenv("FACTOR", "12e-1")
    bundle = capture(tmp_path, monkeypatch, TIMED, **options).bundle
    assert (bundle.failure.kind, bundle.reproducer.metric.baseline) == ("slow", ["python", "main.py", "base"])
    assert replay(tmp_path).verdict == "reproduced"
    monkeypatch.setenv("FACTOR", "1e0")
    assert replay(tmp_path).verdict == "passed"
    assert capture(tmp_path, monkeypatch, TIMED, **options).bundle is None


def test_a_run_that_was_stopped_early_does_not_reproduce_a_hang(tmp_path, monkeypatch):
    capture(tmp_path, monkeypatch, "import time\ndef stuck(): time.sleep(600)\nstuck()", timeout=2)
    hurried = replay(tmp_path, time_limit=1)
    assert hurried.verdict == "unavailable" and "the bundle allows 2 s" in hurried.detail
    assert replay(tmp_path).verdict == "reproduced"
