"""From `capture` to the issue, on real TVM. Each effect is so large that no load on the machine can hide it."""

import shutil
import sys

import pytest
from conftest import CASES, NEWEST
from generated_repos import Repo

from reprokit import api
from reprokit.bundle.kernel import Kernel
from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.local import LocalBackend
from reprokit.execute.run import run_trial
from reprokit.execute.tools import resources_used
from reprokit.probe import nvcc
from reprokit.runtime.interpreters import interpreter_runtime
from reprokit.slowdown.benchmark import script
from reprokit.slowdown.sides import Profile

pytestmark = pytest.mark.slow
TOOK = r"took (\S+)"


@pytest.fixture
def capture(tmp_path, monkeypatch, tvm_python):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(CASES / "slow", tmp_path, dirs_exist_ok=True)

    def run(command, baseline=None, metric=TOOK, **options):
        words = baseline and baseline.split()
        options = {"python": tvm_python(), "metric": metric, "baseline": words, "budget": 3000, **options}
        return api.capture(command.split(), **options).bundle

    return run


def test_the_kernel_is_named_and_its_benchmark_is_the_reproducer(capture):
    bundle = capture("planted.py --redo b 200", "planted.py")
    assert bundle.isolated.kernel == bundle.isolated.cause("kernel").name == "layer_b"
    assert bundle.timings.swapped > 10 and bundle.timings.share(bundle.timings.parts[0]) > 0.9
    assert {name for part in bundle.timings.parts for name in part.names} >= {"layer_a", "layer_c", "relu"}
    script = bundle.reproducer.files["slow_kernel.py"]
    assert "tensor([96, 64]" in script and "layer_a" not in script
    assert "planted.py" in bundle.shrink.original.files
    issue = api.issue()
    assert issue.title.startswith("[Bug] Slowdown in kernel layer_b on llvm: ")
    assert "| Share of the loss |" in issue.body and "from the baseline to the slow one" in issue.body

    (replayed,) = api.replay(tvm=NEWEST, backend="venv")
    assert replayed.verdict == "reproduced" and "the kernel's benchmark" in replayed.notes[-1]


def test_a_release_that_no_longer_makes_the_slow_kernel_passes(capture, tmp_path):
    text = (tmp_path / "planted.py").read_text()
    mended = "factor = 1 if tvm.__version__ == '0.26.0' else float("
    (tmp_path / "planted.py").write_text(text.replace("factor = float(", mended))
    assert capture("planted.py --redo b 200", "planted.py", least_effect=2).isolated.kernel == "layer_b"
    (replayed,) = api.replay(tvm="0.26.0", backend="venv")
    assert replayed.verdict == "passed" and "the original script's verdict" in replayed.notes[-1]


def test_a_slower_kernel_is_not_blamed_for_time_that_is_lost_elsewhere(capture):
    bundle = capture(
        "planted.py --direct --widths 64,64 --redo a 20 --wait 1", "planted.py --direct --widths 64,64"
    )
    assert bundle.timings.parts[0].names == ["layer_a"]
    assert (bundle.isolated, bundle.timings.finding) == (None, "outside")
    assert api.issue().title == "[Bug] Slowdown with planted.py on llvm, outside its kernels"


def test_a_loss_in_every_kernel_names_none(capture):
    both = "planted.py --widths 64,64,64,64"
    bundle = capture(f"{both} --redo a 100 --redo b 101 --redo c 102", both)
    assert (bundle.isolated, bundle.timings.finding) == (None, "spread")


def test_slow_compilation_names_the_pass(capture):
    bundle = capture("slow_pass.py --slow", "slow_pass.py", "compile")
    assert bundle.isolated.pass_name == "Dawdle" and bundle.isolated.kernel is None
    assert api.issue().title.startswith("[Bug] Slow compilation in Dawdle")


def test_the_baseline_may_be_another_release_that_fuses_differently(capture, tmp_path):
    text = (tmp_path / "planted.py").read_text().replace("if args.fuse:", "if tvm.__version__ == '0.26.0':")
    regression = f"dict(args.redo).get(layer, 200 if (layer, tvm.__version__) == ('c', '{NEWEST}') else 1)"
    (tmp_path / "planted.py").write_text(text.replace("dict(args.redo).get(layer, 1)", regression))
    bundle = capture("planted.py", "0.26.0")
    assert (bundle.isolated.kernel, bundle.timings.baseline) == ("layer_c", "0.26.0")
    top = bundle.timings.parts[0]
    assert (top.names, top.baseline_names) == (["layer_c", "relu2"], ["fused_layer_c_relu2"])
    assert bundle.reproducer.metric.baseline_tvm == "0.26.0"
    # The slow TIR is slow on any release, so its benchmark cannot steer a bisection.
    assert bundle.shrink.passes_on is None


