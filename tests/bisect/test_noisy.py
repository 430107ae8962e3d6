"""Slowdowns and flaky failures, from capture to the commit."""

import sys

import pytest
from generated_repos import PACKAGE, sample_repo
from plain_scripts import write

# The noise is seeded and not timed, so that neither luck nor the machine's load can decide the test.
TIMED = """
    import os, random, sys, tvm
    with open(os.environ["COUNTER"], "a") as counter:
        counter.write("x")
        random.seed(counter.tell())
    cost = 1 if "baseline" in sys.argv else tvm.COST
    print("took", cost * random.lognormvariate(0, 0.03))
"""
FLAKY = """
    import os, tvm
    with open(os.environ["COUNTER"], "ab", buffering=0) as counter:
        counter.write(b"x")
        assert tvm.COST == 1 or counter.tell() % 3, "a race"
"""


def history(work, script, *options):
    """A repository in which one commit raises the cost by a fifth, and a bundle of `script` failing on that."""
    repo = sample_repo(work.path / "repo")
    start = repo.commit("Give it a cost", {"python/tvm/__init__.py": PACKAGE + "COST = 1\n"})
    before = repo.pad(2)[-1]
    planted = repo.commit("Tidy up", {"python/tvm/__init__.py": PACKAGE + "COST = 1.2\n"})
    repo.pad(1)
    write(work.path, {"installed/tvm/__init__.py": "COST = 1.2", "check.py": script})
    work.env |= {"PYTHONPATH": work.path / "installed", "COUNTER": work.path / "count"}
    done = work.run("capture", "--no-shrink", "--python", sys.executable, *options, "check.py")
    assert done.returncode == 0, done.stdout + done.stderr
    del work.env["PYTHONPATH"]
    return repo, start, before, planted


@pytest.mark.slow
def test_a_planted_slowdown_is_found_and_nothing_where_there_is_none(work):
    repo, start, before, planted = history(
        work, TIMED, "--metric", r"took (\S+)", "--baseline", "check.py baseline"
    )
    assert work.bisect(f"{start}..main", repo)["culprit"] == planted
    nothing = work.bisect(f"{start}..{before}", repo, status=1)
    assert (nothing["culprit"], nothing["unchanged"]) == (None, "passed")


@pytest.mark.slow
def test_a_failure_that_shows_one_time_in_three(work):
    repo, start, _, planted = history(work, FLAKY, "--repeat", "30")
    assert work.bisect(f"{start}..main", repo)["culprit"] == planted
