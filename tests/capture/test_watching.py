"""What the probe sees inside real TVM, and that it changes nothing."""

import shutil

import pytest
from conftest import CASES, FFI
from plain_scripts import capture, replay

from reprokit.bundle import store

PRELUDE = """
import numpy as np
import tvm
from tvm import te

def scatter(n):
    index, x = te.placeholder((n,), "int32", "index"), te.placeholder((n,), "float32", "x")
    return te.create_prim_func([index, x, te.compute((n,), lambda i: x[index[i]], "y")])
"""

UNDISTURBED = """
import pickle
import tvm_ffi
from tvm import s_tir

events = []

@tvm.instrument.pass_instrument
class Mine:
    def enter_pass_ctx(self): events.append("enter")
    def exit_pass_ctx(self): events.append("exit")

@tvm.register_global_func("tvm_callback_cuda_postproc")
def mine(code, target): return code + "// mine\\n"

schedule = s_tir.Schedule(scatter(32))
schedule.bind(schedule.get_loops(schedule.get_sblock("y"))[0], "threadIdx.x")
with tvm.transform.PassContext(instruments=[Mine()], config={"tirx.disable_vectorize": True}):
    cuda = tvm.compile(schedule.mod, target=tvm.target.Target({"kind": "cuda", "arch": "sm_80"}))
assert cuda.mod.imports[0].inspect_source().endswith("// mine\\n") and events == ["enter", "exit"]
assert not tvm.transform.PassContext.current().instruments
assert pickle.loads(pickle.dumps(tvm.tirx.build)) is tvm.tirx.build

kernel = tvm.compile(scatter(300), target="llvm")["main"]
assert isinstance(kernel, tvm_ffi.Function)
x = np.full(300, 2, "float32"); x[0] = np.nan
kernel(*map(tvm.runtime.tensor, (np.arange(300, dtype="int32"), x, np.zeros(300, "float32"))))
raise SystemExit("reached the end")
"""


@pytest.mark.slow
@pytest.mark.parametrize("version", FFI)
def test_kernels_and_arguments_are_seen_and_nothing_is_disturbed(version, tvm_python, tmp_path, monkeypatch):
    bundle = capture(tmp_path, monkeypatch, PRELUDE + UNDISTURBED, python=tvm_python(version)).bundle
    assert bundle.failure.message == "reached the end"
    launched, cuda = bundle.kernels
    index, x, _ = launched.arguments
    assert (index.dtype, index.shape, index.device, index.values) == ("int32", [300], "cpu", list(range(300)))
    assert (x.values, x.statistics.nan, x.statistics.max) == (None, 1, 2)
    assert "__global__" in cuda.sources["cuda"] and cuda.sources["cuda"].endswith("// mine\n")
    assert "sm_80" in cuda.target and "thread_binding" in cuda.script
    assert cuda.pass_config["tirx.disable_vectorize"] in ("True", "1")
    environment = bundle.environment
    assert (environment.tvm.version, environment.packages["apache-tvm-ffi"]) == (version, FFI[version])
    assert environment.tvm.commit and environment.llvm and "numpy" in environment.packages
    flags = {name: flag.value for name, flag in environment.build_flags.items()}
    assert (flags["USE_LLVM"], flags["USE_CUDA"], flags["USE_VULKAN"]) == ("ON", "ON", "OFF")
    assert "USE_NCCL" not in flags, "that comes only from the constants in libinfo()"


