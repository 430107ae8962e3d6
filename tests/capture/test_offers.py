"""Scripts that exit 0 and still show a fault."""

import sys
from pathlib import Path

import pytest
from plain_scripts import capture

from reprokit import api
from reprokit.execute.local import LocalBackend
from reprokit.execute.run import run_trial
from reprokit.importer.job import bundle_of
from reprokit.importer.source import ReportText
from reprokit.oracle.judge import Judge
from reprokit.runtime.model import Runtime

BUGGY = """
import os
def total(x): return sum(x) + (len(x) > 2)
def lower(n):
    if n > 2: raise ValueError('the loop has no extent to split')
def run(n):
    if n > 2: os.kill(os.getpid(), 8)
"""
FIXED = "total = sum\ndef lower(n): pass\ndef run(n): pass"
START = "import tvm\nN = 12\nx = list(range(N))\n"
SCRIPTS = {
    "printed": ("unequal", START + "print('expected:', sum(x))\nprint('tvm:', tvm.total(x))\n"),
    "caught": ("caught", START + "try:\n    tvm.lower(N)\nexcept Exception as e:\n    print('skipped', e)\n"),
    "child": (
        "child",
        START
        + "import subprocess, sys\nsubprocess.run([sys.executable, '-c', f'import tvm; tvm.run({N})'])\n",
    ),
}
ARRAYS = "import numpy as np\na, b = np.arange(2), np.arange(2) * 2\n"


@pytest.mark.slow
@pytest.mark.parametrize("name", SCRIPTS)
def test_it_is_offered_and_then_shrinks_and_replays(name, toy):
    flag, script = SCRIPTS[name]
    buggy, fixed, renamed = (toy.interpreter(*each) for each in [("a", BUGGY), ("b", FIXED), ("c", "")])
    (toy.folder / "k.py").write_text(script)
    done = toy.run("capture", "--python", buggy, "k.py")
    assert done.returncode == 1 and f"--fail-if {flag}" in done.stdout and not toy.bundle.exists()
    found = toy.capture(buggy, script, "--fail-if", flag, "--param", "N")
    assert "N = 3" in found["reproducer"]["files"]["k.py"]
    assert [each["verdict"] for each in toy.replay(buggy, fixed, renamed)] == [
        "reproduced",
        "passed",
        "incompatible",
    ]
    if name == "printed":
        body = api.issue(toy.bundle).body
        assert body.index("expected: 3") < body.index("Actual behavior") < body.index("tvm: 4")
        assert bundle_of(ReportText("r", None, body)).failure.printed == api.load(toy.bundle).failure.printed


@pytest.mark.slow
def test_a_wrong_value_with_no_reference_keeps_its_shape_and_bisects(toy):
    script = START + "print('total', tvm.total(x))\n"
    found = toy.capture(
        toy.interpreter("a", BUGGY), script, "--wrong-output", "total 67", "--right-output", "total 66"
    )
    assert "N = 12" in found["reproducer"]["files"]["k.py"]
    assert any(note.startswith("Left N alone") for note in found["shrink"]["notes"])
    toy.history(5, lambda n: {"python/tvm/__init__.py": BUGGY if n >= 3 else FIXED})
    assert toy.bisect()["number"] == 3


def test_unequal_arrays_are_asked_about_and_shown(tmp_path, monkeypatch):
    questions = []
    script = (
        ARRAYS
        + "assert not np.array_equal(a, a + 1)\nprint(np.allclose(a, a), end=' ')\nprint(np.allclose(a, b))\n"
    )
    captured = capture(tmp_path, monkeypatch, script, ask=lambda text: not questions.append(text))
    assert len(questions) == 1 and "main.py:5" in questions[0] and captured.stands_alone
    body = api.issue(tmp_path / "repro.yaml").body
    assert "array([0, 1])" in body and "array([0, 2])" in body


def test_no_is_taken_for_an_answer(tmp_path, monkeypatch):
    assert capture(tmp_path, monkeypatch, ARRAYS + "np.allclose(a, b)", ask=lambda text: False).bundle is None


def test_output_that_was_not_printed_is_no_failure(tmp_path, monkeypatch):
    captured = capture(tmp_path, monkeypatch, "print('total 670')", wrong_output="total 67")
    assert captured.bundle is None and "did not print" in captured.notes[0]


@pytest.mark.parametrize(("result", "expected"), [("a", "passed"), ("a[:1]", "unavailable")])
def test_a_pass_needs_the_comparison_to_be_made(tmp_path, monkeypatch, result, expected):
    script = (
        ARRAYS + "import helper\nb = helper.pick(a, b)\nprint(b.shape == a.shape and np.allclose(a, b))\n"
    )
    files = {"main.py": script, "helper.py": "def pick(a, b): return b"}
    bundle = capture(tmp_path, monkeypatch, files, fail_if="unequal", confirm=False).bundle
    helper = {"helper.py": f"def pick(a, b): return {result}"}
    form = bundle.reproducer.model_copy(update={"files": bundle.reproducer.files | helper})
    judge, runtime = Judge(bundle, form), Runtime("here", Path(sys.executable))
    assert judge(run_trial(form, runtime, LocalBackend(), probe=judge.probe_settings)).verdict == expected


def test_a_smaller_shape_is_not_held_against_a_constant(tmp_path, monkeypatch):
    script = "print('expected:', 66)\nprint('got:', sum(range(13)))"
    bundle = capture(tmp_path, monkeypatch, script, fail_if="unequal", confirm=False).bundle
    form = bundle.reproducer.model_copy(update={"files": {"main.py": script.replace("13", "2")}})
    outcome = run_trial(form, Runtime("here", Path(sys.executable)), LocalBackend())
    assert Judge(bundle, form)(outcome).verdict == "different"
