import shutil
import sys
from pathlib import Path

import pytest

from reprokit.bundle.model import Bundle
from reprokit.errors import InputError, MachineError
from reprokit.execute.tools import run_tool, summarise_profile
from reprokit.runtime.model import Runtime

HERE = Runtime("here", Path(sys.executable))
needs_nvcc = pytest.mark.skipif(not shutil.which("nvcc"), reason="needs nvcc")


def bundle(*kernels):
    reproducer = {"command": ["python", "bug.py"], "files": {"bug.py": "print('no kernel')"}}
    return Bundle(failure={"kind": "slow"}, reproducer=reproducer, kernels=kernels)


@needs_nvcc
@pytest.mark.parametrize(
    ("name", "rules"), [("registers_many_ok", ["register-spills"]), ("registers_few_ok", [])]
)
def test_spills_from_the_real_ptxas(generated, findings_of, name, rules):
    report = run_tool("ptxas", bundle(generated[name]["kernel"]), HERE)
    assert "for 'sm_100a'" in report
    findings = findings_of(attachments={"ptxas": report})
    assert [finding.rule for finding in findings] == rules
    assert all("with 64 registers" in finding.evidence for finding in findings)


@needs_nvcc
def test_ptxas_agrees_with_the_limits_on_static_shared_memory(generated):
    assert "too much shared data" in run_tool("ptxas", bundle(generated["a100_shared_64k"]["kernel"]), HERE)
    assert "error" not in run_tool("ptxas", bundle(generated["shared_64k_ok"]["kernel"]), HERE)


@needs_nvcc
def test_ptxas_needs_cuda():
    with pytest.raises(InputError, match="holds none"):
        run_tool("ptxas", bundle(), HERE)


def test_unknown_tool():
    with pytest.raises(InputError, match="choose from compute-sanitizer, ncu, ptxas"):
        run_tool("nsys", bundle(), HERE)


@pytest.mark.parametrize("name", ["compute-sanitizer", "ncu"])
def test_a_missing_tool_is_named(name, monkeypatch, tmp_path):
    if Path("/usr/local/cuda/bin", name).exists():
        pytest.skip(f"{name} is in the toolkit's default folder")
    for variable in ("PATH", "CUDA_HOME", "CUDA_PATH"):
        monkeypatch.setenv(variable, str(tmp_path))
    with pytest.raises(MachineError, match=f"^{name} is not on PATH"):
        run_tool(name, bundle(), HERE)


@pytest.mark.parametrize("name", ["compute-sanitizer", "ncu"])
def test_a_tool_that_saw_no_kernel_gives_no_clean_report(name):
    if not shutil.which(name):
        pytest.skip(f"needs {name}")
    with pytest.raises(MachineError, match="saw no kernel run"):
        run_tool(name, bundle(), HERE)


@pytest.mark.parametrize("place", ["scatter_kernel+0x90", "0x90 in scatter_kernel(float *, int *)"])
def test_the_sanitizers_kernel_thread_and_allocation(findings_of, place):
    lines = [
        "COMPUTE-SANITIZER",
        "Invalid __global__ write of size 4 bytes",
        f"    at {place}",
        "    by thread (33,0,0) in block (2,0,0)",
        "    Access to 0x7f10aa000000 is out of bounds",
        "    and is 4,301 bytes after the nearest allocation at 0x7f0000000000 of size 20,000 bytes",
        "",
        "ERROR SUMMARY: 1 error",
    ]
    [finding] = findings_of(attachments={"compute-sanitizer": "\n".join(f"========= {x}" for x in lines)})
    assert finding.summary == "compute-sanitizer: Invalid __global__ write of size 4 bytes in scatter_kernel"
    assert finding.evidence == (
        "by thread (33,0,0) in block (2,0,0) Access is out of bounds and is 4,301 bytes after the nearest "
        "allocation of size 20,000 bytes"
    )
    assert findings_of(attachments={"compute-sanitizer": "========= ERROR SUMMARY: 0 errors\n"}) == []


@pytest.mark.parametrize(
    ("compute", "memory", "verdict"),
    [
        (3, 9, "leaves the GPU mostly idle"),
        (20, 85, "is limited by memory"),
        (90, 40, "is limited by arithmetic"),
    ],
)
def test_the_profile_is_of_the_kernel_that_took_longest(findings_of, compute, memory, verdict):
    rows = [
        ("ID", "Host Name", "Kernel Name", "Metric Name", "Metric Unit", "Metric Value"),
        (0, "my-box", "fill(float *)", "Duration", "ns", "900"),
        (1, "my-box", "main_kernel", "Duration", "ns", "12,000"),
        (1, "my-box", "main_kernel", "Compute (SM) Throughput", "%", compute),
        (1, "my-box", "main_kernel", "Memory Throughput", "%", memory),
    ]
    log = "==PROF== Connected\n" + "\n".join(",".join(f'"{cell}"' for cell in row) for row in rows)
    summary = summarise_profile(log)
    assert "my-box" not in summary
    [finding] = findings_of({"kind": "slow"}, attachments={"ncu": summary})
    assert finding.summary == f"main_kernel {verdict}"
