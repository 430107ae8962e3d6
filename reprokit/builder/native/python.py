"""The Python side of a build: `setup.py`, wheels, and checking that the package loads."""

import json
import re
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from reprokit.builder.native.job import Failed, Job, attempt, log, run, say

# `setup.py` is a program, so the only way to learn what it requires is to listen as it runs.
_RUN_SETUP = """
import json, runpy, sys, setuptools, distutils.core
report = sys.argv[1]
def listening(setup):
    def listen(**keywords):
        if keywords.get("install_requires"):
            with open(report, "w") as file:
                json.dump(keywords["install_requires"], file)
        return setup(**keywords)
    return listen
setuptools.setup, distutils.core.setup = listening(setuptools.setup), listening(distutils.core.setup)
sys.argv = ["setup.py", "build_ext", "--inplace"]
runpy.run_path("setup.py", run_name="__main__")
"""

_BUILD_WHEEL = """
import pkgutil, sys
pkgutil.resolve_name(sys.argv[1]).build_wheel(sys.argv[2])
"""


def run_setup_script(job: Job, variables: dict[str, str]) -> list[str]:
    """Build extensions in place, and return the requirements that the script declares."""
    say("building Python extensions")
    with TemporaryDirectory(dir=job.scratch) as folder:
        report = Path(folder, "requirements.json")
        command = [job.python, "-c", _RUN_SETUP, str(report)]
        run("extensions", command, Path(job.setup_script).parent, variables)
        declared = json.loads(report.read_text()) if report.exists() else []
    return [str(line) for line in (declared.splitlines() if isinstance(declared, str) else declared)]


def unpack_wheel(job: Job, variables: dict[str, str]) -> None:
    """Have the project's own back end build a wheel, and unpack it into the prefix."""
    say(f"building {Path(job.source).name}")
    with TemporaryDirectory(dir=job.scratch) as folder:
        run("wheel", [job.python, "-c", _BUILD_WHEEL, job.backend, folder], job.source, variables)
        with zipfile.ZipFile(next(Path(folder).glob("*.whl"))) as wheel:
            wheel.extractall(job.install_prefix)


def check_import(job: Job) -> None:
    """Fail if the compiled code does not load. Other errors are the commit's own, for a trial to judge."""
    say("checking that it loads")
    command = [job.python, "-c", "import " + ", ".join(job.modules)]
    status, output = attempt(command, job.scratch)
    log(output)
    if status < 0 or re.search(r"undefined symbol|Symbol not found|cannot open shared object", output):
        raise Failed("load", output or f"error: importing ended with signal {-status}")
