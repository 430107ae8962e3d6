import pytest

from reprokit.bundle.environment import Environment
from reprokit.diagnose.environment import environment_findings

FFI = "apache-tvm-ffi"
NEEDS = {"requires": ["numpy", "not a requirement!", "apache-tvm-ffi>=0.1.14.post0"]}
NO_SYMBOL = "OSError: libtvm_compiler.so: undefined symbol: _ZN3tvm3ffi4json9StringifyERKNS0_3AnyE"


def home(exists, has_nvcc):
    return {
        "cuda_homes": [{"variable": "CUDA_HOME", "path": "/opt/cuda", "exists": exists, "has_nvcc": has_nvcc}]
    }


@pytest.mark.parametrize(
    ("facts", "rule", "evidence"),
    [
        ({"tvm": {"path": "/a/tvm", "other_paths": ["/b/tvm"]}}, "second-tvm", "/a/tvm hides /b/tvm"),
        ({"tvm": NEEDS, "packages": {FFI: "0.1.12"}}, "ffi-mismatch", "0.1.12 is installed"),
        (
            {"tvm": {"import_error": NO_SYMBOL}, "packages": {FFI: "0.1.16"}},
            "ffi-mismatch",
            "0.1.16: OSError",
        ),
        ({"toolkit": "13.0.88", "driver_cuda": "12.8"}, "toolkit-newer-than-driver", "supports CUDA 12.8"),
        ({"toolkit": "12.10", "driver_cuda": "12.9"}, "toolkit-newer-than-driver", "toolkit 12.10"),
        (home(False, False), "broken-cuda-home", "CUDA_HOME=/opt/cuda does not exist"),
        (home(True, False), "broken-cuda-home", "has no bin/nvcc"),
    ],
)
def test_warnings(facts, rule, evidence):
    [finding] = environment_findings(Environment(**facts))
    assert (finding.rule, finding.points_at) == (rule, "setup")
    assert evidence in finding.evidence


@pytest.mark.parametrize(
    "facts",
    [
        {},
        {"tvm": NEEDS, "packages": {FFI: "0.1.16.dev3+g12ab"}},
        {"tvm": NEEDS, "packages": {FFI: "unknown"}},
        {"tvm": {"import_error": "OSError: undefined symbol: cuTensorMapEncodeTiled"}},
        {"toolkit": "12.8.93", "driver_cuda": "12.8"},
        {"toolkit": "12.9", "driver_cuda": "13.0"},
        {"toolkit": "13.0"},
        home(True, True),
    ],
)
def test_sound_set_ups(facts):
    assert environment_findings(Environment(**facts)) == []


@pytest.mark.parametrize(
    ("arch", "capabilities", "reported"),
    [
        ("sm_100a", ["9.0"], True),
        ("sm_90a", ["10.0"], True),
        ("sm_90", ["8.6"], True),
        ("sm_100f", ["12.0"], True),
        ("sm_100f", ["10.3"], False),
        ("sm_90a", ["9.0"], False),
        ("sm_80", ["9.0"], False),
        ("sm_100a", ["9.0", "10.0"], False),
        ("sm_100a", [None], False),
        ("sm_100a", [], False),
    ],
)
@pytest.mark.parametrize("target", ['{{"kind":"cuda","arch":"{}"}}', "cuda -keys=cuda,gpu -arch={}"])
def test_kernel_for_another_gpu(findings_of, arch, capabilities, reported, target):
    environment = {"gpus": [{"name": "GPU", "capability": capability} for capability in capabilities]}
    findings = findings_of(kernel={"target": target.format(arch)}, environment=environment)
    assert [finding.rule for finding in findings] == ["wrong-gpu"] * reported


@pytest.mark.parametrize(
    ("failure", "blamed"),
    [
        ({"kind": "exception", "message": "nvcc: not found", "stage": "script"}, "setup"),
        ({"kind": "mismatch", "message": "Not equal to tolerance"}, "unknown"),
        ({"kind": "exception", "message": "bad schedule for cuda", "stage": "pass"}, "unknown"),
    ],
)
def test_cuda_home_is_blamed_only_when_cuda_was_needed(findings_of, failure, blamed):
    [finding] = findings_of(failure, environment=home(False, False))
    assert finding.points_at == blamed


@pytest.mark.parametrize(("library", "reported"), [("libtvm_ffi.so", True), ("libtvm_compiler.so", False)])
def test_a_crash_inside_the_ffi(findings_of, library, reported):
    failure = {"kind": "crash", "type": "SIGSEGV", "native_stack": f"#0 tvm::Walk() () from {library}"}
    findings = findings_of(failure, environment={"packages": {FFI: "0.1.16"}})
    assert [finding.rule for finding in findings] == ["ffi-mismatch"] * reported


@pytest.mark.parametrize(
    ("frames", "reported"),
    [
        (["free () from libc.so.6", "?? () from libtvm_ffi.so"], True),
        (["tvm::Walk() () from libtvm_compiler.so", "?? () from libtvm_ffi.so"], False),
        (["main_compute_ ()", "?? () from libtvm_ffi.so"], False),
    ],
)
def test_the_ffi_is_not_blamed_for_the_code_that_it_calls(findings_of, frames, reported):
    stack = "".join(f"#{number} {frame}\n" for number, frame in enumerate(frames))
    failure = {"kind": "crash", "type": "SIGSEGV", "native_stack": stack}
    findings = findings_of(failure, environment={"packages": {FFI: "0.1.16"}})
    assert [finding.rule for finding in findings] == ["ffi-mismatch"] * reported


@pytest.mark.parametrize(
    ("failure", "blamed"),
    [
        ({"kind": "exception", "stage": "launch"}, "setup"),
        ({"kind": "exception", "stage": "script", "message": "CUDA_ERROR_INVALID_PTX"}, "setup"),
        ({"kind": "mismatch", "stage": "check", "message": "assert 'tcgen05' in cuda_source"}, "unknown"),
    ],
)
def test_another_gpu_is_blamed_only_when_a_kernel_was_loaded(findings_of, failure, blamed):
    environment = {"gpus": [{"name": "GPU", "capability": "9.0"}]}
    [finding] = findings_of(failure, {"target": "cuda -arch=sm_100a"}, environment=environment)
    assert (finding.rule, finding.points_at) == ("wrong-gpu", blamed)
