"""How often `capture` names the faulty operator in a model, and what that costs.

    python benchmarks/models.py planted --seed 1 --count 60 --polygraphy 10
    python benchmarks/models.py minilm      # from Xenova/all-MiniLM-L6-v2
    python benchmarks/models.py resnet      # from timm/resnet18.a1_in1k

`planted` puts ONNX conformance cases that the wheel really fails into random models. The other two put a
faulty LpPool into a pretrained network. Times are CPU seconds, and include the capture itself. Linux only.
"""

import argparse
import contextlib
import json
import math
import random
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

from reprokit.runtime.packages import install

WHEELS = {"planted": "0.26.0", "minilm": "0.25.0.post1", "resnet": "0.25.0.post1"}
FFI = {"0.26.0": "0.1.16", "0.25.0.post1": "0.1.12"}
# It runs the model with onnxruntime, which lags behind onnx.
NEWEST_OPSET_FOR_POLYGRAPHY = 23
WEIGHTS = {
    "minilm": ("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"),
    "resnet": ("timm/resnet18.a1_in1k", "model.safetensors"),
}
SCRIPT = """\
import numpy as np
import onnx
import tvm
from onnx.reference import ReferenceEvaluator
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model, inputs = onnx.load("model.onnx"), dict(np.load("inputs.npz"))
mod = from_onnx(model, {name: list(x.shape) for name, x in inputs.items()})
vm = relax.VirtualMachine(tvm.compile(mod, target="llvm"), tvm.cpu())
got = vm["main"](*map(tvm.runtime.tensor, inputs.values())).numpy()
np.testing.assert_allclose(got, ReferenceEvaluator(model).run(None, inputs)[0], rtol=1e-3, atol=1e-3)
"""
# The check that Polygraphy needs someone to write. It exits 1 while the cut model still fails.
CHECK = """\
import numpy as np
import onnx
import tvm
from onnx.reference import ReferenceEvaluator
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model, values = onnx.load("polygraphy_debug.onnx"), np.load("values.npz")
inputs = {entry.name: values[entry.name] for entry in model.graph.input}
vm = relax.VirtualMachine(tvm.compile(from_onnx(model), target="llvm"), tvm.cpu())
got = vm["main"](*map(tvm.runtime.tensor, inputs.values()))
for result, entry in zip([got] if len(model.graph.output) == 1 else got, model.graph.output):
    np.testing.assert_allclose(result.numpy(), values[entry.name], rtol=1e-3, atol=1e-3)
"""
PREPARE = """\
import numpy as np, onnx
from onnx.reference import ReferenceEvaluator
model = onnx.shape_inference.infer_shapes(onnx.load("model.onnx"))
values = ReferenceEvaluator(model).run(None, dict(np.load("inputs.npz")), intermediate=True)
np.savez("values.npz", **{name: x for name, x in values.items() if name})
known = {entry.name for entry in (*model.graph.input, *model.graph.output, *model.graph.initializer)}
del model.graph.value_info[:]
model.graph.value_info.extend(
    onnx.helper.make_tensor_value_info(name, onnx.helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
    for name, x in values.items() if name and name not in known
)
onnx.save(model, "typed.onnx")
"""
SIZE = """\
import numpy as np, onnx
graph, values = onnx.load("reduced.onnx").graph, np.load("values.npz")
print(len(graph.node), sum(values[entry.name].size for entry in (*graph.input, *graph.initializer)))
"""


def measured(command, folder):
    """Exit status, CPU seconds, and the most memory in MiB that all its processes held at once."""
    with open(folder / "log.txt", "a") as log:
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=log)
    peak, seconds = 0, {}
    while process.poll() is None:
        with contextlib.suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
            # Of its own children only those that it has waited for, so nothing counts twice.
            seconds[time.monotonic()] = sum(sum(member.cpu_times()[:4]) for member in family)
        time.sleep(0.25)
    return process.returncode, round(max(seconds.values(), default=0), 1), peak >> 20


