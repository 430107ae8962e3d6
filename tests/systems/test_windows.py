"""reprokit on a real Windows Python: under Wine once `.ci/wine setup` has been run, or on Windows itself."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import CASES, NEWEST
from plain_scripts import capture, write

from reprokit.bundle import store

PROJECT = Path(__file__).parents[2]
WINE_PYTHON = os.environ.get("REPROKIT_WINE_PYTHON")

pytestmark = pytest.mark.skipif(
    not WINE_PYTHON and sys.platform != "win32", reason="needs Windows or Wine: run `make test-windows`"
)


def windows_path(path):
    return "Z:" + str(path).replace("/", "\\") if WINE_PYTHON else str(path)


def python(folder, *arguments):
    variables = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("UV_CACHE", "VIRTUAL", "PYTHONUTF8"))
    }
    variables |= {
        "PYTHONPATH": windows_path(PROJECT),
        "REPROKIT_CACHE": windows_path(os.environ["REPROKIT_CACHE"] + "-windows"),
    }
    command = ["wine", WINE_PYTHON] if WINE_PYTHON else [sys.executable]
    done = subprocess.run(
        [*command, *arguments], cwd=folder, env=variables, input=b"", capture_output=True, timeout=3000
    )
    return done.returncode, done.stdout.decode(), done.stderr.decode(errors="replace")


def reprokit(folder, *arguments, status=0):
    ended, output, errors = python(folder, "-m", "reprokit", *arguments)
    assert ended == status, output + errors
    return output


def verdicts(folder, versions, *options):
    arguments = ["replay", "--json", "--backend", "venv", "--tvm", versions, *options]
    _, output, errors = python(folder, "-m", "reprokit", *arguments)
    assert output, errors
    return [result["verdict"] for result in json.loads(output)["results"]]


OWN_PYTHON = windows_path(WINE_PYTHON or sys.executable)
END_WITH = "import ctypes\nctypes.windll.kernel32.TerminateProcess(ctypes.c_void_p(-1), {})"
# The script, its options, and the failure's kind, type and innermost function.
KINDS = {
    "abort": ("import os\ndef give_up(): os.abort()\ngive_up()", {}, ["crash", "SIGABRT", "give_up"]),
    "exit 3": ("import sys\nsys.exit(3)", {}, ["exit", "", "<module>"]),
    "segfault": (
        "import faulthandler\ndef read(): faulthandler._read_null()\nread()",
        {},
        ["crash", "SIGSEGV", "read"],
    ),
    "heap corruption": (END_WITH.format(0xC0000374), {}, ["crash", "SIGABRT", None]),
    "illegal instruction": (
        "import faulthandler\ndef run(): faulthandler._raise_exception(0xC000001D)\nrun()",
        {},
        ["crash", "SIGILL", "run"],
    ),
    "check mark": ("print('\\u2713')\nraise KeyError('late')", {}, ["exception", "KeyError", "<module>"]),
    "mismatch": ("import numpy\nassert numpy.allclose(1, 2)", {}, ["mismatch", "AssertionError", "<module>"]),
    "log": ("print('ERROR in trial 3')", {"fail_on": "ERROR"}, ["log", "", None]),
    "hang": (
        "import time\ndef stuck(): time.sleep(600)\nstuck()",
        {"timeout": 6},
        ["hang", "Timeout", "stuck"],
    ),
}
CAPTURE_ALL = """
import json, os, sys
from reprokit import api

for name, options in json.load(open("kinds.json")).items():
    os.chdir(name)
    api.capture(["main.py"], "repro.yaml", shrink=False, python=sys.executable, confirm=False, **options)
    os.chdir("..")
