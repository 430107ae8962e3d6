"""A table: the script, the TVM on which it was captured, another TVM, and the verdict there."""

import json
import sys
from pathlib import Path

import pytest
from plain_scripts import capture, write

from reprokit.bundle.failure import Failure, Frame
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.launch import Exit
from reprokit.execute.local import LocalBackend
from reprokit.execute.outcome import read_outcome
from reprokit.execute.run import run_trial
from reprokit.oracle.judge import Judge
from reprokit.runtime.model import Runtime

GOOD = """
import sys
was_traced = []
def relu(x): return max(x, 0)
def exp(x): return was_traced.append(bool(sys.gettrace())) or 1
def lower(n): pass
"""
BAD_RELU = GOOD + "def relu(x): return x"
BAD_EXP = GOOD + "def exp(x): return 2"
NO_RELU = GOOD + "del relu"


def raising(words, when="True"):
    return GOOD + f"def lower(n):\n    if {when}: raise ValueError({words!r})"


NUMBERED = "out1, out2 = tvm.exp(0), tvm.relu(-1)\nassert out1 == 1\nassert out2 == 0"
UNTRACED = "assert tvm.was_traced == [False]"
HELPER = "def check(a, b):\n    assert a == b, 'differs'\ncheck(tvm.exp(0), 1)\ncheck(tvm.relu(-1), 0)"
LOOP = "for op, x, y in [('exp', 0, 1), ('relu', -1, 0)]:\n    assert getattr(tvm, op)(x) == y"
TWICE = "tvm.lower(1)\ntvm.lower(2)"
PRINTS = "try:\n    print('OK' if tvm.relu(-1) == 0 else 'MISMATCH')\nexcept Exception as e:\n    print(e)"
EXITS = "try:\n    assert tvm.relu(-1) == 0\nexcept Exception:\n    print('FAILED')\n    sys.exit(1)"
SKIPS = "try:\n    out = tvm.relu(-1)\nexcept AttributeError:\n    sys.exit(0)\nassert out == 0, 'wrong'"
GUARDED = "if hasattr(tvm, 'relu'):\n    assert tvm.relu(-1) == 0"
RAISES = "def fail():\n    raise RuntimeError('wrong')\nif tvm.relu(-1):\n    fail()"
EARLY = "if tvm.relu(-1) == 0:\n    sys.exit(0)\nprint('a bug')\nsys.exit(1)"
FALLBACK = "try:\n    f = tvm.rectify\nexcept AttributeError:\n    f = tvm.relu\nassert f(-1) == 0"
OPTIONAL = "try:\n    import absent\nexcept ImportError:\n    pass\nassert tvm.relu(-1) == 0"
NUMBER = "if tvm.exp(0) != 1:\n    print('worst error', tvm.exp(0))\n    sys.exit(1)"

TABLE = {
    "the same check": (NUMBERED, BAD_RELU, BAD_RELU, "reproduced"),
    "the check passes": (NUMBERED, BAD_RELU, GOOD, "passed"),
    "a check that differs in a digit": (NUMBERED, BAD_RELU, BAD_EXP, "different"),
    "one helper, called from another line": (HELPER, BAD_RELU, BAD_EXP, "different"),
    "one helper, passing": (HELPER, BAD_RELU, GOOD, "passed"),
    "another turn of a loop": (LOOP, BAD_RELU, BAD_EXP, "different"),
    "the same turn of a loop": (LOOP, BAD_RELU, BAD_RELU, "reproduced"),
    "the other of two like calls": (TWICE, raising("no", "n == 2"), raising("no", "n == 1"), "different"),
    "other numbers": (TWICE, raising("extent 12 is odd"), raising("extent 1.5e+07 is odd"), "reproduced"),
    "other names": (TWICE, raising("cannot lower conv2d"), raising("cannot lower conv3d"), "different"),
    "a missing name": (NUMBERED, BAD_RELU, NO_RELU, "incompatible"),
    "printed, and swallowed": (PRINTS, BAD_RELU, NO_RELU, "incompatible"),
    "printed, and passing": (PRINTS, BAD_RELU, GOOD, "passed"),
    "printed again": (PRINTS, BAD_RELU, BAD_RELU, "reproduced"),
    "the same exit for another error": (EXITS, BAD_RELU, NO_RELU, "incompatible"),
    "the same exit for the same error": (EXITS, BAD_RELU, BAD_RELU, "reproduced"),
    "the handler is not needed": (EXITS, BAD_RELU, GOOD, "passed"),
    "an early exit in a handler": (SKIPS, BAD_RELU, NO_RELU, "incompatible"),
    "the check is skipped": (GUARDED, BAD_RELU, NO_RELU, "unavailable"),
    "a library ends the run first": (
        NUMBERED,
        BAD_RELU,
        GOOD + "def exp(x): raise SystemExit(0)",
        "unavailable",
    ),
    "a top-level check needs no tracing": (f"{NUMBERED}\n{UNTRACED}", BAD_RELU, GOOD, "passed"),
    "the script raises only when wrong": (RAISES, BAD_RELU, GOOD, "passed"),
    "the script leaves early when right": (EARLY, BAD_RELU, GOOD, "passed"),
    "the script has its own fallback": (FALLBACK, BAD_RELU + "\nrectify = relu", GOOD, "passed"),
    "an optional import": (OPTIONAL, BAD_RELU, GOOD, "passed"),
    **{
        f"a printed {number}": (
            NUMBER,
            GOOD + "def exp(x): return 0.3763442",
            GOOD + f"def exp(x): return float('{number}')",
            "reproduced",
        )
        for number in ("0.37634421", "1.2402411e+37", "nan", "-inf")
    },
}


@pytest.mark.parametrize("name", TABLE)
def test_verdict(name, tmp_path, monkeypatch):
    script, first, second, expected = TABLE[name]
    sites = [tmp_path / side / "site-packages" for side in "ab"]
    for site, source in zip(sites, (first, second), strict=True):
        write(site, {"tvm/__init__.py": source})
    monkeypatch.setenv("PYTHONPATH", str(sites[0]))
    options = {"fail_on": "MISMATCH"} if script is PRINTS else {}
    bundle = capture(
        tmp_path / "project", monkeypatch, f"import sys, tvm\n{script}\n", confirm=False, **options
    ).bundle
    monkeypatch.delenv("PYTHONPATH")
    judge, runtime = Judge(bundle), Runtime("second", Path(sys.executable), (sites[1],))
    outcome = run_trial(bundle.reproducer, runtime, LocalBackend(), probe=judge.probe_settings)
    assert judge(outcome).verdict == expected


@pytest.mark.parametrize(("steps", "expected"), [(["codegen"], "unavailable"), (["checkpoint"], "passed")])
def test_nvcc_accepting_a_kernel_is_a_pass_only_if_the_failing_line_was_reached(steps, expected):
    frames = [
        Frame(file="k.py", function="<module>", line=2, origin="script"),
        Frame(file="tvm/a.py", function="f", origin="tvm"),
    ]
    bundle = Bundle(
        failure=Failure(kind="exception", type="RuntimeError", stage="cuda-compiler", frames=frames),
        reproducer=Reproducer(command=["python", "k.py"], files={"k.py": "build(a)\nbuild(b)\n"}),
    )
    events = [
        {"event": "CudaChecked", "valid": True},
        *({"event": "StepReached", "step": step} for step in steps),
    ]
    outcome = read_outcome(Exit(status=0, records={"1.events": "\n".join(map(json.dumps, events))}), {})
    assert Judge(bundle)(outcome).verdict == expected
