"""Make the faulty models for models.py. This runs in an interpreter that has TVM and onnx.

    python models_make.py planted FOLDER SEED COUNT MOST_NODES
    python models_make.py minilm|resnet FOLDER WEIGHTS

Each model goes in a folder of its own, as model.onnx and inputs.npz. Its faulty node is named `planted`.
"""

import json
import os
import random
import signal
import sys
import warnings
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from onnx.reference import ReferenceEvaluator

WIDTH = 16
ERROR, WRONG = 1, 2


def save(folder, model, inputs, **facts):
    folder.mkdir(parents=True)
    onnx.save(model, folder / "model.onnx")
    np.savez(folder / "inputs.npz", **inputs)
    (folder / "truth.json").write_text(
        json.dumps({"nodes": len(model.graph.node), "opset": model.opset_import[0].version, **facts})
    )


class Graph:
    def __init__(self):
        self.nodes, self.weights = [], []

    def add(self, operator, *inputs, name=None, **attributes):
        output = f"t{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], name or output, **attributes))
        return output

    def weight(self, values, dtype="float32"):
        self.weights.append(numpy_helper.from_array(np.asarray(values, dtype), f"w{len(self.weights)}"))
        return self.weights[-1].name

    def model(self, inputs, output, shape, opsets):
        typed = [
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(x.dtype), x.shape)
            for name, x in inputs.items()
        ]
        result = helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)
        graph = helper.make_graph(self.nodes, "model", typed, [result], self.weights)
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)


def is_plain(case):
    inputs, outputs = case.data_sets[0]
    tensors = all(
        isinstance(x, np.ndarray) and x.dtype.kind in "fiub" and x.dtype.isbuiltin == 1 and 0 < x.size < 5000
        for x in (*inputs, *outputs)
    )
    tensors = tensors and all(entry.type.HasField("tensor_type") for entry in case.model.graph.input)
    opsets = case.model.opset_import
    is_standard = len(opsets) == 1 and not opsets[0].domain and opsets[0].version >= 13
    return len(case.model.graph.node) == 1 and is_standard and tensors and np.isfinite(outputs[0]).all()


def how_it_fails(case):
    """0 if this TVM gets the case right, or if ONNX's own reference does not. In a fork, which may crash."""
    import tvm
    from tvm.relax.frontend.onnx import from_onnx

    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        return max(status, 0)
    signal.alarm(120)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    (inputs, (want, *others)), status = case.data_sets[0], 0
    try:
        feeds = dict(zip((entry.name for entry in case.model.graph.input), inputs, strict=True))
        np.testing.assert_allclose(ReferenceEvaluator(case.model).run(None, feeds)[0], want, 1e-3, 1e-5)
        status = ERROR
        machine = tvm.relax.VirtualMachine(tvm.compile(from_onnx(case.model), target="llvm"), tvm.cpu())
        result = machine["main"](*map(tvm.runtime.tensor, inputs))
        status = 0
        got = (result[0] if others else result).numpy()
        status = WRONG * (got.shape == want.shape and not np.allclose(got, want, rtol=1e-2, atol=1e-3))
    finally:
        os._exit(status)


def plant(case, size, rng):
    """A random residual network. The case's own inputs depend on it, and its output goes back into it."""
    graph, (given, (want, *_)) = Graph(), case.data_sets[0]
    inputs = {"x": rng.standard_normal((1, WIDTH)).astype("float32")}

    def grow(tip, until):
        recent = [tip]
        while len(graph.nodes) < until:
            operator = rng.choice(["MatMul", "Tanh", "Sigmoid", "Relu", "Neg", "Mul"])
            sizes = {"MatMul": (WIDTH, WIDTH), "Mul": (WIDTH,)}
            weights = [graph.weight(rng.standard_normal(sizes[operator]) / 8)] if operator in sizes else []
            branch = graph.add(operator, recent[rng.integers(len(recent))], *weights)
            small = graph.add("Mul", graph.add("Tanh", branch), graph.weight([0.1]))
            recent = [*recent[-3:], graph.add("Add", recent[-1], small)]
        return recent[-1]

    tip = grow("x", rng.integers(1, size - 12))
    zero = graph.add("MatMul", tip, graph.weight(np.zeros((WIDTH, 1))))
    zero, names = graph.add("Reshape", zero, graph.weight([1], "int64")), {"": ""}
    for entry, values in zip(case.model.graph.input, given, strict=True):
        name = names[entry.name] = f"in{len(inputs)}"
        inputs[name] = values
        if values.dtype == "float32" and values.ndim:
            names[entry.name] = graph.add("Add", name, zero)
    node = onnx.NodeProto()
    node.CopyFrom(case.model.graph.node[0])
    node.name, node.input[:] = "planted", [names[name] for name in node.input]
    node.output[:] = [name and f"planted{at}" for at, name in enumerate(node.output)]
    graph.nodes.append(node)
    flat = graph.add("Cast", next(filter(None, node.output)), to=TensorProto.FLOAT)
    flat = graph.add("Reshape", flat, graph.weight([1, want.size], "int64"))
    scale = max(float(np.abs(want.astype("float64")).max()), 1e-3)
    back = graph.add("MatMul", flat, graph.weight(rng.standard_normal((want.size, WIDTH)) / scale))
    tip = grow(graph.add("Add", tip, back), size - 3)
    return graph.model(inputs, tip, [1, WIDTH], case.model.opset_import), inputs


