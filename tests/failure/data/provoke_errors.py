"""Misuses the installed TVM in many ways, and prints each traceback by name as JSON."""

import json
import traceback

import numpy as np
import tvm
from tvm import relax, te, tirx, topi
from tvm.relax import op
from tvm.s_tir import Schedule

TensorType = getattr(relax, "TensorStructInfo", None) or relax.TensorType


def tensor(*shape, dtype="float32"):
    return relax.Var("x", TensorType(shape, dtype))


def emit(operator, *inputs):
    builder = relax.BlockBuilder()
    with builder.function("main", list(inputs)):
        builder.emit_func_output(builder.emit(operator(*inputs)))
    return builder.get()


def elementwise(operation=lambda value: value + 1):
    x = te.placeholder((8, 8), name="x")
    return te.create_prim_func([x, te.compute((8, 8), lambda i, j: operation(x[i, j]), name="y")])


def schedule(step):
    scheduled = Schedule(elementwise())
    block = scheduled.get_sblock("y")
    step(scheduled, block, *scheduled.get_loops(block))


def launch(*arrays):
    tirx.build(elementwise(), target="llvm")(*map(tvm.runtime.tensor, arrays))


def run_in_vm(array):
    machine = relax.VirtualMachine(relax.build(emit(op.abs, tensor(2, 3)), "llvm"), tvm.cpu())
    machine["main"](tvm.runtime.tensor(array))


def zeros(*shape, dtype="float32"):
    return np.zeros(shape, dtype)


n, f = tirx.Var("n", "int32"), tirx.Var("f", "float32")

MISUSES = {
    "add_dtypes": lambda: emit(op.add, tensor(2, dtype="int32"), tensor(2, dtype="int64")),
    "add_shapes": lambda: emit(op.add, tensor(2, 3), tensor(2, 4)),
    "matmul_shapes": lambda: emit(op.matmul, tensor(2, 3), tensor(4, 5)),
    "matmul_dtypes": lambda: emit(op.matmul, tensor(2, 3), tensor(3, 5, dtype="float16")),
    "softmax_of_integers": lambda: emit(op.nn.softmax, tensor(2, 3, dtype="int32")),
    "exp_of_integers": lambda: emit(op.exp, tensor(2, 3, dtype="int32")),
    "log_of_integers": lambda: emit(op.log, tensor(2, 3, dtype="int32")),
    "reshape": lambda: emit(lambda x: op.reshape(x, (5,)), tensor(2, 3)),
    "sum_axis": lambda: emit(lambda x: op.sum(x, 5), tensor(2, 3)),
    "concat_dtypes": lambda: emit(lambda *xs: op.concat(list(xs)), tensor(2), tensor(2, dtype="int32")),
    "concat_shapes": lambda: emit(lambda *xs: op.concat(list(xs)), tensor(2, 3), tensor(2, 4)),
    "take_floats": lambda: emit(lambda x, y: op.take(x, y, 0), tensor(2, 3), tensor(2)),
    "where_floats": lambda: emit(lambda x: op.where(x, x, x), tensor(2, 3)),
    "conv_channels": lambda: emit(op.nn.conv2d, tensor(1, 3, 8, 8), tensor(4, 2, 3, 3)),
    "conv_rank": lambda: emit(op.nn.conv2d, tensor(3, 8, 8), tensor(4, 2, 3, 3)),
    "permute_twice": lambda: emit(lambda x: op.permute_dims(x, [0, 0]), tensor(2, 3)),
    "abs_of_tuple": lambda: emit(lambda x: op.abs(relax.Tuple([x])), tensor(2, 3)),
    "add_string": lambda: op.add(tensor(2), "a"),
    "int_from_list": lambda: tirx.IntImm("int32", [1]),
    "int_too_large": lambda: tirx.IntImm("int8", 300),
    "float_too_large": lambda: tirx.FloatImm("float16", 1e9),
    "float_of_int_type": lambda: tirx.FloatImm("int32", 1.0),
    "add_node": lambda: tirx.Add(n, f),
    "shift_float": lambda: f << 1,
    "divide_by_zero": lambda: tirx.const(1, "int32") // 0,
    "select_on_integer": lambda: tirx.Select(n, 1, 2),
    "branch_on_integer": lambda: tirx.if_then_else(n, 1, 2),
    "lanes": lambda: tirx.Broadcast(n, 4) + tirx.Broadcast(n, 8),
    "reinterpret": lambda: tirx.reinterpret("float16", n),
    "least_handle": lambda: tirx.min_value("handle"),
    "infinite_integer": lambda: tirx.infinity("int32"),
    "clz_of_floats": lambda: tirx.build(elementwise(tirx.clz), target="llvm"),
    "unbound_cuda": lambda: tirx.build(elementwise(), target="cuda"),
    "fuse": lambda: schedule(lambda s, block, i, j: s.fuse(j, i)),
    "split": lambda: schedule(lambda s, block, i, j: s.split(i, [2, 2])),
    "inline": lambda: schedule(lambda s, block, i, j: s.compute_inline(block)),
    "rfactor": lambda: schedule(lambda s, block, i, j: s.rfactor(i, 0)),
    "launch_shape": lambda: launch(zeros(8, 4), zeros(8, 8)),
    "launch_dtype": lambda: launch(zeros(8, 8, dtype="int32"), zeros(8, 8)),
    "launch_count": lambda: launch(zeros(8, 8)),
    "vm_shape": lambda: run_in_vm(zeros(2, 4)),
    "vm_dtype": lambda: run_in_vm(zeros(2, 3, dtype="int32")),
    "topi_broadcast": lambda: topi.add(te.placeholder((2, 3)), te.placeholder((2, 4))),
    "topi_squeeze": lambda: topi.squeeze(te.placeholder((2, 3)), 0),
}

tracebacks = {}
for name, misuse in MISUSES.items():
    try:
        misuse()
    except Exception:
        tracebacks[name] = traceback.format_exc(chain=False)
print(json.dumps(tracebacks))
