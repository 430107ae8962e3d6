"""A stranger's bundle may hold any text."""

import subprocess
import sys

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from reprokit.bundle.model import Bundle
from reprokit.bundle.text import is_plain
from reprokit.diagnose.rules import diagnose

KERNEL = 'extern "C" __global__ void __launch_bounds__(1024) k(int n) {\n%s\n}\n'
FUNCTION = "@T.prim_func\ndef k(A: T.Buffer((4,))):\n    %s\n"
DOUBLING = "".join(f"int a{n + 1} = a{n} * a{n} + a{n};" for n in range(3000))
AWKWARD = {
    "deep parentheses": KERNEL % f"if ({'(' * 20_000}n{')' * 20_000}) __syncthreads();",
    "deep branches": KERNEL % ("if (threadIdx.x < 5) " * 5000 + "__syncthreads();"),
    "long chain": KERNEL % f"int a0 = threadIdx.x; {DOUBLING} if (a3000) __syncthreads();",
    "many barriers": KERNEL % ("if (threadIdx.x < 2000) __syncthreads();\n" * 20_000),
    "helpers in a circle": "void f() { g(); }\nvoid g() { f(); }\n" + KERNEL % "f();",
    "huge shift": KERNEL % "if (threadIdx.x << 9999999999 / 0 % 0) __syncthreads();",
    "unbalanced": "{(<[" * 200_000,
    "long sum": FUNCTION % f"A[{'1 + ' * 50_000}1] = 0",
    "nul and surrogate": "\0\ud800 module 'tvm' has no attribute '\x1b[2J'",
}


def everywhere(text):
    kernel = {"name": text, "target": text, "script": text, "sources": {"cuda": text}}
    return Bundle(
        failure={"kind": "crash", "message": text, "output": text, "native_stack": text, "partial": True},
        reproducer={"command": [text], "files": {"bug.py": text}},
        kernels=[kernel],
        attachments=dict.fromkeys(("ncu", "ptxas", "compute-sanitizer"), text),
        environment={"tvm": {"version": text, "requires": [text]}, "packages": {"apache-tvm-ffi": text}},
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_text_ends_with_no_finding(name):
    assert diagnose(everywhere(AWKWARD[name])) == []


def test_findings_are_few_short_and_plain(findings_of):
    body = "if (threadIdx.x < 5 /* \x1b[31m\x07 */) __syncthreads();"
    cuda = "".join(KERNEL.replace(" k(", f" k{n}{'x' * 5000}(") % body for n in range(10))
    findings = findings_of(kernel={"sources": {"cuda": cuda}})
    assert len(findings) == 3
    assert all(is_plain(text) and len(text) <= 400 for f in findings for text in f.as_json().values())


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_no_rule_raises_on_damaged_kernels(generated, findings_of, data):
    def damaged(text):
        lines = text.split("\n")
        for _ in range(data.draw(st.integers(0, 3))):
            at = -data.draw(st.integers(1, min(len(lines), 90)))
            cut = data.draw(st.integers(0, len(lines[at])))
            patch = data.draw(st.sampled_from(["", "()", "-", "0", "*", "&", ", 1", "[0]", "x"]))
            lines[at] = lines[at][:cut] + patch + lines[at][cut + data.draw(st.integers(0, 30)) :]
        return "\n".join(lines)

    names = ["specialised_ok", "gemm_ok", "row_sum_ragged", "dlight_softmax_ok", "ring_bug", "gather_ok"]
    kernel = generated[data.draw(st.sampled_from(names))]["kernel"]
    broken = {"script": damaged(kernel["script"]), "sources": {"cuda": damaged(kernel["sources"]["cuda"])}}
    assert all(finding.evidence for finding in findings_of(kernel=kernel | broken))


def test_a_source_that_was_cut_short_proves_no_absence(generated, findings_of):
    kernel = generated["tma_unreached_bug"]["kernel"]
    assert (
        findings_of(kernel=kernel | {"sources": {"cuda": kernel["sources"]["cuda"] + "[... cut ...]"}}) == []
    )


def test_the_parser_is_not_loaded_without_cuda():
    code = (
        "import sys; from reprokit.diagnose.rules import Bundle, diagnose;"
        "diagnose(Bundle(failure={'kind': 'hang'}, reproducer={'command': []}, kernels=[{}]));"
        "print('tree_sitter' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
