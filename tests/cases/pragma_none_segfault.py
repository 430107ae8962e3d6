"""Clear a buffer in a loop whose unrolling pragma was left as None."""

import tvm
from tvm.script import tirx as T


@T.prim_func(s_tir=True)
def clear(out: T.Buffer((8,), "int32")):
    for k in T.serial(8, annotations={"pragma_auto_unroll_max_step": None}):
        with T.sblock("clear"):
            vk = T.axis.spatial(8, k)
            out[vk] = 0


tvm.compile(clear, "llvm")
