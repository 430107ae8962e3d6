import os

import pytest
from local_index import LocalIndex


@pytest.fixture
def pip_conf(tmp_path, monkeypatch):
    """An empty cache, and a pip.conf that is the only source of settings. Call it with the lines to set."""
    for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
        monkeypatch.delenv(name)
    path = tmp_path / "pip.conf"
    settings = {"REPROKIT_CACHE": tmp_path / "cache", "PIP_CONFIG_FILE": path, "UV_NO_CONFIG": 1}
    for name, value in {**settings, "UV_HTTP_RETRIES": 0}.items():
        monkeypatch.setenv(name, str(value))

    def write(*lines):
        # The empty values override whatever this machine's own pip.conf says.
        path.write_text("\n".join(["[global]", "extra-index-url =", "find-links =", "[install]", *lines, ""]))
        return path

    return write


@pytest.fixture
def index(pip_conf):
    served = LocalIndex()
    pip_conf(f"index-url = {served.url}/simple")
    yield served
    served.close()
