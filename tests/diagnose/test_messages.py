import pytest


def reported(text):
    return {"kind": "exception", "message": text, "partial": True}


@pytest.mark.parametrize(
    ("text", "rule", "words"),
    [
        ("No module named 'tvm'", "tvm-not-installed", "pip install"),
        ("No module named 'tvm.meta_schedule'", "missing-api", "tvm.s_tir.meta_schedule"),
        ("x = tvm.nd.array(a)\nmodule 'tvm' has no attribute 'nd'", "missing-api", "tvm.runtime.tensor"),
        ("cannot import name 'nvcc' from 'tvm.contrib'", "missing-api", "tvm.support.nvcc"),
        ("'Schedule' object has no attribute 'get_block'", "missing-api", "get_sblock"),
        (
            "'cp_async' is not a ptx instruction\n 9 | T.ptx.cp_async.bulk.commit_group()",
            "missing-api",
            "may be T.ptx.cp.async_.bulk.commit_group.",
        ),
        ("CUDA: an illegal memory access was encountered", "poisoned-context", "outside its buffer"),
        ("CUDA error: unspecified launch failure", "poisoned-context", "never initialised"),
        ("CUDA error: no kernel image is available", "wrong-gpu", "arch"),
        ("CUDA_ERROR_UNSUPPORTED_PTX_VERSION", "kernel-load", "driver"),
        ("CUDA: out of memory", "out-of-memory", "GPU"),
        ("Unsupported gpu architecture 'sm_50'", "unsupported-architecture", "with target:"),
        ("target.build.vulkan is not enabled", "backend-not-built", "USE_"),
        ("error:Having 8 components for TypeVector requires the Vector16", "vector-width", "8 components"),
        ("Could not find any valid schedule for task Task(dense)", "no-valid-schedule", "Task(dense)"),
        ("[Task #2: main] Trial #7: Error in building:", "no-valid-schedule", "Trial #7"),
        ("x and y nan location mismatch:", "nan-or-inf", "overflow"),
        (
            "Used threads per block (2048) is greater than the allowed maximum (256)",
            "threads-per-block",
            "256",
        ),
        ("Extent of threadIdx.z (128) is greater than maximum allowed (64);", "thread-axis", "128"),
        (
            "Used shared memory per block (65536) is greater than the allowed maximum (49152)",
            "shared-memory",
            "65,536",
        ),
        ("'k' uses too much shared data (0x10000 bytes, 0xc000 max)", "shared-memory", "49,152"),
        ("Failed to set the allowed dynamic shared memory size to 300000", "shared-memory", "300,000"),
        ("CUDALaunch Error: INVALID_VALUE\n grid=(1,1,1),  block=(64,32,1)", "threads-per-block", "2,048"),
        ("CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES", "launch-resources", "registers"),
        ("cutile: z partition shape mismatch. Expected [64], got [32]", "tile-shape-mismatch", "broadcast"),
        ("cutile: Element type mismatch: expected f32, got i32", "tile-type-mismatch", "convert_tile"),
        ("cutile: add: Missing entry annotation.", "missing-entry", "cutile::entry"),
        ("length 100 is not divisible by the tile size 32", "tile-does-not-divide", "Pad"),
    ],
)
def test_an_error_known_by_its_words(findings_of, text, rule, words):
    [finding] = findings_of(reported(text))
    assert finding.rule == rule
    assert words in " ".join(finding.as_json().values())


@pytest.mark.parametrize(
    "text",
    [
        "'NoneType' object has no attribute 'get_block'",
        "'IntImm' object has no attribute 'extent'",
        "module 'numpy' has no attribute 'float'",
        "shape mismatch: (2, 3) and (3, 2)",
        "CUDALaunch Error: UNKNOWN\n grid=(70000,1,1),  block=(1024,1,1)",
        "ACTUAL: array([nan, 1.0])",
    ],
)
def test_other_errors_get_no_finding(findings_of, text):
    assert findings_of(reported(text)) == []


def test_a_name_that_only_tvm_uses_is_not_the_scripts_fault(findings_of):
    failure = {"kind": "exception", "message": "module 'tvm.tirx' has no attribute 'Schedule'"}
    inside = {"frames": [{"file": "tvm/a.py", "function": "f", "code": "tirx.Schedule(m)", "origin": "tvm"}]}
    assert findings_of(failure, source="tvm.compile(m)") == []
    assert findings_of(failure | inside, source="s_tir.Schedule(m)") == []
    assert "tvm.s_tir.Schedule" in findings_of(failure, source="tirx.Schedule(m)")[0].cause


def test_errors_that_the_script_survived_are_not_its_failure(findings_of):
    output = "Trial #1: Error in building:\nCUDA: out of memory\n"
    assert findings_of({"kind": "exception", "message": "division by zero", "output": output}) == []
    assert findings_of({"kind": "slow", "output": "Trial #1: Error in building:"}) == []


def test_failed_tuning_names_the_commonest_error_after_its_cause(findings_of):
    errors = [{"message": "timeout"}, {"message": "only allows vector with lanes in {2, 3, 4}", "count": 63}]
    width, tuning = findings_of({"kind": "log", "type": "TuningFailure", "errors": errors})
    assert (width.rule, tuning.rule) == ("vector-width", "no-valid-schedule")
    assert tuning.evidence.startswith("63 x only allows")


@pytest.mark.parametrize(
    ("source", "suspected"), [("topi.scatter(x)", True), ("", True), ("dense(x)", False)]
)
def test_a_fault_while_tuning_an_operator_that_may_index(findings_of, source, suspected):
    findings = findings_of(reported("autotvm: an illegal memory access was encountered"), source=source)
    assert [f.rule for f in findings] == ["tuner-random-indices"] * suspected + ["poisoned-context"]


@pytest.mark.parametrize(
    ("failure", "rules"),
    [
        ({"type": "SIGKILL"}, ["out-of-memory"]),
        (
            {"type": "SIGSEGV", "native_stack": "#0 0x1 in ?? () from /usr/lib/libcuda.so.1"},
            ["crash-in-toolkit"],
        ),
        ({"type": "SIGSEGV", "native_stack": "#0 0x1 in tvm::relax::Foo () from libtvm.so"}, []),
    ],
)
def test_host_crashes(findings_of, failure, rules):
    assert [finding.rule for finding in findings_of({"kind": "crash", **failure})] == rules


@pytest.mark.parametrize(("rest", "freed"), [("drop(out); run(raw);", True), ("run(raw); drop(out);", False)])
def test_pointer_outlives_its_tensor(findings_of, rest, freed):
    findings = findings_of({"kind": "crash"}, source=f"let raw = out.device_pointer();\n{rest}")
    assert [finding.rule for finding in findings] == ["use-after-free"] * freed


def test_a_function_that_tvm_emitted_and_cuda_lacks(findings_of):
    failure = {"kind": "exception", "message": 'kernel.cu(9): error: identifier "hsinh" is undefined'}
    kernel = {"sources": {"cuda": "void f() { y = hsinh(x); }"}}
    assert [finding.rule for finding in findings_of(failure, kernel)] == ["undefined-cuda-function"]
    assert findings_of(failure, kernel, source='T.call_extern("hsinh")') == []