@pytest.mark.slow
def test_of_many_kernels_the_one_that_crashed_is_kept_with_its_arguments(tvm_python, tmp_path, monkeypatch):
    script = """
first = tvm.compile(scatter(3), target="llvm")
for n in range(4, 20):
    tvm.compile(scatter(n), target="c")
first(*map(tvm.runtime.tensor, (np.array([0, -2**31, 2**31 - 1], "int32"), *np.zeros((2, 3), "float32"))))
"""
    monkeypatch.setattr("reprokit.execute.native.has_gdb", lambda: False)
    bundle = capture(tmp_path, monkeypatch, PRELUDE + script, python=tvm_python()).bundle
    assert (bundle.failure.type, bundle.failure.stage) == ("SIGSEGV", "launch")
    assert bundle.kernels[0].arguments[0].values == [0, -(2**31), 2**31 - 1]
    assert "T.Buffer((3,)" in bundle.kernels[0].script
    assert (len(bundle.kernels), bundle.kernels_left_out) == (8, 9)


def test_a_crash_names_its_pass_and_keeps_the_ir_going_in(tvm_python, tmp_path, monkeypatch):
    script = """
import ctypes

@tvm.transform.module_pass(opt_level=0, name="Forgiven")
def forgiven(mod, context): raise ValueError("caught")

@tvm.transform.module_pass(opt_level=0, name="Mark")
def mark(mod, context): return mod.with_attr("marked", 1)

@tvm.transform.module_pass(opt_level=0, name="Fatal")
def fatal(mod, context): ctypes.string_at(8)

mod = tvm.IRModule({"main": scatter(4)})
try: forgiven(mod)
except ValueError: pass
tvm.transform.Sequential([mark, fatal])(mod)
"""
    bundle = capture(tmp_path, monkeypatch, PRELUDE + script, python=tvm_python()).bundle
    assert (bundle.failure.kind, bundle.failure.stage, bundle.failure.pass_name) == ("crash", "pass", "Fatal")
    assert "marked" in bundle.kernels[0].failing_pass_input


@pytest.mark.slow
def test_invalid_cuda_is_a_failure_even_where_tvm_runs_no_compiler(tvm_python, tmp_path, monkeypatch):
    if not shutil.which("nvcc") or shutil.which("nvidia-smi"):
        pytest.skip("this needs nvcc, and no driver")
    script = (CASES / "cuda_half_sinh_nvcc.py").read_text().partition("with tempfile")[0]
    failure = capture(tmp_path, monkeypatch, script, python=tvm_python()).bundle.failure
    assert (failure.stage, failure.message) == ("cuda-compiler", 'identifier "hsinh" is undefined')
    assert replay(tmp_path, tvm_python()).verdict == "reproduced"


@pytest.mark.slow
def test_a_tvm_that_does_not_import(tvm_python, cli, tmp_path, monkeypatch):
    python = tvm_python("0.25.0.post1", ffi="0.1.16")
    bundle = capture(tmp_path, monkeypatch, "import tvm", python=python).bundle
    assert (bundle.failure.stage, bundle.environment.tvm.version) == ("import", "0.25.0.post1")
    shown = cli("env", "--python", python).stdout
    assert "does not import" in shown and "[ffi-mismatch]" in shown


@pytest.mark.slow
def test_of_two_launches_the_later_kernel_is_shown(cli, tvm_python, tmp_path):
    from reprokit.report.targets import kernels_of_interest

    (tmp_path / "two.py").write_text(
        "import numpy as np, tvm\nfrom tvm import te\n"
        "def build(name):\n"
        "    a = te.placeholder((4,))\n"
        "    b = te.compute((4,), lambda i: a[i] + 1, name=name)\n"
        "    return tvm.compile(te.create_prim_func([a, b]), target='llvm')\n"
        "x = tvm.runtime.tensor(np.zeros(4, 'float32'))\n"
        "y = tvm.runtime.tensor(np.zeros(4, 'float32'))\n"
        "second, first = build('launched_second'), build('launched_first')\n"
        "first(x, y)\nsecond(x, y)\nnp.testing.assert_allclose(y.numpy(), 0)\n"
    )
    assert cli("capture", "--no-shrink", "--python", tvm_python(), "two.py", cwd=tmp_path).returncode == 0
    assert "launched_second" in kernels_of_interest(store.load(tmp_path / "repro.yaml"))[0].script
