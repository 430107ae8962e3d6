"""Port real scripts to real TVMs, and run them there."""

import os
from pathlib import Path

import pytest

from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.local import LocalBackend
from reprokit.execute.run import run_trial
from reprokit.porting import port
from reprokit.runtime.model import Runtime

DATA = Path(__file__).parent / "data"
CASES = Path(__file__).parents[1] / "cases"

pytestmark = pytest.mark.slow


def port_and_run(path, python):
    runtime = Runtime("under test", Path(python))
    reproducer = Reproducer(command=["python", path.name], files={path.name: path.read_text()})
    ported = port(reproducer, runtime, LocalBackend())
    assert ported.missing == []
    return ported, run_trial(ported.reproducer, runtime, LocalBackend())


@pytest.mark.parametrize("version", ["0.25.0.post1", "0.26.0", "0.27.0.post1"])
def test_the_history_cases_reach_their_checks(tvm_python, version):
    ported, outcome = port_and_run(CASES / "history/asin_accuracy.py", tvm_python(version))
    assert ported.rules == ["tir-split", "tensor"]
    assert outcome.failure is None and "ok" in outcome.output
    _, outcome = port_and_run(CASES / "history/avg_pool1d_padding.py", tvm_python(version))
    assert outcome.failure.kind == "mismatch"


@pytest.mark.parametrize("version", ["0.25.0.post1", "0.26.0", "0.27.0.post1"])
def test_an_old_script_runs_on_a_new_wheel(tvm_python, version):
    _, outcome = port_and_run(DATA / "written_for_0_21.py", tvm_python(version))
    assert outcome.failure is None and "ok" in outcome.output


@pytest.mark.parametrize("version", ["0.25.0.post1", "0.27.0.post1"])
def test_old_bindings_in_a_string_keep_their_meaning(tvm_python, version):
    _, outcome = port_and_run(DATA / "bindings_in_a_string.py", tvm_python(version))
    assert outcome.failure is None and "[7, 9, 11, 13]" in outcome.output


def test_a_new_script_runs_on_an_older_wheel(tvm_python):
    ported, outcome = port_and_run(DATA / "written_for_0_27.py", tvm_python("0.25.0.post1"))
    assert "struct-info" in ported.rules
    assert outcome.failure is None and "ok" in outcome.output


@pytest.mark.parametrize("name", ["written_for_0_21.py", "written_for_0_27.py"])
def test_scripts_run_on_a_tvm_of_your_own(name):
    if not (python := os.environ.get("REPROKIT_TEST_OLD_TVM")):
        pytest.skip("no wheel is older than 0.25; set REPROKIT_TEST_OLD_TVM to a source build's interpreter")
    _, outcome = port_and_run(DATA / name, python)
    assert outcome.failure is None and "ok" in outcome.output


def test_scripts_that_fit_are_left_alone(tvm_python):
    paths = [DATA / "written_for_0_27.py", *CASES.glob("*.py"), *CASES.glob("gpu/*.py")]
    # This one holds the spellings of several versions.
    files = {path.name: path.read_text() for path in paths if path.name != "sync_pitfalls.py"}
    reproducer = Reproducer(command=["python", "ok.py"], files=files)
    ported = port(reproducer, Runtime("0.27", Path(tvm_python("0.27.0.post1"))), LocalBackend())
    assert (ported.reproducer, ported.rules, ported.missing) == (reproducer, [], [])


def test_old_ptx_and_dispatch_spellings_give_the_same_cuda(tvm_python, tmp_path):
    python = tvm_python("0.27.0.post1")
    new = (CASES / "sync_pitfalls.py").read_text().replace("sys.argv[1]", '"tma_store_without_fence"')
    new = new.replace('sys.argv[2] == "bug"', "False")
    old = new.replace("MINOR >= 27", "False").replace('"tma" if MINOR == 25 else "tma_auto"', '"tma"')
    (tmp_path / "old.py").write_text(old)
    ported, outcome = port_and_run(tmp_path / "old.py", python)
    assert {"ptx", "tma-dispatch"} <= set(ported.rules)
    as_written = Reproducer(command=["python", "-u", "new.py"], files={"new.py": new})
    expected = run_trial(as_written, Runtime("0.27", Path(python)), LocalBackend())
    assert "fence.proxy.async" in expected.output
    assert outcome.output.partition("#include")[2] == expected.output.partition("#include")[2] != ""
