"""Builds in containers and on clusters, and repositories that need a package index."""

import os
import subprocess
import sys
import time

import pytest
from generated_repos import CMAKE, PACKAGE, Repo, limit, sample_repo
from packaging.version import Version

from reprokit.bundle import store
from reprokit.bundle.environment import BuildFlag

RUNS_ITS_FLAG = (
    'if(USE_TOOL AND NOT USE_TOOL STREQUAL "ON")\n  execute_process(COMMAND ${USE_TOOL})\nendif()\n'
)


def planted_repo(work, files=None):
    repo = sample_repo(work.path / "repo")
    start = repo.commit("Prepare", files)
    repo.pad(3)
    planted = repo.commit("Lower the limit", limit(10))
    repo.pad(3)
    return repo, f"{start}..main", planted


def from_a_stranger(work, flags):
    work.capture()
    bundle = store.load(work.path / "repro.yaml")
    bundle.environment.build_flags = {name: BuildFlag(value=flags[name], source="report") for name in flags}
    store.create(work.path / "repro.yaml", bundle, overwrite=True)


def test_a_strangers_bundle_is_refused_on_the_host_before_anything_is_built(work):
    repo, ends, _ = planted_repo(work, {"CMakeLists.txt": CMAKE + RUNS_ITS_FLAG})
    from_a_stranger(work, {"USE_TOOL": "true"})
    done = work.run("bisect", ends, "--repo", repo.path, "--backend", "venv")
    assert (done.returncode, "--trust" in done.stderr) == (2, True)
    assert not (work.path / "cache/trees").exists()


@pytest.mark.slow
def test_a_strangers_bundle_is_built_and_run_in_containers_without_its_program(work, docker_host):
    demand = 'if(NOT EXISTS /.dockerenv OR NOT USE_TOOL STREQUAL "ON")\n  message(FATAL_ERROR no)\nendif()\n'
    repo, ends, planted = planted_repo(work, {"CMakeLists.txt": CMAKE + demand})
    from_a_stranger(work, {"USE_TOOL": "/bin/false"})
    found = work.bisect(ends, repo, "--backend", "docker")
    assert (found["culprit"], found["builds"]) == (planted, 2)
    assert "USE_TOOL names a program" in found["notes"][0]
    assert docker_host.containers.list(all=True, filters={"label": "reprokit.build"}) == []


@pytest.mark.slow
def test_a_cluster_probes_several_commits_at_a_time(work):
    distributed = pytest.importorskip("distributed")
    repo, ends, planted = planted_repo(work)
    work.capture()
    elsewhere = {"REPROKIT_CACHE": str(work.path / "workers")}
    options = {"threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1", "env": elsewhere}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        found = work.bisect(ends, repo, "--scheduler", cluster.scheduler_address)
    assert found["culprit"] == planted
    assert len(list(work.path.glob("workers/trees/*/tree"))) == 2
    assert not list(work.path.glob("cache/builds/*/"))


@pytest.mark.slow
def test_a_change_in_the_packages_of_two_dates_blames_no_commit(work):
    """idna 3.5 came out on 24 November 2023, more than a year after 3.4."""
    repo = Repo(work.path / "repo")
    package = "import idna\ndef total(n):\n    return 5050 if idna.__version__ == '3.4' else -1\n"
    declared = '[project]\nname = "sample"\nversion = "1"\ndependencies = ["idna"]\n'
    commits = []
    for date in ("2023-01-01", "2023-06-01", "2024-06-01", "2024-07-01"):
        repo.variables = {"GIT_COMMITTER_DATE": f"{date}T12:00:00Z"}
        commits.append(
            repo.commit(date, {"pyproject.toml": declared, "tvm/__init__.py": f"# {date}\n{package}"})
        )
    work.capture()
    found = work.bisect(f"{commits[0]}..main", repo)
    assert (found["culprit"], found["dependency"]) == (
        None,
        {"name": "idna", "before": "3.4", "after": "3.5"},
    )


@pytest.mark.slow
@pytest.mark.parametrize(
    "table, lists_it",
    [("project.optional-dependencies", True), ("dependency-groups", True), ("tool.other", False)],
)
def test_packages_that_a_commit_needs_are_installed_if_it_lists_them_as_optional(work, table, lists_it):
    repo = Repo(work.path / "repo")
    declared = (
        f'[project]\nname = "sample"\nversion = "1"\n[{table}]\ndev = ["idna>=3", "Typing-Extensions"]\n'
    )
    package = "import idna\ndef total(n):\n    import typing_extensions\n    return {}\n"
    start = repo.commit("Start", {"pyproject.toml": declared, "tvm/__init__.py": package.format(5050)})
    planted = repo.commit("Slip", {"tvm/__init__.py": package.format(-1)})
    work.capture()
    done = work.run("bisect", f"{start}..main", "--repo", repo.path)
    if lists_it:
        assert done.returncode == 0 and f"Introduced by {planted}" in done.stdout
        assert all(
            f"optional package {name} was added" in done.stdout for name in ("idna", "typing-extensions")
        )
    else:
        assert done.returncode == 3 and "No module named 'idna'" in done.stderr