REAL_TVM = """
import sys
sys.path.append({site!r})
__path__[:] = [{site!r} + "/tvm"]
exec(open(__path__[0] + "/__init__.py").read())
"""
REGRESSION = """
from tvm import s_tir

def _redo(function, module, context):
    loop = tirx.For(tirx.Var("again", "int32"), 0, 3000, tirx.ForKind.SERIAL, function.body)
    return function.with_body(loop) if function.attrs["global_symbol"] == "layer_a" else function

_lower = s_tir.transform.LowerOpaqueBlock
s_tir.transform.LowerOpaqueBlock = lambda: transform.Sequential([_lower(), tirx.transform.prim_func_pass(_redo, 0)])
"""


def test_a_threshold_is_compared_with_a_commit_that_passes(capture, tmp_path, tvm_python, monkeypatch):
    (site,) = tvm_python().parents[1].glob("lib/*/site-packages")
    package = REAL_TVM.format(site=str(site))
    repo = Repo(tmp_path / "repo")
    good = repo.commit("Start", {"python/tvm/__init__.py": package})
    (tmp_path / "edited/tvm").mkdir(parents=True)
    (tmp_path / "edited/tvm/__init__.py").write_text(package + REGRESSION)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "edited"))
    assert capture("planted.py --widths 64,64", threshold=2).timings.finding == "no-baseline"

    where = {"repository": str(repo.path), "backend": "venv"}
    assert [each.verdict for each in api.replay(tvm=good, **where)] == ["passed"]
    bundle = api.shrink(budget=3000, **where)
    assert bundle.isolated.kernel == "layer_a"
    # The TIR is the same on both sides, so the benchmark follows the commit and can steer a bisection.
    assert good.startswith(bundle.shrink.passes_on) and list(bundle.reproducer.files) == ["slow_kernel.py"]
    assert bundle.timings.alone[1] < bundle.reproducer.metric.threshold / 1e3 < bundle.timings.alone[0]


def test_kernels_are_seen_however_they_are_launched(tvm_python):
    files = {"main.py": (CASES / "slow/ways_to_launch.py").read_text()}
    outcome = run_trial(
        Reproducer(command=["python", "main.py"], files=files),
        interpreter_runtime(tvm_python()),
        LocalBackend(),
        probe={"hooks": {"kernel_code": {}, "kernel_times": {}}},
    )
    assert outcome.failure is None
    seen = {kernel.name: kernel for kernel, _ in Profile.of(outcome).launches}
    assert list(seen) == ["main", "saved", "add", "tir_exp", "outside"]
    assert seen.pop("outside").code is None
    assert [kernel.code.tuning for kernel in seen.values()] == [None, None, "applied", "missing"]
    assert all(0 < kernel.seconds < kernel.mean for kernel in seen.values()), "each is sampled many times"
    assert "'tirx.disable_vectorize': True" in script({seen["main"]: 1})


@pytest.mark.skipif(not nvcc.find(), reason="needs nvcc")
def test_registers_and_spills_are_read_from_ptxas():
    source = """
    extern "C" __global__ void __launch_bounds__(1024) hungry(float* x, int n) {
      float kept[200];
      _Pragma("unroll") for (int i = 0; i < 200; i++) kept[i] = x[i + threadIdx.x];
      for (int k = 0; k < n; k++) { _Pragma("unroll") for (int i = 0; i < 200; i++) kept[i] *= kept[199 - i]; }
      _Pragma("unroll") for (int i = 0; i < 200; i++) x[i + threadIdx.x] = kept[i];
    }
    extern "C" __global__ void modest(float* x) {
      __shared__ float s[64]; s[threadIdx.x] = *x; __syncthreads(); *x = s[1];
    }
    """
    kernel = Kernel(target='{"kind": "cuda", "arch": "sm_90"}', sources={"cuda": source})
    used = resources_used(kernel, interpreter_runtime(sys.executable))
    assert (
        used["hungry"]["spilled_bytes"] > 0 and used["hungry"]["registers"] > used["modest"]["registers"] > 0
    )
    assert (used["modest"]["spilled_bytes"], used["modest"]["shared_bytes"]) == (0, 256)
