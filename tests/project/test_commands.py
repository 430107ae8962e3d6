"""The command line as a whole, and the package as installed."""

import ast
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import CASES, NEWEST
from plain_scripts import capture, write
from uv import find_uv_bin

from reprokit.cli import COMMANDS

ROOT = Path(__file__).parents[2]
HEAVY = {"docker", "git", "scipy", "jinja2", "yaml", "requests"}


@pytest.mark.parametrize("name", COMMANDS)
def test_help_has_an_example_and_imports_nothing_heavy(name, cli):
    done = cli(name, "--help", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert f"Example: reprokit {name}" in " ".join(done.stdout.split())
    assert not HEAVY & {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}


def test_shell_completion(cli):
    done = cli(
        env={"_REPROKIT_COMPLETE": "complete_bash", "COMP_WORDS": "reprokit replay --ba", "COMP_CWORD": "2"}
    )
    assert done.stdout.split() == ["--backend"]


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal_obeys_no_color(no_color, coloured, tmp_path, monkeypatch):
    capture(tmp_path, monkeypatch, "raise ValueError")
    ours, theirs = os.openpty()
    command = [sys.executable, "-m", "reprokit", "replay", "--tvm", sys.executable]
    subprocess.run(command, stdout=theirs, env={**os.environ, "NO_COLOR": no_color}, check=True)
    assert (b"\x1b[" in os.read(ours, 10_000)) == coloured


@pytest.mark.parametrize("command", ["show", "replay", "shrink", "issue", "triage"])
def test_bad_input_is_one_message_and_exit_2(command, cli, tmp_path):
    write(tmp_path, {"page.yaml": "<!DOCTYPE html>"})
    done = cli(command, "page.yaml", cwd=tmp_path)
    assert done.returncode == 2
    assert (
        done.stderr
        == "reprokit: cannot open page.yaml: it is a web page, not a bundle; download the raw file\n"
    )


def test_a_bug_of_our_own_does_not_exit_as_if_nothing_had_failed():
    code = "from reprokit import api, cli; api.load = lambda path: 1 / 0; cli.main()"
    done = subprocess.run([sys.executable, "-c", code, "show"], capture_output=True, text=True)
    assert done.returncode == 70 and "ZeroDivisionError" in done.stderr


@pytest.mark.slow
def test_bisect_run_speaks_gits_exit_statuses(cli, tmp_path, monkeypatch):
    script = "import os\nstate = os.environ.get('STATE', 'bad')\nif state != 'good': raise ValueError(state)"
    capture(tmp_path, monkeypatch, script)
    statuses = [
        cli("replay", "--bisect-run", "--tvm", sys.executable, cwd=tmp_path, env={"STATE": state}).returncode
        for state in ("good", "bad", "other")
    ]
    assert statuses == [0, 1, 125]
    assert cli("replay", "missing.yaml", "--bisect-run", cwd=tmp_path).returncode == 128


def test_the_probe_needs_only_the_standard_library():
    for path in (ROOT / "reprokit/probe").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(), feature_version=(3, 9))):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module] if isinstance(node, ast.ImportFrom) and not node.level else []
            assert {name.partition(".")[0] for name in names} <= sys.stdlib_module_names, path


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_installed_outside_the_checkout(source, tvm_python, tmp_path):
    def run(*words):
        done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    if source == "wheel":
        run(find_uv_bin(), "build", "--wheel", "--out-dir", tmp_path, ROOT)
        (package,) = tmp_path.glob("*.whl")
    elif (ROOT / ".git").exists():
        package = f"git+{ROOT.as_uri()}"
    else:
        pytest.skip("this copy is not a git repository")
    run(find_uv_bin(), "venv", "--python", sys.executable, "env")
    run(find_uv_bin(), "pip", "install", "--python", "env", package)
    reprokit = tmp_path / "env/bin/reprokit"
    shutil.copy(CASES / "tvmscript_slice_copy.py", tmp_path)
    run(reprokit, "capture", "--no-shrink", "--python", tvm_python(), "tvmscript_slice_copy.py")
    assert "reproduced" in run(reprokit, "replay", "--tvm", NEWEST, "--backend", "venv")
    if source == "wheel":  # Both install the same files, so one bisection is enough.
        releases = ["0.26.0..0.27.0rc0", "--releases-only", "--backend", "venv"]
        assert "0.27.0rc0" in run(reprokit, "bisect", *releases)
    assert "### Triage" in run(reprokit, "issue")
    assert list(tmp_path.glob("env/lib/*/site-packages/reprokit/containers/cpu.Dockerfile"))
