"""Measure `reprokit bisect` on real history, one bundle after another.

    python benchmarks/bisect_history.py CLONE OLD..NEW a.yaml b.yaml --baseline CPU_SECONDS

Each bundle starts from an empty cache, unless --cache names one to keep using. CPU-seconds count every
child process, so unlike wall time they change little when the machine is busy. `bisect_baseline.py`
gives the baseline. The bundles run on the host, and are not changed.

For a bundle that `fixes.py` made, the test's own file is hidden from the hints, and the true fix is printed too.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

# The first argument is the file to hide.
REPROKIT = """
import sys
from reprokit.bisect import changes
from reprokit.cli import main
hidden, patches_in = sys.argv.pop(1), changes.patches_in
changes.patches_in = lambda text: (patch for patch in patches_in(text) if patch[0] != hidden)
main()
"""


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def reprokit(cache, *arguments, hidden=""):
    variables = {**os.environ, "REPROKIT_CACHE": str(cache)}
    command = [sys.executable, "-c", REPROKIT, hidden, *arguments, "--json"]
    done = subprocess.run(command, env=variables, stdout=subprocess.PIPE)
    return json.loads(done.stdout) if done.stdout else sys.exit(done.returncode)


def measure(bundle, options, folder):
    cache, copy = options.cache or folder / "cache", shutil.copy(bundle, folder)
    case_file = bundle.with_name("case.json")
    case = json.loads(case_file.read_text()) if case_file.exists() else {}
    arguments = ("bisect", options.range, copy, "--repo", options.repository, "--trust", "--backend=venv")
    cpu, wall = cpu_seconds(), time.monotonic()
    found = reprokit(cache, *arguments, hidden=case.get("test", ""))
    return {
        "bundle": str(bundle),
        "fix": case.get("commit", "")[:10],
        "direction": found["direction"],
        "culprit": (found["culprit"] or "")[:10],
        "probes": len(found["probes"]),
        "builds": found["builds"],
        "cpu_seconds": round(cpu_seconds() - cpu),
        "wall_seconds": round(time.monotonic() - wall),
        "load": round(os.getloadavg()[1], 1),
        "gigabytes": round(reprokit(cache, "cache", "list")["bytes"] / 1e9, 2),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("repository")
    parser.add_argument("range")
    parser.add_argument("bundles", type=Path, nargs="+")
    parser.add_argument("--baseline", type=float, help="CPU-seconds of a plain git bisect")
    parser.add_argument("--cache", type=Path)
    options = parser.parse_args()
    rows = []
    for bundle in options.bundles:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(measure(bundle, options, Path(folder)))
        print(json.dumps(rows[-1]), flush=True)
    median = statistics.median(row["cpu_seconds"] for row in rows)
    ratio = f", {options.baseline / median:.1f} times less than the baseline" if options.baseline else ""
    print(f"median: {median:.0f} CPU-seconds{ratio}")


if __name__ == "__main__":
    main()
