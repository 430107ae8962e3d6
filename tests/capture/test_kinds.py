"""Each kind of failure is recognised, and is the same failure when replayed."""

import shutil
import sys

import pytest
from plain_scripts import capture, is_gone, replay, wait_until, write

from reprokit import api

KINDS = {
    "exception": ("raise ValueError('bad 7')", "exception", "ValueError", "bad 7"),
    "replaced hook": (
        "import sys\nsys.excepthook = lambda *a: None\n{}['k']",
        "exception",
        "KeyError",
        "'k'",
    ),
    "printed": (
        "import traceback\ntry: 1 / 0\nexcept Exception: traceback.print_exc(); exit(4)",
        "exception",
        "ZeroDivisionError",
        "division by zero",
    ),
    "in a child": (
        "import subprocess, sys\nsubprocess.run([sys.executable, '-c', 'int(None)'], check=True)",
        "exception",
        "TypeError",
        "int() argument",
    ),
    "syntax": ("x = (", "exception", "SyntaxError", "'(' was never closed"),
    "silent signal": ("import os, signal\nos.kill(os.getpid(), signal.SIGFPE)", "crash", "SIGFPE", ""),
    "abort": ("import os\nos.abort()", "crash", "SIGABRT", ""),
    "exit": ("print('gave up at 3'); raise SystemExit(3)", "exit", "", "gave up at 3"),
    "numpy": (
        "import numpy\nnumpy.testing.assert_allclose([1, 2], [1, 4])",
        "mismatch",
        "AssertionError",
        "Not equal",
    ),
    "allclose": ("import numpy\nassert numpy.allclose([1], [2])", "mismatch", "AssertionError", ""),
    "dirty output": (
        "import os\nos.write(1, b'\\x1b[31mred\\0\\xff\\xfe\\n'); exit(1)",
        "exit",
        "",
        "red\ufffd\ufffd",
    ),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", KINDS)
def test_kind(name, tmp_path, monkeypatch):
    script, kind, type_name, message = KINDS[name]
    failure = capture(tmp_path, monkeypatch, script).bundle.failure
    assert (failure.kind, failure.type) == (kind, type_name)
    assert failure.message.startswith(message)
    assert replay(tmp_path).verdict == "reproduced"


def test_a_passing_script_leaves_nothing_and_exits_1(cli, tmp_path):
    write(tmp_path, {"main.py": "print('fine')"})
    done = cli("capture", "--python", sys.executable, "main.py", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "It passed, so no bundle was written.\n")
    assert [path.name for path in tmp_path.iterdir()] == ["main.py"]


def test_a_segfault_has_both_stacks(tmp_path, monkeypatch):
    script = "import ctypes\ndef read(): ctypes.string_at(8)\nread()"
    failure = capture(tmp_path, monkeypatch, {"é 大.py": script}, ["é 大.py"]).bundle.failure
    assert [frame.function for frame in failure.frames] == ["<module>", "read", "string_at"]
    assert (failure.frames[0].file, failure.frames[0].code) == ("é 大.py", "read()")
    if not shutil.which("gdb"):
        pytest.skip("the native stack needs gdb")
    assert "_ctypes" in failure.native_stack


@pytest.mark.slow
def test_nan_and_the_size_of_an_error_are_recorded(tmp_path, monkeypatch):
    script = "import numpy\nnumpy.testing.assert_allclose([1, 2, {}], [1, 4, 3])"
    found = capture(tmp_path, monkeypatch, script.format(3)).bundle.failure.mismatch
    assert (found.mismatched, found.total, found.max_absolute_error, found.nan) == (1, 3, 2, False)
    assert capture(tmp_path, monkeypatch, script.format("numpy.nan")).bundle.failure.mismatch.nan


def test_a_hang_says_where_and_its_whole_tree_is_ended(tmp_path, monkeypatch):
    script = """
        import subprocess, time
        subprocess.run("setsid sleep 600 & echo $! > daemon", shell=True)
        def stuck(): time.sleep(600)
        stuck()
    """
    failure = capture(tmp_path, monkeypatch, script, timeout=4).bundle.failure
    assert (failure.kind, failure.frames[-1].function) == ("hang", "stuck")
    wait_until(lambda: is_gone(int((tmp_path / "daemon").read_text())), 10)


def test_errors_in_output_and_logs_are_grouped(tmp_path, monkeypatch):
    script = """
        print("ERROR in trial 0: timeout")
        open("run.log", "w").writelines(f"ERROR in trial {n}: no room\\nfine\\n" for n in range(3000))
    """
    write(tmp_path, {"old.log": "ERROR from last week"})
    failure = capture(tmp_path, monkeypatch, script, fail_on="ERROR").bundle.failure
    assert failure.kind == "log"
    assert [(error.message[-7:], error.count) for error in failure.errors] == [
        ("no room", 3000),
        ("timeout", 1),
    ]
    assert replay(tmp_path).verdict == "reproduced"


def test_a_cargo_panic_with_its_dumped_ir(tmp_path, monkeypatch):
    if not shutil.which("cargo"):
        pytest.skip("cargo is not installed")
    files = {
        "Cargo.toml": '[package]\nname = "tile"\nversion = "0.1.0"\nedition = "2021"\n',
        "src/main.rs": 'fn main() { std::fs::write("k.mlir", "module {}").unwrap(); panic!("tile {} too big", 64); }',
    }
    bundle = capture(tmp_path, monkeypatch, files, ["cargo", "run", "--offline"], attach=["*.mlir"]).bundle
    assert (bundle.failure.type, bundle.failure.message) == ("panic", "tile 64 too big")
    assert "tile::main" in bundle.failure.native_stack
    assert bundle.attachments == {"k.mlir": "module {}"}
    assert api.replay(tmp_path / "repro.yaml", sys.executable)[0].verdict == "reproduced"
