"""Rules on what the wheels really generate and really say. A name that ends in _ok is a correct kernel."""

from pathlib import Path

import pytest

SOURCE = (Path(__file__).parent / "data" / "tirx_kernels.py").read_text()

# The kernel, its one rule, and something that the finding must say.
MISTAKES = [
    ("cta_sync_in_branch_bug", "divergent-barrier", "128 of 256 threads get past"),
    ("transpose_bug", "shared-memory-race", "another thread wrote"),
    ("barrier_in_role_bug", "divergent-barrier", "256 of 384 threads"),
    ("barrier_in_tail_bug", "divergent-barrier", "104 of 128 threads"),
    ("barrier_in_row_bug", "divergent-barrier", "96 of 128 threads"),
    ("barrier_in_one_role_bug", "divergent-barrier", "128 of 256 threads"),
    ("barrier_in_uneven_loop_bug", "divergent-barrier", "different numbers of trips"),
    ("barrier_on_data_bug", "divergent-barrier", "for some inputs"),
    ("mbarrier_init_in_branch_bug", "mbarrier-not-initialised", "if ((warp_id_in_cta >> 2) == 1)"),
    ("init_in_role_bug", "mbarrier-not-initialised", "no thread gets past"),
    ("tma_store_without_fence_bug", "tma-store-without-fence", "threads wrote at line"),
    ("tma_store_no_fence", "tma-store-without-fence", "threads wrote at line"),
    ("tma_round_trip_bug", "tma-store-without-fence", "threads wrote at line"),
    ("specialised_no_fence", "tma-store-without-fence", "threads wrote at line"),
    ("tma_store_no_commit", "tma-store-without-commit", "commit_group"),
    ("tma_store_no_wait", "tma-store-without-wait", "wait_group"),
    ("tma_unreached_bug", "tma-not-emitted", "copy_async"),
    ("gemm_unreached", "tensor-cores-not-emitted", "gemm_async"),
    ("gemm_no_flip", "phase-never-flips", "i < 4"),
    ("ring_bug", "phase-never-flips", "i < 4"),
    ("resident_operand_bug", "phase-never-flips", "[1])), 0)"),
    ("specialised_no_flip", "phase-never-flips", "tile_1 < 5"),
    ("gemm_every_lane", "mma-from-every-lane", "32 of 128 threads"),
    ("gemm_no_sync", "tmem-freed-without-barrier", "dealloc"),
    ("specialised_no_sync", "tmem-freed-without-barrier", "dealloc"),
    ("gemm_no_mma_wait", "accumulator-read-without-wait", "no mbarrier wait"),
    ("gemm_no_load_wait", "accumulator-read-without-wait", "wait::ld"),
    ("row_sum_ragged", "tile-does-not-divide", "Tiles of 32 do not divide an axis of 100 in A"),
    ("a100_shared_64k", "shared-memory", "65,536 bytes of shared memory, and the limit is 49,152"),
    ("pool_256k", "shared-memory", "262,144 bytes of shared memory, and the limit is 232,448"),
    ("threads_2048", "threads-per-block", "2,048 threads, and the limit is 1,024"),
    ("threads_64_by_32", "threads-per-block", "threadIdx.y = 64, threadIdx.x = 32"),
    ("axis_z_128", "thread-axis", "threadIdx.z has an extent of 128, and the limit is 64"),
    ("grid_y_70000", "thread-axis", "blockIdx.y has an extent of 70,000, and the limit is 65,535"),
    ("webgpu_16_lanes", "vector-width", "lanes in {2, 3, 4}"),
    ("cuda_16_lanes", "vector-width", "float32x16"),
    ("unknown_dispatch", "unsupported-dispatch", 'Write dispatch="tma'),
    ("tensor_memory_indexed", "buffer-scope", "acc is in tensor memory"),
    ("misspelt", "missing-api", "may be T.sblock."),
    ("misspelt_instruction", "missing-api", "has no T.ptx.fence.no_such_fence"),
]


def test_each_mistake_gets_its_rule_and_no_other(on_each_wheel, findings_of):
    for name, rule, words in MISTAKES:
        findings = findings_of(**on_each_wheel[name], source=SOURCE)
        assert [finding.rule for finding in findings] == [rule], name
        assert words in " ".join(findings[0].as_json().values()), name


