"""Written for 0.21. The inner `step` is a new name there, and leaves the outer one as it was."""
import numpy as np
import tvm

LENGTH = 4
KERNEL = f"""
@T.prim_func
def main(out: T.Buffer(({LENGTH},), "int32"), start: T.int32):
    first: T.int32 = start + 1
    step = first - 5
    for i in range({LENGTH}):
        step = step + 1
        out[i] = step
    for i in range({LENGTH}):
        with T.block("fill"):
            vi = T.axis.spatial({LENGTH}, i)
            out[vi] = first + vi * step
"""
out = tvm.nd.array(np.zeros(LENGTH, "int32"))
tvm.compile(tvm.script.from_source(KERNEL), "llvm")(out, 6)
print(out.numpy().tolist())
