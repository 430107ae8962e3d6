"""An int8 product for Vulkan, scheduled as the tuner did it: 16 lanes are fetched at once, and SPIR-V refuses."""

import tvm
from tvm import te

K, N = 256, 64

x = te.placeholder((1, K), "int8", "x")
w = te.placeholder((K, N), "int8", "w")
k = te.reduce_axis((0, K), "k")
y = te.compute((1, N), lambda i, j: te.sum(x[i, k].astype("int16") * w[k, j].astype("int16"), axis=k), "y")

sch = tvm.tir.Schedule(te.create_prim_func([x, w, y]))
block = sch.get_block("y")
row, column, _ = sch.get_loops(block)
sch.bind(row, "blockIdx.x")
sch.bind(column, "threadIdx.x")
fetch = sch.cache_read(block, 0, "shared")
sch.compute_at(fetch, column)
sch.vectorize(sch.split(sch.get_loops(fetch)[-1], [None, 16])[1])

features = ["supports_int8", "supports_int16", "supports_8bit_buffer", "supports_16bit_buffer"]
target = {"kind": "vulkan", "supports_storage_buffer_storage_class": True, **dict.fromkeys(features, True)}
tvm.tir.build(sch.mod, target=tvm.target.Target(target, host="llvm"))
print("ok")
