"""`python -m reprokit.builder.native JOB.json`. It ends, with all it started, when its input closes."""

import json
import os
import sys
import threading
from dataclasses import asdict
from pathlib import Path

from reprokit.builder.native.cmake import build_with_cmake, named_submodules
from reprokit.builder.native.job import Failed, Job, Result, run
from reprokit.builder.native.python import check_import, run_setup_script, unpack_wheel
from reprokit.builder.native.tools import describe_tools, find_clang
from reprokit.system import end_own_tree


def _end_with_parent() -> None:
    while os.read(0, 1):
        pass
    end_own_tree()


def _extension_variables(job: Job) -> dict[str, str]:
    """For compilers that the project starts itself. Only a variable can reach those."""
    variables = {"CMAKE_BUILD_PARALLEL_LEVEL": str(job.jobs)}
    if job.step == "plain":
        return variables
    variables |= {name: f"{os.environ.get(name, '')} -O0 -g0 -w" for name in ("CFLAGS", "CXXFLAGS")}
    variables["CMAKE_ARGS"] = "-DCMAKE_C_FLAGS_RELEASE=-DNDEBUG -DCMAKE_CXX_FLAGS_RELEASE=-DNDEBUG"
    if job.step == "fast" and job.action == "wheel" and (clang := find_clang()):
        variables["CXX"] = clang
    return variables


def _build(job: Job, result: Result) -> None:
    variables = _extension_variables(job)
    if job.command:
        run("command", job.command, job.source)
        return
    if Path(job.source, "CMakeLists.txt").exists():
        build_with_cmake(job, result, variables)
    if job.setup_script and not result.wanted_submodules:
        result.requirements = run_setup_script(job, variables)


def perform(job: Job) -> Result:
    result = Result()
    os.environ.update(job.variables, PYTHONPATH=os.pathsep.join(job.import_paths))
    # In a container, packages are a bare folder whose launchers name the host's Python.
    cmakes = [os.path.join(path, "cmake", "data", "bin") for path in job.import_paths]
    folders = filter(os.path.isdir, [*cmakes, os.path.dirname(job.python)])
    os.environ["PATH"] = os.pathsep.join([*folders, os.environ.get("PATH", os.defpath)])
    try:
        if job.action == "tools":
            result.tools = describe_tools()
        elif job.action == "build":
            _build(job, result)
        elif job.action == "wheel":
            unpack_wheel(job, _extension_variables(job))
        else:
            check_import(job)
    except Failed as failure:
        result.error = str(failure).replace(job.source + "/", "") if job.source else str(failure)
        result.stage, result.failed_object = failure.stage, failure.failed_object
        if failure.stage != "configure":
            result.wanted_submodules = named_submodules(job, str(failure))
    return result


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    asked = Job(**json.loads(Path(sys.argv[1]).read_text()))
    Path(asked.result).write_text(json.dumps(asdict(perform(asked))))
