"""The build itself runs in the bundle's Python, which may be older than ours."""

import pytest
from generated_repos import sample_repo

from reprokit.runtime.model import Runtime
from reprokit.runtime.packages import find_python


def test_a_commit_builds_in_python_3_9(tmp_path, builder_for, evaluate):
    python, version = find_python("3.9")
    if version != "3.9":
        pytest.skip("Python 3.9 is not installed")
    repo = sample_repo(tmp_path / "repo")
    (commit,) = repo.pad(1)
    builder = builder_for(repo, install=lambda *arguments: Runtime("old", python))
    assert evaluate(builder, commit) == "5050"
