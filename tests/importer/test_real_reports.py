"""Reports whose scripts exit 0, on a wheel that has their bugs."""

import pytest
from conftest import CASES


@pytest.mark.slow
@pytest.mark.parametrize("name", ["printed_difference", "caught_error", "child_process"])
def test_it_is_reproduced(name, cli, tvm_python, tmp_path):
    assert cli("import", CASES / f"reports/{name}.md", cwd=tmp_path).returncode == 0
    python = tvm_python()
    done = cli("replay", "--trust", "--backend", "venv", "--json", "--tvm", python, cwd=tmp_path)
    assert [each["verdict"] for each in done.json()["results"]] == ["reproduced"], done.stdout