def test_correct_kernels_get_no_finding(on_each_wheel, findings_of):
    correct = {name: result for name, result in on_each_wheel.items() if name.endswith("_ok")}
    assert len(correct) > 30
    for name, result in correct.items():
        assert result["failure"] is None, name
        assert findings_of(**result, source=SOURCE) == [], name


def test_wrong_scope_comes_before_the_failed_dispatch(on_each_wheel, findings_of):
    findings = findings_of(**on_each_wheel["tma_into_registers"])
    assert [finding.rule for finding in findings] == ["buffer-scope", "unsupported-dispatch"]


def test_helpers_are_known_by_their_ptx(generated, findings_of):
    cuda = generated["gemm_no_sync"]["kernel"]["sources"]["cuda"]
    for word in ("ptx_tcgen05", "mbarrier_wait", "ptx_mbarrier", "cta_sync", "_dealloc", "tvm_builtin"):
        cuda = cuda.replace(word, f"renamed{len(word)}")
    assert [f.rule for f in findings_of(kernel={"sources": {"cuda": cuda}})] == ["tmem-freed-without-barrier"]


def test_the_cited_line_is_the_barrier(generated, findings_of):
    kernel = generated["barrier_in_role_bug"]["kernel"]
    [finding] = findings_of(kernel=kernel)
    number = int(finding.evidence.split(":")[0].removeprefix("line "))
    assert kernel["sources"]["cuda"].split("\n")[number - 1].strip() == "tvm_builtin_cuda_cta_sync();"


@pytest.mark.parametrize(("stage", "blamed"), [("check", "kernel"), ("cuda-compiler", "unknown")])
def test_a_kernel_that_never_ran_is_not_blamed_for_its_barriers(generated, findings_of, stage, blamed):
    [finding] = findings_of({"kind": "exception", "stage": stage}, generated["ring_bug"]["kernel"])
    assert finding.points_at == blamed


@pytest.mark.parametrize(
    ("body", "reported"),
    [
        ("if (threadIdx.x < 32) { /* __syncthreads(); */ }", False),
        ("if (threadIdx.x < 128) __syncthreads();", False),
        ("if (threadIdx.x >= 64) return; if (threadIdx.x < 64) __syncthreads();", False),
        ("int x = threadIdx.x; x = agree(x); if (x < 32) __syncthreads();", False),
        ("int x = threadIdx.x; share(&x); if (x < 32) __syncthreads();", False),
        ("if (threadIdx.x < 32 || agree(0)) __syncthreads();", False),
        ("if (blockIdx.x < n) __syncthreads();", False),
        ("for (int i = threadIdx.x; i < 256; i += 128) __syncthreads();", False),
        ('if (threadIdx.x < 32) asm volatile("bar.sync 1, 32;");', False),
        ('if (threadIdx.x < 32) asm volatile("bar.sync 0;");', True),
        ("for (int i = threadIdx.x; i < 200; i += 128) __syncthreads();", True),
        ("for (int i = 0; i < 2; ++i) { if (i * 128 + threadIdx.x < 200) __syncthreads(); }", True),
        ("for (int i = 0; i < 2; ++i) { if (threadIdx.x > 9) continue; __syncthreads(); }", True),
        ("if (((uint)threadIdx.x - (uint)32) < (uint)96) __syncthreads();", True),
        ("if (agree(0)) { if (threadIdx.x < 32) __syncthreads(); }", True),
        ("int w[1]; w[0] = threadIdx.x >> 5; if (w[0] == 1) __syncthreads();", True),
        ("if (blockIdx.x * 128 + threadIdx.x < n) __syncthreads();", True),
    ],
)
def test_divergence_in_other_forms_of_cuda(findings_of, body, reported):
    cuda = f'extern "C" __global__ void __launch_bounds__(128) k(int n) {{\n{body}\n}}\n'
    assert [f.rule for f in findings_of(kernel={"sources": {"cuda": cuda}})] == [
        "divergent-barrier"
    ] * reported


def tensor(dtype, length, low=0, high=1, **counts):
    return {"dtype": dtype, "shape": [length], "statistics": {"min": low, "max": high, **counts}}


FAULT = {"kind": "crash", "type": "DeviceFault", "stage": "launch", "message": "CUDA_ERROR_ILLEGAL_ADDRESS"}
FLOAT_BITS = (1065353216, 1092616192)


