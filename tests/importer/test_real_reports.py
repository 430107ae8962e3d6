"""A report for each habit of real ones, on a wheel that has its bug."""

import pytest
from conftest import CASES, NEWEST

OLDEST = "0.25.0.post1"
WHEELS = {
    "printed_difference": (NEWEST,),
    "caught_error": (NEWEST,),
    "prefixed_check": (OLDEST,),
    "error_in_prose": (NEWEST, "onnx"),
    "child_process": (NEWEST,),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", WHEELS)
def test_it_is_reproduced(name, cli, tvm_python, tmp_path):
    assert cli("import", CASES / f"reports/{name}.md", cwd=tmp_path).returncode == 0
    python = tvm_python(*WHEELS[name])
    done = cli("replay", "--trust", "--backend", "venv", "--json", "--tvm", python, cwd=tmp_path)
    assert [each["verdict"] for each in done.json()["results"]] == ["reproduced"], done.stdout