"""


@pytest.fixture(scope="module")
def kinds(tmp_path_factory):
    """A folder with a bundle of each kind. One process makes them all, since starting one is slow."""
    folder = tmp_path_factory.mktemp("kinds")
    write(folder, {f"{name}/main.py": script for name, (script, _, _) in KINDS.items()})
    write(folder, {"kinds.json": json.dumps({name: kind[1] for name, kind in KINDS.items()})})
    status, _, errors = python(folder, "-c", CAPTURE_ALL)
    assert status == 0, errors
    return folder


@pytest.mark.parametrize("name", KINDS)
def test_each_kind_of_failure_is_captured(kinds, name):
    bundle = store.load(kinds / name / "repro.yaml")
    failure = bundle.failure
    innermost = failure.frames[-1].function if failure.frames else None
    assert [failure.kind, failure.type, innermost] == KINDS[name][2]
    assert bundle.environment.os.startswith("Windows")


@pytest.mark.skipif(not WINE_PYTHON, reason="needs Linux and Windows side by side")
def test_a_crash_replays_on_the_other_system(kinds, cli, tmp_path, monkeypatch):
    options = ("--json", "--trust", "--backend", "venv", "--tvm", sys.executable)
    (on_linux,) = cli("replay", *options, cwd=kinds / "abort").json()["results"]
    assert on_linux["verdict"] == "reproduced"
    capture(tmp_path, monkeypatch, {"app/main.py": KINDS["abort"][0]}, ["app/main.py"])
    assert verdicts(tmp_path, OWN_PYTHON, "--trust") == ["reproduced"]


def test_an_issue_that_is_sent_to_a_file_is_utf8(kinds):
    assert "print('\\u2713')" in (issue := reprokit(kinds / "check mark", "issue")) and "\u2713" in issue


def test_a_build_runs_and_its_whole_process_tree_can_be_ended(tmp_path):
    code = """
import pathlib, sys, psutil
from reprokit.builder.native.job import Job
from reprokit.builder.sandbox import Host, perform
failing = [sys.executable, "-Xutf8", "-c", "exit('error: ' + chr(0x2717))"]
job = Job("build", "result.json", source=str(pathlib.Path.cwd()), command=failing)
result = perform(Host(), job, pathlib.Path("log"), print)
assert result.error == "error: " + chr(0x2717), result
child = "import subprocess, sys; p = subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(60)']);"
lines = Host().start(["-u", "-c", child + "print(p.pid); p.wait()"], [], [])
compiler = psutil.Process(int(next(lines)))
lines.close()
compiler.wait(20)
"""
    status, _, errors = python(tmp_path, "-c", code)
    assert status == 0, errors


@pytest.mark.slow
def test_a_script_with_windows_line_ends_is_shrunk(tmp_path):
    lines = [
        "ROWS = 64",
        "data = bytearray(ROWS)",
        "print('\u2713')",
        "if len(data) > 4:",
        "    raise KeyError(0)",
    ]
    write(tmp_path, {"k.py": "\r\n".join(lines).encode()})
    reprokit(tmp_path, "capture", "--no-shrink", "--python", OWN_PYTHON, "k.py")
    reprokit(tmp_path, "shrink", "--budget", "1800")
    bundle = store.load(tmp_path / "repro.yaml")
    assert "print" in bundle.shrink.original.files["k.py"] and "print" not in bundle.reproducer.files["k.py"]
    assert verdicts(tmp_path, OWN_PYTHON) == ["reproduced"]


@pytest.mark.slow
@pytest.mark.skipif(not WINE_PYTHON, reason="needs Linux and Windows side by side")
def test_a_real_bug_is_replayed_across_wheels_compared_and_reported(tmp_path, captured):
    shutil.copy(CASES / "tvmscript_slice_copy.py", tmp_path)
    reprokit(tmp_path, "capture", "--no-shrink", "--python", OWN_PYTHON, "tvmscript_slice_copy.py")
    assert verdicts(tmp_path, f"0.26.0,{NEWEST}") == ["passed", "reproduced"]
    linux = captured("tvmscript_slice_copy")
    _, difference, _ = python(tmp_path, "-m", "reprokit", "diff", linux.name, "repro.yaml")
    assert "operating system" in difference and "Windows" in difference
    issue = reprokit(tmp_path, "issue")
    assert "Windows" in issue and "0.26.0" in issue and windows_path(tmp_path) not in issue
