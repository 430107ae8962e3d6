"""Runs a kernel on a Vulkan device. Its first check passes, and its second asks more than float32 can give."""

import numpy as np
import tvm
from tvm import te

N = 128

a = te.placeholder((N,), "float32", "a")
b = te.compute((N,), lambda i: a[i] + 1.0, "b")
sch = tvm.tir.Schedule(te.create_prim_func([a, b]))
blocks, threads = sch.split(sch.get_loops(sch.get_block("b"))[0], [None, 32])
sch.bind(blocks, "blockIdx.x")
sch.bind(threads, "threadIdx.x")
kernel = tvm.tir.build(sch.mod, target=tvm.target.Target("vulkan", host="llvm"))

device = tvm.vulkan(0)
data = np.linspace(0, 1, N).astype("float32")
out = tvm.nd.array(np.zeros(N, "float32"), device)
kernel(tvm.nd.array(data, device), out)
np.testing.assert_array_equal(out.numpy(), data + 1)
np.testing.assert_array_equal(out.numpy(), data.astype("float64") + 1)