def planted(folder, seed, count, most_nodes):
    from onnx.backend.test.case.node import collect_testcases

    warnings.simplefilter("ignore")
    cases, rng = list(filter(is_plain, collect_testcases())), np.random.default_rng(seed)
    random.Random(seed).shuffle(cases)
    room, failing = {WRONG: (count + 1) // 2, ERROR: count // 2}, {WRONG: [], ERROR: []}
    for case in cases:
        if all(len(failing[kind]) >= room[kind] for kind in room):
            break
        if kind := how_it_fails(case):
            failing[kind].append(case)
    for kind, found in failing.items():
        # A wheel gets few cases wrong, so each may be planted in several models.
        for at, case in enumerate(islice(cycle(found), room[kind])):
            size = round(np.exp(rng.uniform(np.log(20), np.log(most_nodes))))
            facts = {"operator": case.model.graph.node[0].op_type, "wrong_numbers": kind == WRONG}
            save(folder / f"{case.name}-{at}", *plant(case, size, rng), **facts)


def faulty(name):
    """TVM 0.25 forgets the absolute value in LpPool with p=1."""
    return helper.make_node("LpPool", [f"{name}.before"], [name], "planted", kernel_shape=[1], p=1)


def minilm(folder, path):
    model = onnx.load(path)
    nodes = list(model.graph.node)
    at = next(at for at, node in enumerate(nodes) if node.name.endswith("layer.3/output/dense/Add"))
    name = nodes[at].output[0]
    nodes[at].output[0] = f"{name}.before"
    model.graph.node.insert(at + 1, faulty(name))
    tokens = np.random.default_rng(0).integers(1000, 20000, (1, 32))
    inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": tokens * 0}
    save(folder / "minilm", model, inputs, operator="LpPool", wrong_numbers=True)


def resnet(folder, path):
    from safetensors.numpy import load_file

    saved, graph = load_file(path), Graph()

    def convolve(x, conv, norm, stride=1):
        side = saved[f"{conv}.weight"].shape[-1]
        weight = graph.weight(saved[f"{conv}.weight"])
        x = graph.add("Conv", x, weight, strides=[stride] * 2, pads=[side // 2] * 4)
        parts = (saved[f"{norm}.{part}"] for part in ("weight", "bias", "running_mean", "running_var"))
        return graph.add("BatchNormalization", x, *map(graph.weight, parts))

    x = graph.add("Relu", convolve("image", "conv1", "bn1", 2))
    x = graph.add("MaxPool", x, kernel_shape=[3, 3], strides=[2, 2], pads=[1] * 4)
    for block in (f"layer{layer}.{index}" for layer in range(1, 5) for index in range(2)):
        narrows = f"{block}.downsample.0.weight" in saved
        y = graph.add("Relu", convolve(x, f"{block}.conv1", f"{block}.bn1", 1 + narrows))
        y = convolve(y, f"{block}.conv2", f"{block}.bn2")
        if block == "layer3.0":
            y = graph.add("LpPool", y, name="planted", kernel_shape=[1, 1], p=1)
        x = convolve(x, f"{block}.downsample.0", f"{block}.downsample.1", 2) if narrows else x
        x = graph.add("Relu", graph.add("Add", x, y))
    x = graph.add("Flatten", graph.add("GlobalAveragePool", x))
    x = graph.add("Gemm", x, graph.weight(saved["fc.weight"]), graph.weight(saved["fc.bias"]), transB=1)
    inputs = {"image": np.random.default_rng(0).standard_normal((1, 3, 224, 224)).astype("float32")}
    model = graph.model(inputs, x, [1, 1000], [helper.make_opsetid("", 18)])
    save(folder / "resnet", model, inputs, operator="LpPool", wrong_numbers=True)


if __name__ == "__main__":
    kind, folder, *rest = sys.argv[1:]
    if kind == "planted":
        planted(Path(folder), *map(int, rest))
    else:
        {"minilm": minilm, "resnet": resnet}[kind](Path(folder), *rest)
