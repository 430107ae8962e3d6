"""The script that `reprokit capture model.onnx` runs: import, compile, run, and compare with the reference."""

import json

from reprokit.errors import InputError

DEFAULT_TARGET = "llvm"
AGREES = "TVM agrees with ONNX's reference"

_SCRIPT = '''\
"""Compile an ONNX model with TVM, run it on seeded inputs, and compare with ONNX's reference."""
import numpy as np
import onnx
import tvm
from onnx.reference import ReferenceEvaluator
from tvm import relax
from tvm.relax.frontend.onnx import from_onnx

model = onnx.load({model})
target = tvm.target.Target({target}, host="llvm")

rng = np.random.default_rng(0)
weights = {{weight.name for weight in model.graph.initializer}}
inputs = {{}}
for entry in model.graph.input:
    if entry.name not in weights:
        dtype = onnx.helper.tensor_dtype_to_np_dtype(entry.type.tensor_type.elem_type)
        # A size that the model leaves open is 2. Integers are 0 or 1, which suits indices and masks.
        shape = [dim.dim_value if dim.HasField("dim_value") else 2 for dim in entry.type.tensor_type.shape.dim]
        values = rng.integers(0, 2, shape) if dtype.kind in "iub" else rng.standard_normal(shape)
        inputs[entry.name] = np.asarray(values).astype(dtype)

mod = from_onnx(model, shape_dict={{name: list(value.shape) for name, value in inputs.items()}})
with target:
    built = tvm.compile(mod, target=target)
device = tvm.device(target.get_target_device_type(), 0)
if device.exist:
    vm = relax.VirtualMachine(built, device)
    result = vm["main"](*(tvm.runtime.tensor(value, device) for value in inputs.values()))
    results = [result] if len(model.graph.output) == 1 else list(result)
    for output, want in zip(results, ReferenceEvaluator(model).run(None, inputs)):
        got = output.numpy() if hasattr(output, "numpy") else np.array(output)
        tolerance = 1e-2 if want.dtype == "float16" else 1e-3 if want.dtype.kind == "f" else 0
        scale = np.abs(want[np.isfinite(want)].astype("float64")).max(initial=0)
        np.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance * scale)
    print("{agrees}")
else:
    print(f"It compiles. It was not run, because this machine has no {{target.kind.name}} device")
'''


def model_script(model: str, target: str | None = None) -> str:
    """`model` is the path as the script will see it. `target` is a kind, a tag, or a JSON object."""
    text = (target or DEFAULT_TARGET).strip()
    try:
        spelt = repr(json.loads(text)) if text.startswith("{") else json.dumps(text)
    except ValueError as error:
        raise InputError(f"--target {text} is not valid JSON: {error}") from None
    return _SCRIPT.format(model=json.dumps(model, ensure_ascii=False), target=spelt, agrees=AGREES)