def test_float_bits_as_scatter_indices(on_each_wheel, findings_of):
    arguments = [tensor("int32", 64), tensor("int32", 64, *FLOAT_BITS), tensor("int32", 100)]
    outside, bits, _ = findings = findings_of(
        FAULT, on_each_wheel["scatter_ok"]["kernel"] | {"arguments": arguments}
    )
    assert [f.rule for f in findings] == ["index-out-of-range", "float-bits-as-integers", "poisoned-context"]
    assert outside.evidence == "values from 1,065,353,216 to 1,092,616,192; Out[At[t]] allows 0 to 99"
    assert bits.evidence == "1,092,616,192 has the bits of the float32 10"


@pytest.mark.parametrize(
    ("name", "blamed"), [("scatter_with_tail_ok", "kernel"), ("scatter_masked_ok", "unknown")]
)
def test_a_guard_on_something_else_does_not_hide_bad_indices(generated, findings_of, name, blamed):
    arguments = [tensor("int32", 64), tensor("int32", 64, *FLOAT_BITS), tensor("int32", 100)]
    first, *_ = findings_of(FAULT, generated[name]["kernel"] | {"arguments": arguments})
    assert (first.rule, first.points_at) == ("index-out-of-range", blamed)


def test_large_data_and_leftovers_in_an_output_are_not_indices(generated, findings_of):
    arguments = [
        tensor("int32", 64, *FLOAT_BITS),
        tensor("int32", 64, 0, 99),
        tensor("int32", 100, *FLOAT_BITS),
    ]
    findings = findings_of(FAULT, generated["scatter_ok"]["kernel"] | {"arguments": arguments})
    assert [finding.rule for finding in findings] == ["poisoned-context"]


@pytest.mark.parametrize(
    ("name", "span", "reported"),
    [
        ("gather_ok", (0, 499), False),
        ("gather_ok", (0, 500), True),
        ("gather_ok", (-1, 499), True),
        ("gather_guarded_ok", (-1, 10**9), False),
    ],
)
def test_indices_into_a_tensor_of_dynamic_size(on_each_wheel, findings_of, name, span, reported):
    arguments = [tensor("float32", 500), tensor("int32", 64, *span), tensor("float32", 64)]
    findings = findings_of(kernel=on_each_wheel[name]["kernel"] | {"arguments": arguments})
    assert [finding.rule for finding in findings] == ["index-out-of-range"] * reported


def test_with_no_script_huge_integers_are_only_suspected_and_only_after_a_fault(findings_of):
    kernel = {"arguments": [tensor("float32", 64), tensor("int32", 64, *FLOAT_BITS)]}
    assert findings_of(kernel=kernel) == []
    assert [(finding.rule, finding.points_at) for finding in findings_of(FAULT, kernel)][:2] == [
        ("index-out-of-range", "unknown"),
        ("float-bits-as-integers", "unknown"),
    ]


def test_nan_in_the_result_is_traced_to_an_input(generated, findings_of):
    arguments = [tensor("float32", 500, nan=3), tensor("int32", 64), tensor("float32", 64)]
    kernel = generated["gather_ok"]["kernel"] | {"arguments": arguments}
    [finding] = findings_of({"kind": "mismatch", "mismatch": {"nan": True}}, kernel)
    assert (finding.rule, finding.evidence.split("; ")[1]) == (
        "nan-or-inf",
        "Table held 3 NaN and 0 Inf before the launch",
    )
    assert findings_of({"kind": "mismatch", "mismatch": {"mismatched": 4}}, kernel) == []


@pytest.mark.parametrize("block", ["block", "sblock"])
def test_an_operator_that_forgets_to_broadcast_is_neither_tiled_nor_the_users_fault(findings_of, block):
    script = f"""
@T.prim_func
def main(a: T.Buffer((1, 4), "float32"), out: T.Buffer((3, 4), "float32")):
    for i, j in T.grid(3, 4):
        with T.{block}("out"):
            vi, vj = T.axis.remap("SS", [i, j])
            out[vi, vj] = a[vi, vj]
"""
    [finding] = findings_of({"kind": "mismatch", "stage": "check"}, {"script": script})
    assert (finding.rule, finding.points_at) == ("loop-past-the-end", "unknown")
    assert "3 steps indexes an axis of 1 in a" in finding.summary
