import json
import logging
import subprocess
from functools import cache
from pathlib import Path

import pytest

from reprokit.bundle.model import Bundle
from reprokit.diagnose.rules import diagnose

DATA = Path(__file__).parent / "data"


@cache
def _generated(python):
    done = subprocess.run([python, "-B", DATA / "generate.py"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture(
    params=[
        *(pytest.param(old, marks=pytest.mark.slow) for old in ("0.25.0.post1", "0.26.0")),
        "0.27.0.post1",
    ]
)
def on_each_wheel(request, tvm_python):
    """By name, each kernel in data/ as a wheel compiles it: {kernel, failure}."""
    return _generated(str(tvm_python(request.param)))


@pytest.fixture
def generated(tvm_python):
    return _generated(str(tvm_python("0.27.0.post1")))


@pytest.fixture
def findings_of(caplog):
    """Diagnoses a bundle given by its parts, and fails if a rule raised, which diagnose itself hides."""
    caplog.set_level(logging.DEBUG, "reprokit.diagnose")

    def run(failure=None, kernel=None, *, source="", **parts):
        parts.setdefault("reproducer", {"command": ["python", "bug.py"], "files": {"bug.py": source}})
        parts.setdefault("kernels", [kernel] if kernel else [])
        findings = diagnose(Bundle(failure=failure or {"kind": "mismatch"}, **parts))
        assert not caplog.records, caplog.text
        return findings

    return run
