"""Which packages are installed beside a release or a commit."""

import pytest

from reprokit.builder.environments import Installer
from reprokit.bundle.model import Bundle
from reprokit.errors import InputError
from reprokit.runtime import companions, compatibility
from reprokit.runtime.downloads import TooLarge
from reprokit.runtime.packages import find_python, install
from reprokit.runtime.releases import require_release
from reprokit.runtime.wheels import wheel_runtime

JUNE_2025 = 1_750_000_000


def bundle(script="", message="", **environment):
    reproducer = {"files": {"main.py": script}, "command": ["python", "main.py"]}
    failure = {"kind": "exception", "message": message}
    return Bundle.model_validate({"failure": failure, "reproducer": reproducer, "environment": environment})


def add_tvm(index, **details):
    index.add("apache-tvm", "1", "apache-tvm-ffi>=2", **details)
    for version in "123":
        index.add("apache-tvm-ffi", version, uploaded=details.get("uploaded"))
    return require_release("1")


def test_a_release_from_an_index_without_upload_times_gets_the_oldest_ffi_that_fits(index):
    runtime = wheel_runtime(add_tvm(index), bundle())
    assert runtime.packages == {"apache-tvm": "1", "apache-tvm-ffi": "2"}
    assert "no upload times" in runtime.notes[0]


def test_a_commit_keeps_its_packages_on_an_index_without_upload_times(index):
    index.add("needed", "1")
    index.add("optional", "1", "indirect")
    index.add("indirect", "1")
    runtime = Installer(find_python(None)[1])(["needed==1"], JUNE_2025, wanted=["optional", "missing"])
    assert runtime.packages == {"needed": "1", "optional": "1", "indirect": "1"}
    assert runtime.notes[0] == "missing could not be installed." and "today's packages" in runtime.notes[1]


def test_a_pin_with_no_upload_time_does_not_cost_the_other_packages_their_date(index):
    index.add("private", "1")
    index.add("public", "1", uploaded="2025-01-01")
    index.add("public", "2", uploaded="2026-01-01")
    required = ["public", 'public; python_version == "2.7"']
    runtime = Installer(find_python(None)[1])(required, JUNE_2025, pins={"private": "1"})
    assert (runtime.packages, runtime.notes) == ({"private": "1", "public": "1"}, ())


def test_a_bundle_from_a_python_that_the_release_does_not_support_runs_on_ours(index):
    if find_python("3.9")[1] != "3.9":
        pytest.skip("Python 3.9 is not installed")
    index.add("helper", "1", uploaded="2025-01-01")
    index.add("helper", "2", uploaded="2025-01-01")
    release = add_tvm(index, python=">=3.10", uploaded="2025-01-01")
    runtime = wheel_runtime(release, bundle(python="3.9.18", packages={"helper": "1"}))
    assert runtime.packages["helper"] == "1"
    assert runtime.notes == (f"Python {find_python(None)[1]} instead of 3.9.18",)


@pytest.mark.parametrize(
    ("script", "message", "toolkit", "expected"),
    [
        ('tvm.compile(f, "cuda")', "", None, "13.1"),
        ('tvm.compile(f, "cuda")', "", "12.4", "12.9"),
        ('tvm.compile(f, "cuda")', "the `cuda-bindings` package is not available", None, None),
        ('tvm.compile(f, "llvm")', "", None, None),
    ],
)
def test_a_cuda_bundle_gets_the_bindings_for_this_toolkit(
    script, message, toolkit, expected, index, monkeypatch
):
    monkeypatch.setattr(companions, "toolkit_version", lambda: toolkit)
    for version in ("12.9", "13.1"):
        index.add("cuda-bindings", version, uploaded="2025-01-01")
    runtime = wheel_runtime(add_tvm(index, uploaded="2025-01-01"), bundle(script, message))
    assert (runtime.packages.get("cuda-bindings"), runtime.notes) == (expected, ())


def test_a_package_that_was_built_for_numpy_1_gets_it(index):
    index.add("onnxruntime", "1.16", "numpy>=1.21")
    index.add("numpy", "1.26")
    index.add("numpy", "2.0")
    assert install(["onnxruntime==1.16"], label="test").packages["numpy"] == "1.26"
    assert install(["onnxruntime==1.16", "numpy==2.0"], label="test").packages["numpy"] == "2.0"


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        (["onnx", "onnxruntime"], ("1.22", "1.32")),
        (["onnx", "onnxruntime==1.30"], ("1.20", "1.30")),
        (["onnx==1.23", "onnxruntime==1.30"], ("1.23", "1.30")),
    ],
)
def test_the_search_for_an_onnx_pair_leaves_pins_alone(asked, expected, index, monkeypatch):
    fitting = [["onnx==1.22", "onnxruntime==1.32"], ["onnx==1.20", "onnxruntime==1.30"]]
    monkeypatch.setattr(compatibility, "_work_together", lambda pair, python: pair in fitting)
    for minor in range(4):
        index.add("onnx", f"1.2{minor}", uploaded="2025-01-01")
    index.add("onnxruntime", "1.30", uploaded="2025-01-01")
    index.add("onnxruntime", "1.32", uploaded="2026-01-01")
    installed = install(asked, label="test", as_of="2025-06-01T00:00:00Z").packages
    assert (installed["onnx"], installed["onnxruntime"]) == expected


def test_a_large_download_is_refused_until_it_is_allowed_and_is_announced_first(index, monkeypatch):
    index.add("large", "1", size=2.5e9)
    index.add("small", "1", size=1000)
    with pytest.raises(TooLarge, match=r"2\.5 GB .*large 1.*REPROKIT_MAX_DOWNLOAD_GB=3"):
        install(["large"], label="test")
    said = []
    monkeypatch.setenv("REPROKIT_MAX_DOWNLOAD_GB", "3")
    install(["large"], label="test", progress=lambda line: said.append((line, len(index.downloaded))))
    assert said == [("test: downloading 2.5 GB of packages (the largest is large 1)", 0)]
    monkeypatch.delenv("REPROKIT_MAX_DOWNLOAD_GB")
    assert "large" in install(["large", "small"], label="test", progress=pytest.fail).packages


@pytest.mark.parametrize("limit", ["4GB", "-1", "nan"])
def test_a_bad_limit_is_named(limit, index, monkeypatch):
    index.add("small", "1")
    monkeypatch.setenv("REPROKIT_MAX_DOWNLOAD_GB", limit)
    with pytest.raises(InputError, match="number of gigabytes"):
        install(["small"], label="test")


@pytest.mark.slow
def test_a_report_that_pins_neither_onnx_nor_its_runtime_reproduces(cli, tvm_python, tmp_path):
    tvm_python()
    script = (
        "import onnx.parser, onnxruntime, tvm\n"
        "graph = onnx.parser.parse_graph('g (float[2] x) => (float[2] y) { y = Neg(x) }')\n"
        "onnxruntime.InferenceSession(onnx.helper.make_model(graph).SerializeToString())\n"
        "raise ValueError('the reference accepted the model')\n"
    )
    error = "ValueError: the reference accepted the model"
    (tmp_path / "report.md").write_text(f"### Actual behavior\n```\n{error}\n```\n```python\n{script}```\n")
    assert cli("import", "report.md", "-o", "repro.yaml", cwd=tmp_path).returncode == 0
    done = cli("replay", "--tvm", "0.27.0.post1", "--backend", "venv", "--trust", "--json", cwd=tmp_path)
    assert done.json()["results"][0]["verdict"] == "reproduced"
