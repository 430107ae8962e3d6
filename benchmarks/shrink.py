"""Compare `reprokit shrink` with shrinkray: the same script, failure signature and cores.

    python benchmarks/shrink.py --shrinkray PATH/TO/shrinkray CASE.py=PATH/TO/python ...

The cases must compile a Relax module. A shape's size is that of the largest tensor in the module, which can
be read from a script however it was rewritten. shrinkray is stopped when it matches reprokit's size, or has
had `--times` the CPU-seconds that reprokit took to get there. In its favour, any script that it found failing
counts, and neither judging nor the runs that it cancels are charged to it.
"""

import argparse
import contextlib
import json
import math
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SHRINK_AND_PRINT_EVERY_UPDATE = (
    "import sys, reprokit.api as api; "
    "api.shrink(budget=1800, progress=lambda line: print(line, file=sys.stderr))"
)


def interestingness_test(folder, python, error, candidate):
    """Exit 0 for the recorded failure. reprokit is imported late, so that most rejections cost nothing."""
    done = subprocess.run([python, candidate], capture_output=True, text=True, errors="replace")
    times, is_same = os.times(), False
    if done.returncode and error in done.stderr:
        from reprokit.bundle import store
        from reprokit.failure.recognise import failure_from_text
        from reprokit.failure.signature import same_failure

        seen = failure_from_text(done.stderr)
        is_same = bool(seen) and same_failure(store.load(Path(folder, "original.yaml")).failure, seen)
    text = Path(candidate).read_text(errors="replace") if is_same else None
    with open(Path(folder, "tests.jsonl"), "a") as log:
        log.write(json.dumps({"cpu": times.children_user + times.children_system, "text": text}) + "\n")
    sys.exit(not is_same)


def largest_tensor(kernels):
    """(elements, shape). An empty axis counts as 1, or it would hide how large the others are."""
    scripts = "\n".join(kernel.script or "" for kernel in kernels)
    shapes = [
        [*map(int, re.findall(r"\d+", text))] for text in re.findall(r"R\.Tensor\(\(([\d, ]*)\)", scripts)
    ]
    return max(((math.prod(max(n, 1) for n in shape), shape) for shape in shapes), default=(math.inf, []))


def cpu_of_tree(pid):
    import psutil

    leader, total = psutil.Process(pid), 0.0
    for process in [leader, *leader.children(recursive=True)]:
        with contextlib.suppress(psutil.Error):
            total += sum(process.cpu_times()[:4])
    return total


def run_reprokit(folder):
    from reprokit.bundle import store

    before, started = os.times(), time.monotonic()
    command = [sys.executable, "-c", SHRINK_AND_PRINT_EVERY_UPDATE]
    with subprocess.Popen(
        command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as run:
        best = None
        for line in run.stderr:
            if (found := re.match(r"Still fails at (.*) \((\d+) trials?\)", line)) and found[1] != best:
                best = found[1]
                reached = {
                    "trials": int(found[2]),
                    "cpu": cpu_of_tree(run.pid),
                    "wall": time.monotonic() - started,
                }
    after, bundle = os.times(), store.load(folder / "repro.yaml")
    whole = {
        "trials": bundle.shrink.trials,
        "cpu": sum(after[2:4]) - sum(before[2:4]),
        "wall": after[4] - before[4],
    }
    return {"size": largest_tensor(bundle.kernels), **reached, "whole": whole}


def run_shrinkray(program, folder, script, python, goal, most_cpu):
    import psutil

    from reprokit.bundle import store
    from reprokit.execute.forked import ForkedBackend
    from reprokit.execute.run import run_trial
    from reprokit.resources import cores
    from reprokit.runtime.interpreters import interpreter_runtime
    from reprokit.system import kill_tree

    bundle, log = store.load(folder / "original.yaml"), folder / "tests.jsonl"
    log.touch()
    error = bundle.failure.type.rpartition(".")[2]
    test = shlex.join([sys.executable, os.path.abspath(__file__), "--test", str(folder), python, error])
    options = ["--no-llm", "--no-history", "--assume-deterministic", "--ui=basic", "--input-type=arg"]
    command = [program, *options, f"--parallelism={cores()}", test, script.name]
    started, sizes, cpu = time.monotonic(), {None: largest_tensor(bundle.kernels)}, 0.0
    run = subprocess.Popen(command, cwd=folder, stdout=subprocess.DEVNULL, start_new_session=True)
    try:
        with ForkedBackend() as forked:
            while run.poll() is None and cpu < most_cpu and min(sizes.values())[0] > goal[0]:
                time.sleep(1)
                tests = [json.loads(line) for line in log.read_text().split("\n")[:-1]]
                cpu = sum(test["cpu"] for test in tests) + sum(psutil.Process(run.pid).cpu_times()[:2])
                for text in {test["text"] for test in tests} - sizes.keys():
                    form = bundle.reproducer.model_copy(update={"files": {script.name: text}})
                    outcome = run_trial(form, interpreter_runtime(python), forked, probe={"kernels": True})
                    sizes[text] = largest_tensor(outcome.kernels)
    finally:
        kill_tree(run.pid)
        run.wait()
    wall = time.monotonic() - started
    return {
        "size": min(sizes.values()),
        "trials": len(tests),
        "failing": len(sizes) - 1,
        "cpu": cpu,
        "wall": wall,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("cases", nargs="+", metavar="CASE.py=PYTHON")
    parser.add_argument("--shrinkray", default="shrinkray")
    parser.add_argument("--times", type=float, default=10)
    arguments = parser.parse_args()
    for case in arguments.cases:
        name, _, python = case.partition("=")
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            script = Path(shutil.copy(name, folder))
            capture = [
                sys.executable,
                "-m",
                "reprokit",
                "capture",
                "--no-shrink",
                "--python",
                python,
                script.name,
            ]
            subprocess.run(capture, cwd=folder, check=True, capture_output=True)
            shutil.copy(folder / "repro.yaml", folder / "original.yaml")
            ours = run_reprokit(folder)
            print(script.stem, "reprokit", json.dumps(ours), flush=True)
            theirs = run_shrinkray(
                arguments.shrinkray, folder, script, python, ours["size"], arguments.times * ours["cpu"]
            )
            print(script.stem, "shrinkray", json.dumps(theirs), f"load {os.getloadavg()[1]:.1f}", flush=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--test"]:
        interestingness_test(*sys.argv[2:])
    main()
