import subprocess

import pytest

from reprokit.bundle.generated import comparable

BUILD = """
import sys
from tvm import te, tirx
x = te.placeholder((64,), name="x")
y = te.compute((64,), lambda i: getattr(tirx, sys.argv[1])(x[i]), name="y")
print(tirx.build(te.create_prim_func([x, y]), target="llvm").inspect_source("ll"))
"""


@pytest.mark.slow
def test_llvm_differs_only_when_the_kernel_does(tvm_python):
    first, again, other = (
        subprocess.check_output([tvm_python(), "-c", BUILD, name], text=True)
        for name in ("exp", "exp", "log")
    )
    assert comparable(first) == comparable(again)
    assert "@llvm.exp" in comparable(first) and "@llvm.log" in comparable(other)
    assert "!dbg" in first and "!dbg" not in comparable(first) and "0x" not in comparable(first)
