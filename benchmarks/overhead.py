"""What reprokit adds to a run, as ratios of interleaved runs on this machine.

python benchmarks/overhead.py PYTHON_WITH_TVM SCRIPT [SCRIPT ...] [--docker] [--cold]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

REPROKIT = [sys.executable, "-m", "reprokit"]


def seconds(command: list[str], folder: str, expected: set[int], **variables: str) -> float:
    started = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env={**os.environ, **variables}, capture_output=True, text=True
    )
    if done.returncode not in expected:
        sys.exit(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - started


def measure(python: str, script: Path, options: argparse.Namespace) -> None:
    replay = [*REPROKIT, "replay", "--backend"]
    commands = {
        "plain": [python, str(script)],
        "capture": [*REPROKIT, "capture", "--no-shrink", "--force", "--python", python, str(script)],
        "host replay": [*replay, "venv"],
        **({"container replay": [*replay, "docker"]} if options.docker else {}),
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(1 + options.rounds):
            for name, command in commands.items():
                times[name].append(seconds(command, folder, {1, -11} if name == "plain" else {0}))
        plain, *others = (statistics.median(values[1:]) for values in times.values())
        ratios = ", ".join(
            f"{name} {value / plain:.2f}x" for name, value in zip(list(times)[1:], others, strict=True)
        )
        print(f"{script.name}: plain {plain:.2f} s; {ratios}", flush=True)
        if options.cold:
            empty = {"REPROKIT_CACHE": f"{folder}/cache", "UV_CACHE_DIR": f"{folder}/cache/downloads"}
            cold = seconds([*replay, "venv", "--trust", "--tvm", "all"], folder, {0}, **empty)
            print(f"  --tvm all from an empty cache: {cold:.0f} s, {cold / plain:.0f}x", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("python")
    parser.add_argument("scripts", nargs="+", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    for flag in ("--docker", "--cold"):
        parser.add_argument(flag, action="store_true")
    arguments = parser.parse_args()
    # Cached runtimes have bytecode. A plain run without it would be slow, and flatter every ratio.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for path in arguments.scripts:
        measure(os.path.abspath(arguments.python), path.resolve(), arguments)