SCIKIT = """\
[build-system]
requires = ["scikit-build-core"]
build-backend = "scikit_build_core.build"
[project]
name = "{name}"
version = "1.0"
dependencies = {dependencies}
[tool.scikit-build]
wheel.packages = ["python/{package}"]
wheel.install-dir = "{package}"
"""


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["venv", "docker"])
def test_commits_that_need_a_newer_cmake_get_one(work, backend, request):
    if backend == "docker":
        request.getfixturevalue("docker_host")
    elif Version(subprocess.check_output(["cmake", "--version"], text=True).split()[2]).release >= (3, 31):
        pytest.skip("needs a CMake older than 3.31")
    repo, ends, planted = planted_repo(work, {"CMakeLists.txt": CMAKE.replace("3.18", "3.31")})
    work.capture()
    assert work.bisect(ends, repo, "--backend", backend)["culprit"] == planted


@pytest.mark.slow
def test_a_package_from_a_submodule_is_built_and_cmake_installs_into_both(work):
    installed = PACKAGE.replace('parents[2] / "build"', 'parent / "lib"')
    cmake = CMAKE + "install(TARGETS sample DESTINATION lib)\n"
    inner = sample_repo(work.path / "sample-core", "core")
    declared = SCIKIT.format(name="reprokit-sample-core", package="core", dependencies=[])
    inner.commit(
        "Declare", {"pyproject.toml": declared, "CMakeLists.txt": cmake, "python/core/__init__.py": installed}
    )
    repo = sample_repo(work.path / "repo")
    repo.git("submodule", "--quiet", "add", "../sample-core", "third/sample-core")
    declared = SCIKIT.format(name="sample", package="tvm", dependencies=["reprokit-sample-core>=9"])
    both = "import core, importlib.metadata\nassert core.total(3) == 6 and importlib.metadata.version('sample')\n"
    files = {"pyproject.toml": declared, "CMakeLists.txt": cmake, "python/tvm/__init__.py": both + installed}
    start, planted = repo.commit("Declare", files), repo.commit("Lower the limit", limit(10))
    work.capture()
    assert work.bisect(f"{start}..main", repo)["culprit"] == planted


@pytest.mark.slow
def test_a_setup_script_builds_an_extension_and_names_its_requirements(work):
    repo = Repo(work.path / "repo")
    setup = (
        "from setuptools import Extension, setup\n"
        "extension = Extension('tvm.native', ['native.c'])\n"
        "setup(name='sample', packages=['tvm'], install_requires=['id' + 'na'], ext_modules=[extension])\n"
    )
    package = "import ctypes, glob, idna\ntotal = ctypes.CDLL(glob.glob(__path__[0] + '/native*')[0]).total\n"
    source = '#include "sum.h"\nint total(int n) { return SUM; }\n'
    files = {"setup.py": setup, "tvm/__init__.py": package, "native.c": source}
    start = repo.commit("Start", {**files, "sum.h": "#define SUM 5050\n"})
    planted = repo.commit("Slip", {"sum.h": "#define SUM 5051\n"})
    work.capture()
    assert work.bisect(f"{start}..main", repo)["culprit"] == planted


@pytest.mark.slow
def test_a_killed_run_leaves_no_build_container(work, docker_host):
    repo, ends, _ = planted_repo(work, {"CMakeLists.txt": CMAKE + "execute_process(COMMAND sleep 300)\n"})
    work.capture()
    command = [sys.executable, "-m", "reprokit", "bisect", ends, "--repo", repo.path, "--backend", "docker"]

    def ours():
        listed = docker_host.api.containers(all=True, filters={"label": "reprokit.build"})
        return [container for container in listed if str(work.path) in container["Command"]]

    with subprocess.Popen(
        command, cwd=work.path, env=os.environ | work.env, stderr=subprocess.PIPE, text=True
    ) as run:
        next(line for line in run.stderr if "configuring" in line)
        assert len(ours()) == 1
        run.kill()
    deadline = time.monotonic() + 30
    while ours() and time.monotonic() < deadline:
        time.sleep(0.2)
    assert ours() == []
