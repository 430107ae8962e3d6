"""The question to a runtime, asked of small packages that stand in for states of TVM that no wheel has."""

import sys
from pathlib import Path

import pytest

from reprokit.bundle.reproducer import Reproducer
from reprokit.execute.local import LocalBackend
from reprokit.porting import port
from reprokit.runtime.model import Runtime, RuntimeUnavailable


@pytest.fixture
def port_to(tmp_path):
    def run(packages, script):
        for name, text in packages.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text)
        runtime = Runtime("stand-in", Path(sys.executable), import_paths=(tmp_path,))
        return port(Reproducer(command=["python", "a.py"], files={"a.py": script}), runtime, LocalBackend())

    return run


def test_halfway_through_a_move_each_name_goes_where_it_is(port_to):
    halfway = {
        "tvm/__init__.py": "from . import tir",
        "tvm/tir/__init__.py": "class Schedule:\n    def get_sblock(self): ...",
        "tvm/s_tir/__init__.py": "def renew_defs(): ...",
    }
    old = "import tvm\ntvm.tir.renew_defs, tvm.tir.Schedule().get_block"
    new = "import tvm\nfrom tvm import s_tir\ns_tir.renew_defs, s_tir.Schedule().get_sblock"
    assert port_to(halfway, old).reproducer.files["a.py"] == (
        "import tvm; from tvm import s_tir\ns_tir.renew_defs, tvm.tir.Schedule().get_sblock"
    )
    assert (
        port_to(halfway, new).reproducer.files["a.py"].endswith("renew_defs, tvm.tir.Schedule().get_sblock")
    )


def test_an_emptied_folder_is_not_the_package(port_to):
    packages = {"tvm/__init__.py": "", "tvm/tir/__init__.py": "", "tvm/tirx/__init__.py": "Var = 1"}
    assert port_to(packages, "from tvm import tir").reproducer.files["a.py"] == "from tvm import tirx as tir"


def test_a_module_that_lacks_a_dependency_is_not_missing(port_to):
    packages = {"tvm/__init__.py": "", "tvm/frontend.py": "import not_installed"}
    ported = port_to(packages, "from tvm.frontend import from_onnx")
    assert (ported.rules, ported.missing) == ([], [])


def test_a_word_with_another_meaning_there_is_missing(port_to):
    packages = {"tvm/__init__.py": "", "tvm/script/tir.py": "alloc_buffer = 1"}
    ported = port_to(packages, "from tvm.script import tirx as T\nT.alloc_buffer(4)")
    assert ported.missing == ["tvm.script.tirx.alloc_buffer"]


def test_nothing_that_the_script_names_is_run(port_to, tmp_path):
    trace = tmp_path / "ran"
    leave_trace = f"open({str(trace)!r}, 'w')"
    packages = {
        "tvm/__init__.py": f"def build(): {leave_trace}",
        "tvm/__main__.py": leave_trace,
        "tvm_plugin.py": leave_trace,
        "other.py": leave_trace,
    }
    script = f"import other, tvm_plugin, tvm.__main__, tvm\ntvm.build()\ntvm.other\n{leave_trace}"
    assert port_to(packages, script).missing == ["tvm.other"]
    assert not trace.exists()


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("raise ImportError('undefined symbol')", "undefined symbol"),
        ("import os\nprint('reprokit-features {\"names\": 3}', flush=True)\nos._exit(0)", "unreadable"),
    ],
)
def test_a_runtime_that_cannot_answer_is_unavailable(port_to, source, why):
    with pytest.raises(RuntimeUnavailable, match=why):
        port_to({"tvm/__init__.py": source}, "import tvm")


def test_a_script_without_tvm_starts_no_process():
    reproducer = Reproducer(command=["python", "a.py"], files={"a.py": "import os"})
    assert port(reproducer, Runtime("none", None), backend=None).reproducer == reproducer
