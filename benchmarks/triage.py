"""What triage, explain, and the capture of a crash cost in plain runs of the script, on the clock.

python benchmarks/triage.py [triage|crash] [--case NAME] [--rounds N]

A plain run is made before and after each measurement. What explain adds is the time of `triage` less that of
`triage --no-explain`. The first round only fills the cache, unless --warm. A star marks a case that was tuned on.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from reprokit.runtime.packages import install

CASES = Path(__file__).parents[1] / "tests/cases"
FFI = {"0.25.0.post1": "0.1.12", "0.26.0": "0.1.16", "0.27.0.post1": "0.1.14.post1"}
SCRIPTS = {
    "triage": {
        "tvmscript_slice_copy": "0.27.0.post1",
        "cuda_weighted_rowsum": "0.26.0",
        "adaptive_pool_wrong": "0.26.0",
        "pixel_shuffle_segfault": "0.27.0.post1",
        "cuda_row_filter": "0.27.0.post1",
        "half_mean_overflow": "0.27.0.post1",
        "gemm_tiled_cuda_vector": "0.27.0.post1",
        "pragma_none_segfault": "0.25.0.post1",
        "fix/max_bool": "0.27.0.post1",
    },
    "crash": {
        "pixel_shuffle_segfault": "0.27.0.post1",
        "save_json_segfault": "0.26.0",
        "pragma_none_segfault": "0.25.0.post1",
    },
}
TUNED_ON = {"tvmscript_slice_copy", "cuda_weighted_rowsum", "adaptive_pool_wrong", "save_json_segfault"}
COMMANDS = {"triage": [["triage", "--no-explain"], ["triage"]], "crash": [["capture", "--no-shrink"]]}


def seconds(*command: object, succeeds: bool) -> float:
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        done = subprocess.run([*map(str, command)], cwd=folder, capture_output=True, text=True)
        if (done.returncode == 0) != succeeds:
            sys.exit(f"{command} gave {done.returncode}:\n{done.stdout}{done.stderr}")
        return time.perf_counter() - started


def one_round(job: str, python: Path, script: Path) -> list[float]:
    """The seconds of a plain run, and then each command's time in plain runs."""
    plain, ours = [seconds(python, script, succeeds=False)], []
    for words in COMMANDS[job]:
        ours.append(
            seconds(sys.executable, "-m", "reprokit", *words, "--python", python, script, succeeds=True)
        )
        plain.append(seconds(python, script, succeeds=False))
    return [usual := statistics.mean(plain), *(each / usual for each in ours)]


def measure(job: str, case: str, version: str, options: argparse.Namespace) -> None:
    python = install([f"apache-tvm=={version}", f"apache-tvm-ffi=={FFI[version]}"], label=version).python
    unmeasured = 0 if options.warm else 1
    rounds = [one_round(job, python, CASES / f"{case}.py") for _ in range(unmeasured + options.rounds)]
    plain, ours, *explained = map(statistics.median, zip(*rounds[unmeasured:], strict=True))
    more = f", and explain adds {explained[0] - ours:.1f}" if explained else ""
    print(f"{job} {case}{'*' * (case in TUNED_ON)}: {ours:.2f} plain runs of {plain:.1f} s{more}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("job", nargs="?", choices=SCRIPTS)
    parser.add_argument("--case")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--warm", action="store_true", help="The cache already has these environments.")
    arguments = parser.parse_args()
    # A plain run without bytecode would be slow, and flatter every ratio.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for name in [arguments.job] if arguments.job else SCRIPTS:
        for script_name, tvm in SCRIPTS[name].items():
            if arguments.case in (None, script_name):
                measure(name, script_name, tvm, arguments)
