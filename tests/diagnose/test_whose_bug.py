"""Findings that tell the user when their own kernel is the likely cause."""

import pytest

WRITE, BARRIER = "s[t] = a[t];", "__syncthreads();"
RACES = {
    "another warp's element": f"{WRITE} a[t] = s[127 - t];",
    "the neighbour's, at a warp's edge": f"{WRITE} a[t] = t < 127 ? s[t + 1] : 0;",
    "one thread's result": "if (t == 0) s[0] = a[0]; a[t] = s[0];",
    "through a vector": "if (t < 32) *(float4*)(s + t * 4) = *(float4*)(a + t * 4); a[t] = s[t];",
    "a tile reused too early": f"for (int i = 0; i < 8; ++i) {{ {WRITE} {BARRIER} a[t] += s[127 - t]; }}",
    "a tree of sums": f"{WRITE} {BARRIER} for (int i = 0; i < 7; ++i) "
    f"{{ if (t < (64 >> i)) s[t] += s[t + (64 >> i)]; }}",
}
SAFE = {
    "a barrier": f"{WRITE} {BARRIER} a[t] = s[127 - t];",
    "its own element": f"{WRITE} a[t] = s[t];",
    "its own warp": f"{WRITE} __syncwarp(); a[t] = s[t ^ 1];",
    "a read that the condition rules out": f"{WRITE} a[t] = (t & 31) < 31 ? s[t + 1] : 0;",
    "a read that && rules out": f"{WRITE} a[t] = (t & 31) < 31 && s[t + 1] > 0;",
    "every thread writes it": "s[0] = a[0]; a[t] = s[0];",
    "two buffers in turn": f"for (int i = 0; i < 9; ++i) {{ s[i % 2 * 128 + t] = a[t]; {BARRIER} "
    "a[t] += s[i % 2 * 128 + 127 - t]; }",
    "a barrier in a loop of unknown length": f"{WRITE} for (int i = 0; i < n; ++i) {BARRIER} a[t] = s[127 - t];",
    "a named barrier": f'{WRITE} asm volatile("bar.sync 1, 128;"); a[t] = s[127 - t];',
    "an unknown index": f"{WRITE} a[t] = s[n];",
}


def kernel(body, **more):
    start = 'extern "C" __global__ void __launch_bounds__(128) k(float* a, int n) {\n__shared__ float s[256];'
    return {"sources": {"cuda": f"{start}\nint t = threadIdx.x;\n{body}\n}}\n"}, **more}


@pytest.mark.parametrize("name", RACES)
def test_a_missing_barrier_is_the_kernels_fault(findings_of, name):
    found = findings_of(kernel=kernel(RACES[name]))
    assert [(each.rule, each.points_at) for each in found] == [("shared-memory-race", "kernel")]


@pytest.mark.parametrize("name", SAFE)
def test_no_race_is_claimed(findings_of, name):
    assert findings_of(kernel=kernel(SAFE[name])) == []


def test_the_user_is_not_blamed_where_tvm_places_the_barriers(findings_of):
    [found] = findings_of(
        kernel=kernel(RACES["another warp's element"], script="@T.prim_func\ndef k(): pass")
    )
    assert (found.rule, found.points_at) == ("shared-memory-race", "unknown")


@pytest.mark.parametrize(
    ("message", "source", "widths", "blamed"),
    [
        ("Cannot convert type T.float16x16 to CUDA type", "sch.vectorize(i)", "2, 4, 6 or 8", "kernel"),
        ("Cannot convert type int8x32 to CUDA type", "for i in T.vectorized(32): 0", "4, 8 or 16", "kernel"),
        ("Cannot convert type float32x8 to Metal type", "sch.vectorize(i)", "2, 3 or 4", "kernel"),
        ("Cannot convert type float16x16 to CUDA type", "dlight.gpu.Matmul()", "2, 4, 6 or 8", "unknown"),
    ],
)
def test_the_widths_are_those_of_this_target(findings_of, message, source, widths, blamed):
    [found] = findings_of({"kind": "exception", "message": message}, source=source)
    assert found.advice.startswith(f"Split the vectorised loop into {widths} lanes.")
    assert found.points_at == blamed
