"""Installing follows what the user has set up for pip, and uv does not outlive reprokit."""

import shutil
import subprocess
import sys
from contextlib import closing

import psutil
import pytest
from local_index import LocalIndex, wheel
from plain_scripts import wait_until

from reprokit.errors import InputError
from reprokit.runtime.index import pip_settings
from reprokit.runtime.model import RuntimeUnavailable
from reprokit.runtime.packages import install
from reprokit.runtime.releases import list_releases


def test_the_best_version_comes_from_any_of_pips_sources(index, pip_conf, tmp_path):
    index.add("first", "2")
    file, content = wheel("third", "1")
    (tmp_path / file).write_bytes(content)
    with closing(LocalIndex()) as extra:
        extra.add("first", "1")
        extra.add("second", "1")
        pip_conf(
            f"index-url = {index.url}/simple",
            f"extra_index_url =\n    {extra.url}/simple",
            f"find-links = {tmp_path} {tmp_path / 'missing'}",
        )
        installed = install(["first", "second", "third"], label="test").packages
    assert installed == {"first": "2", "second": "1", "third": "1"}


def test_no_index_keeps_uv_away_from_the_index(index, pip_conf, tmp_path):
    index.add("first", "2")
    file, content = wheel("first", "1")
    (tmp_path / file).write_bytes(content)
    pip_conf(f"index-url = {index.url}/simple", "no-index = yes", f"find-links = {tmp_path}")
    assert install(["first"], label="test").packages == {"first": "1"}
    assert not index.asked.is_set()


@pytest.mark.parametrize("where", ["variable", "file"])
def test_an_index_that_is_set_for_uv_wins_over_pips(where, index, tmp_path, monkeypatch):
    index.add("first", "2")
    with closing(LocalIndex()) as own:
        own.add("first", "1")
        if where == "file":
            (tmp_path / "uv.toml").write_text(f'[[index]]\nurl = "{own.url}/simple"\ndefault = true\n')
            monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
        else:
            monkeypatch.setenv("UV_DEFAULT_INDEX", f"{own.url}/simple")
        assert install(["first"], label="test").packages == {"first": "1"}
    assert not index.asked.is_set()


@pytest.mark.skipif(not shutil.which("openssl"), reason="making a certificate needs openssl")
@pytest.mark.parametrize("setting", ["cert = {folder}/company.pem", "trusted-host = 127.0.0.1"])
def test_a_mirror_with_a_companys_certificate(setting, pip_conf, tmp_path):
    def make_certificate(name, options):
        command = f"openssl req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN={name}"
        command += f" -keyout {name}.key -out {name}.pem {options}"
        subprocess.run(command.split(), cwd=tmp_path, check=True, capture_output=True)

    make_certificate("company", "")
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
    make_certificate("mirror", f"-CA company.pem -CAkey company.key {extensions}")
    with closing(LocalIndex((tmp_path / "mirror.pem", tmp_path / "mirror.key"))) as mirror:
        mirror.add("first", "1")
        pip_conf(f"index-url = {mirror.url}/simple")
        with pytest.raises(RuntimeUnavailable, match=r"pip config set global\.cert"):
            install(["first"], label="test")
        pip_conf(f"index-url = {mirror.url}/simple", setting.format(folder=tmp_path))
        assert install(["first"], label="test").packages == {"first": "1"}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_pips_file_reads_the_same_however_it_was_saved(encoding, pip_conf):
    text = "[global]\r\n# Société\r\nindex-url = https://a:p%40ss@mirror.example/simple  \r\n"
    pip_conf().write_bytes(text.encode(encoding))
    assert pip_settings()["index-url"] == "https://a:p%40ss@mirror.example/simple"


def test_a_broken_file_is_named_but_not_quoted(pip_conf):
    pip_conf().write_text("index-url = https://a:secret@mirror.example/simple\n")
    with pytest.raises(InputError, match=r"pip\.conf cannot be read") as raised:
        pip_settings()
    assert "secret" not in str(raised.value)


def test_releases_are_listed_with_no_python_on_the_path(index, tmp_path, monkeypatch):
    index.add("apache-tvm", "1")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert [release.version for release in list_releases()] == ["1"]


def test_uv_ends_when_reprokit_is_killed(index):
    index.answering.clear()
    script = "from reprokit.runtime.packages import install; install(['first'], label='test')"
    with subprocess.Popen([sys.executable, "-c", script]) as reprokit:
        assert index.asked.wait(120)
        (uv,) = [child for child in psutil.Process(reprokit.pid).children() if child.name().startswith("uv")]
        reprokit.kill()
    # uv would give up by itself after 30 seconds.
    wait_until(lambda: not uv.is_running() or uv.status() == psutil.STATUS_ZOMBIE, 20)