def with_reprokit(python, folder, budget):
    command = [sys.executable, "-m", "reprokit", "capture", "--force", "--python", python, *budget, "run.py"]
    status, seconds, memory = measured(command, folder)
    if status:
        return {"answer": "did not fail"}
    shown = subprocess.check_output([sys.executable, "-m", "reprokit", "show", "--json"], cwd=folder)
    found = json.loads(shown)["isolated"] or {"places": [], "inputs": []}
    names = [place["name"] for place in found["places"]]
    shapes = (re.findall(r"\d+", text.partition("[")[2]) for text in found["inputs"])
    return {
        "answer": "right"
        if names == ["planted"]
        else "with others"
        if "planted" in names
        else "wrong"
        if names
        else "none",
        "nodes_left": len(names),
        "elements": sum(math.prod(map(int, shape)) for shape in shapes) if found["inputs"] else None,
        "seconds": seconds,
        "memory": memory,
        "bundle_kib": (folder / "repro.yaml").stat().st_size >> 10,
    }


def with_polygraphy(python, folder):
    (folder / "check.py").write_text(CHECK)
    subprocess.run([python, "-c", PREPARE], cwd=folder, check=True)
    reduce = [python.parent / "polygraphy", "debug", "reduce", "typed.onnx", "-o", "reduced.onnx"]
    status, seconds, _ = measured([python, *reduce, "--check", python, "check.py"], folder)
    if status:
        return {"failed": True}
    nodes, elements = map(int, subprocess.check_output([python, "-c", SIZE], cwd=folder).split())
    return {"nodes_left": nodes, "elements": elements, "seconds": seconds}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("kind", choices=WHEELS)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=60)
    parser.add_argument("--most-nodes", type=int, default=500)
    parser.add_argument("--polygraphy", type=int, default=0, help="also reduce this many with Polygraphy")
    parser.add_argument("--budget", help="for a busy machine")
    parser.add_argument("--folder", type=Path, help="keep the models here, and reuse them")
    options = parser.parse_args()
    version, root = WHEELS[options.kind], options.folder or Path(tempfile.mkdtemp())
    more = ["huggingface-hub", "safetensors"] if options.kind in WEIGHTS else []
    more += ["polygraphy", "onnx-graphsurgeon", "onnxruntime"] if options.polygraphy else []
    wheel = [f"apache-tvm=={version}", f"apache-tvm-ffi=={FFI[version]}", "onnx"]
    python = install([*wheel, *more], label=version).python
    if not any(root.glob("*/truth.json")):
        given = [options.seed, options.count, options.most_nodes]
        if options.kind in WEIGHTS:
            download = f"import huggingface_hub as hub; print(hub.hf_hub_download{WEIGHTS[options.kind]})"
            given = [subprocess.check_output([python, "-c", download], text=True).strip()]
        maker = Path(__file__).with_name("models_make.py")
        subprocess.run([python, maker, options.kind, root, *map(str, given)], check=True)
    answers = []
    truths = sorted(root.glob("*/truth.json"))
    # Otherwise Polygraphy would get only the operators that come first in the alphabet.
    random.Random(options.seed).shuffle(truths)
    for truth in truths:
        folder, row = truth.parent, {"case": truth.parent.name, **json.loads(truth.read_text())}
        (folder / "run.py").write_text(SCRIPT)
        row |= with_reprokit(python, folder, ["--budget", options.budget] if options.budget else [])
        if options.kind in WEIGHTS:
            _, row["plain_seconds"], row["plain_memory"] = measured([python, "run.py"], folder)
        if options.polygraphy and row["opset"] <= NEWEST_OPSET_FOR_POLYGRAPHY:
            row["polygraphy"] = with_polygraphy(python, folder)
            options.polygraphy -= "failed" not in row["polygraphy"]
        answers.append(row["answer"])
        print(json.dumps(row), flush=True)
    print({answer: answers.count(answer) for answer in sorted(set(answers))})


if __name__ == "__main__":
    main()
