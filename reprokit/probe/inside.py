"""The first process in a container: run one trial, and send back its records.

A container has no writable mount, so nothing that a trial writes reaches the host as a file. The trial's
output goes to standard output, and one JSON object with its records to standard error.
"""

from __future__ import annotations

import contextlib
import json
import os
import runpy
import shutil
import signal
import subprocess
import sys
import time
from typing import Any

_SECONDS_FOR_STACKS = 0.5


def _stop_everything(number: int) -> None:
    # As process 1 of the container, -1 is every other process in it.
    with contextlib.suppress(ProcessLookupError):
        os.kill(-1, number)


def _kills_for_memory() -> int:
    for path in ("/sys/fs/cgroup/memory.events", "/sys/fs/cgroup/memory/memory.oom_control"):
        with contextlib.suppress(OSError), open(path, encoding="ascii") as stream:
            return sum(int(line.split()[1]) for line in stream if line.startswith("oom_kill "))
    return 0


def _run(plan: dict[str, Any]) -> dict[str, Any]:
    try:
        child = subprocess.Popen(
            [sys.executable if plan["command"][0] == "python" else plan["command"][0], *plan["command"][1:]],
            cwd=plan["folder"],
            env={**os.environ, **plan["variables"]},
            stdin=subprocess.DEVNULL,
            stderr=subprocess.STDOUT,
        )
    except OSError as error:
        return {"not_started": f"cannot run {plan['command'][0]} in the container: {error.strerror}"}
    try:
        return {"status": child.wait(plan["time_limit"])}
    except subprocess.TimeoutExpired:
        _stop_everything(signal.SIGUSR2)
        time.sleep(_SECONDS_FOR_STACKS)
        return {"timed_out": True}


def main() -> None:
    if os.getpid() != 1:
        sys.exit("this must be the first process of its container")
    plan = json.loads(sys.argv[1])
    collect = runpy.run_path(os.path.join(os.path.dirname(__file__), "collect.py"))
    shutil.copytree(plan["input"], plan["folder"])
    os.mkdir(plan["records"])
    # Debian has no `python`, and a shell command may need one.
    os.mkdir(plan["programs"])
    os.symlink(sys.executable, os.path.join(plan["programs"], "python"))
    os.environ["PATH"] = f"{plan['programs']}:{os.environ['PATH']}:{plan['toolkit']}/bin"
    # Lent libraries come after the runtime's own and the image's.
    searched = [each.get("LD_LIBRARY_PATH") for each in (plan["variables"], os.environ)]
    if folders := [folder for folder in (*searched, *plan["libraries"]) if folder]:
        plan["variables"]["LD_LIBRARY_PATH"] = ":".join(folders)
    started = time.time()
    report = _run(plan)
    report.update(seconds=time.time() - started, out_of_memory=_kills_for_memory() > 0)
    _stop_everything(signal.SIGKILL)
    report["records"] = collect["records"](plan["records"])
    report["logs"] = collect["logs"](plan["folder"], started) if plan["logs"] else {}
    json.dump(report, sys.stderr)


if __name__ == "__main__":
    main()
