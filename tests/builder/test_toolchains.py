"""Choosing a toolchain, and finding out before compiling that none will do."""

import os
import subprocess
from pathlib import Path

import pytest
from generated_repos import CMAKE, sample_repo

from reprokit.builder.toolchains import Toolchains
from reprokit.runtime.model import RuntimeUnavailable

NEEDS_LLVM = """
find_program(config llvm-config)
execute_process(COMMAND ${{config}} --version OUTPUT_VARIABLE version OUTPUT_STRIP_TRAILING_WHITESPACE)
if(USE_LLVM AND NOT version VERSION_EQUAL {})
  message(FATAL_ERROR "This needs another LLVM than ${{version}}")
endif()
"""


@pytest.fixture
def llvms(tmp_path, monkeypatch):
    """LLVMs 91 and 92, as far as llvm-config goes."""
    for version in (91, 92):
        folder = tmp_path / f"llvm-{version}"
        folder.mkdir()
        for name in ("llvm-config", f"llvm-config-{version}"):
            (folder / name).write_text(
                f'#!/bin/sh\n[ "$1" = --version ] && echo {version}.0.0 || echo {folder}\n'
            )
            (folder / name).chmod(0o755)
        monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")


def test_the_llvm_that_a_commit_accepts_is_used_and_recorded(builder_for, llvms, tmp_path):
    repo = sample_repo(tmp_path / "repo")
    commit = repo.commit("Need LLVM", {"CMakeLists.txt": CMAKE + NEEDS_LLVM.format(91)})
    with builder_for(repo, flags={"USE_LLVM": "ON"}).runtime(commit) as runtime:
        assert runtime.build.toolchain == "LLVM 91.0.0"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cmake", "recipe", "complaint"),
    [
        (
            NEEDS_LLVM.format(99),
            {"flags": {"USE_LLVM": "ON"}},
            "refused LLVM 92.0.0, LLVM 91.0.0.*set USE_LLVM",
        ),
        ("target_link_libraries(sample no_such_library)", {}, "-lno_such_library, which is not installed"),
        (
            'if(USE_VULKAN)\n  message(FATAL_ERROR "Cannot find Vulkan")\nendif()',
            {"flags": {"USE_VULKAN": "ON"}, "essential_devices": ("vulkan",)},
            "Cannot find Vulkan.*set USE_VULKAN",
        ),
    ],
    ids=["llvm", "library", "device"],
)
def test_what_cannot_work_is_said_before_anything_is_compiled(
    builder_for, llvms, tmp_path, cmake, recipe, complaint
):
    repo, said = sample_repo(tmp_path / "repo"), []
    commit = repo.commit("Need more", {"CMakeLists.txt": f"{CMAKE}{cmake}\n"})
    with (
        pytest.raises(RuntimeUnavailable, match=complaint),
        builder_for(repo, **recipe).runtime(commit, said.append),
    ):
        pass
    assert not [line for line in said if line.startswith(("compiling", "linking", "plain build"))]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("namespace", "option", "left_out"),
    [("std", "ON", None), ("std", "AUTO", "USE_SOLVER"), ("own", "AUTO", "")],
)
def test_a_packaged_library_for_a_newer_system_is_found_before_compiling(
    builder_for, tmp_path, namespace, option, left_out
):
    folder = tmp_path / "site-packages"
    folder.mkdir()
    (folder / "solver.cc").write_text(
        f"namespace {namespace} {{ int future(); }} int solve() {{ return {namespace}::future(); }}"
    )
    subprocess.run("c++ -fPIC -c solver.cc && ar rc libsolver.a solver.o", shell=True, cwd=folder, check=True)
    cmake = f"if(USE_SOLVER)\n  target_link_libraries(sample {folder}/libsolver.a)\nendif()\n"
    repo, said = sample_repo(tmp_path / "repo"), []
    commit = repo.commit("Link a solver", {"CMakeLists.txt": CMAKE + cmake})
    building = builder_for(repo, flags={"USE_SOLVER": option}).runtime(commit, said.append)
    if left_out is None:
        with (
            pytest.raises(RuntimeUnavailable, match=r"libsolver.a needs .*future.*CMAKE_CXX_COMPILER"),
            building,
        ):
            pass
        assert not [line for line in said if line.startswith(("compiling", "linking", "plain build"))]
    else:
        with building as runtime:
            assert (runtime.build.left_out, runtime.build.step) == (left_out, "fast")


TOOLS = {
    "c++": "c++ (Debian 12.2.0-14) 12.2.0",
    "compiler:/bin/g++-12": "g++-12 (Debian 12.2.0-14) 12.2.0",
    "compiler:/bin/g++-13": "g++-13 (Debian 13.1.0-1) 13.1.0",
    **{f"llvm:/bin/llvm-config-{n}": f"{n}.0.0\n/{n}/cmake\n/{n}/bin" for n in (14, 16, 19)},
}


@pytest.mark.parametrize(("recorded", "first"), [(None, 19), (16, 16), (15, 16), (13, 14), (22, 19)])
def test_the_llvm_nearest_to_the_bundles_is_preferred(recorded, first):
    chosen = Toolchains({"USE_LLVM": "ON"}, TOOLS, fixed=(), llvm=recorded)
    assert (chosen.definitions["LLVM_DIR"], chosen.stand_ins) == (f"/{first}/cmake", "")


def test_another_compiler_is_tried_once_and_the_users_own_choice_is_never_replaced():
    chosen = Toolchains({"USE_LLVM": "llvm-config-14"}, TOOLS, fixed=["USE_LLVM"], llvm=None)
    assert not chosen.try_another("requires LLVM 15") and not chosen.try_another("Cannot find zlib")
    assert chosen.try_another("GCC 13 is required") and not chosen.try_another("GCC 14 is required")
    assert chosen.definitions == {"CMAKE_CXX_COMPILER": "/bin/g++-13", "CMAKE_C_COMPILER": "/bin/gcc-13"}


def test_the_vulkan_image_has_all_that_the_build_image_has():
    folder = Path(__file__).parents[2] / "containers"
    build, vulkan = ((folder / f"{name}.Dockerfile").read_text() for name in ("build", "vulkan"))
    assert build[build.index("ARG") :] in vulkan
