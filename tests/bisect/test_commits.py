import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from generated_repos import CMAKE, PACKAGE, TOTAL, Repo, limit, sample_repo

import reprokit

BROKEN = {"src/total.cc": TOTAL + "int broken = nonsense;\n"}
MENDED = {"src/total.cc": TOTAL}


def python_bug(present):
    return {"python/tvm/__init__.py": PACKAGE.replace("library.total(n)", "-1") if present else PACKAGE}


def state_of(repo):
    return {path: path.read_bytes() for path in repo.path.rglob("*") if path.is_file()}


@pytest.mark.slow
@pytest.mark.parametrize("package", ["tvm", "sample"])
def test_finds_a_planted_commit_past_a_stretch_that_does_not_build(work, package):
    repo = sample_repo(work.path / "repo", package)
    repo.git("tag", "v0.20.0")
    repo.pad(2, package)
    repo.commit("Break the build", BROKEN)
    repo.pad(8, package)
    repo.commit("Mend the build", MENDED)
    repo.pad(1, package)
    planted = repo.commit("Lower the limit (#42)", limit(10))
    repo.pad(2, package)
    repo.git("tag", "v0.21.0")
    repo.git("branch", "v0.21.0", "v0.20.0")
    (repo.path / "src/total.cc").write_text("work in progress")
    before = state_of(repo)
    work.capture(package)

    found = work.bisect("v0.20..v0.21", repo)

    assert (found["direction"], found["culprit"], found["candidates"]) == ("regression", planted, [])
    assert (found["commit"]["pull_request"], found["commit"]["files"]) == (42, ["include/limit.h"])
    verdicts = {probe["subject"]: probe["verdict"] for probe in found["probes"]}
    assert (verdicts[repo.git("rev-parse", f"{planted}^")[:10]], verdicts[planted[:10]]) == (
        "passed",
        "reproduced",
    )
    assert "unavailable" in verdicts.values()
    assert found["builds"] == 3
    assert state_of(repo) == before
    assert json.loads(work.run("show", "--json").stdout)["bisections"][0]["culprit"] == planted


@pytest.mark.slow
def test_lists_the_candidates_that_a_broken_build_hides(work):
    repo = sample_repo(work.path / "repo")
    start = repo.pad(1)[0]
    hidden = [repo.commit("Break", BROKEN), repo.commit("Lower", limit(10)), repo.commit("Mend", MENDED)]
    work.capture()
    found = work.bisect(f"{start}..main", repo)
    assert (found["direction"], found["culprit"], found["candidates"]) == ("regression", None, hidden)
    assert "src/total.cc:3" in found["notes"][-1] and "build.log" in found["notes"][-1]


@pytest.mark.slow
def test_a_reworded_failure_beside_a_pass_is_pointed_out_and_not_blamed(work):
    repo = sample_repo(work.path / "repo")
    start = repo.commit("Break it", python_bug(True))
    raising = PACKAGE.replace("return library.total(n)", "raise ArithmeticError('bad sum')")
    reworded = repo.commit("Say so", {"python/tvm/__init__.py": raising})
    fix = repo.commit("Fix it", python_bug(False))
    work.capture()
    found = work.bisect(f"{start}..main", repo)
    assert (found["culprit"], found["candidates"]) == (None, [reworded, fix])
    assert f"the commit is {fix[:10]}; a bundle captured on {reworded[:10]}" in " ".join(found["notes"])


def test_finds_a_fix_with_the_ends_in_either_order_and_a_second_run_builds_nothing(work):
    repo = sample_repo(work.path / "repo")
    start = repo.commit("Slip", python_bug(True))
    repo.pad(2)
    fix = repo.commit("Mend it", python_bug(False))
    repo.pad(1)
    work.capture()
    first, second = (
        work.bisect(f"{start}..HEAD", repo),
        work.bisect(f"main...{start[:8]}", repo, "--workers", "3"),
    )
    assert [(found["direction"], found["culprit"]) for found in (first, second)] == [("fix", fix)] * 2
    assert (first["builds"], second["builds"]) == (1, 0)


@pytest.mark.slow
def test_ends_that_agree_are_nothing_to_find(work):
    repo = sample_repo(work.path / "repo")
    start = repo.commit("Slip", python_bug(True))
    repo.pad(3)
    work.capture()
    done = work.run("bisect", f"{start}..main", "--repo", repo.path)
    assert (done.returncode, "both ends" in done.stdout, "fail." in done.stdout) == (1, True, True)


@pytest.mark.slow
def test_a_bug_that_the_cheap_build_hides_is_found_as_the_bundle_was_built(work):
    repo = sample_repo(work.path / "repo")
    start = repo.commit(
        "Optimise", {"CMakeLists.txt": CMAKE + "target_compile_options(sample PRIVATE -O2)\n"}
    )
    header = "#ifdef __OPTIMIZE__\nconstexpr int kLimit = 1;\n#else\nconstexpr int kLimit = 1000;\n#endif\n"
    planted = repo.commit("Be clever", {"include/limit.h": header})
    repo.pad(1)
    work.capture()
    found = work.bisect(f"{start}..main", repo)
    assert found["culprit"] == planted
    assert "only as the bundle's TVM was built" in found["notes"][0]


@pytest.mark.slow
def test_release_branches_with_a_bad_merge_base_and_a_cherry_pick(work):
    repo = sample_repo(work.path / "repo")
    base = repo.commit("Slip", python_bug(True))
    repo.pad(1)
    original = repo.commit("Mend it (#7)", python_bug(False))
    repo.pad(1)
    regression = repo.commit("Lower the limit", limit(10))
    repo.git("tag", "v2.0.0")
    repo.git("checkout", "--quiet", "-b", "release", base)
    repo.git("cherry-pick", original)
    picked = repo.git("rev-parse", "HEAD")
    repo.git("tag", "v1.0.0")
    work.capture()
    assert work.bisect("v1.0..v2.0", repo)["culprit"] == regression
    found = work.bisect(f"{base}..v1.0", repo)
    assert (found["direction"], found["culprit"], found["commit"]["cherry_picks"]) == (
        "fix",
        picked,
        [original],
    )


@pytest.mark.slow
def test_goes_into_a_merged_branch_of_a_shallow_clone(work):
    repo = sample_repo(work.path / "repo")
    repo.git("tag", "v1.0.0")
    repo.git("checkout", "--quiet", "-b", "topic")
    planted = repo.commit("Slip", python_bug(True))
    repo.pad(1)
    repo.git("checkout", "--quiet", "main")
    repo.pad(1)
    repo.git("merge", "--quiet", "--no-ff", "--no-edit", "topic")
    repo.git("clone", "--quiet", "--depth=1", repo.path.as_uri(), "../shallow")
    repo.path = work.path / "shallow"
    work.capture()
    assert work.bisect("v1.0..main", repo)["culprit"] == planted
    assert repo.git("rev-list", "--count", "--all") == "1"


UNUSUAL_GIT_SETTINGS = """\
[safe]
bareRepository = explicit
[diff]
ignoreSubmodules = all
noprefix = true
[grep]
lineNumber = true
[i18n]
logOutputEncoding = UTF-16
[color]
ui = always
"""


@pytest.mark.slow
def test_follows_a_culprit_into_the_submodule_that_it_moves_whatever_gits_settings(work):
    inner = Repo(work.path / "inner")
    inner.commit("Start", limit(1000))
    repo = sample_repo(work.path / "repo")
    repo.git("submodule", "--quiet", "add", "../inner", "third/inner")
    start = repo.commit("Use it", {"CMakeLists.txt": CMAKE.replace("PRIVATE ", "PRIVATE third/inner/")})
    inner.commit("Explain", {"README.md": "Limits"})
    planted = inner.commit("Lower the limit", limit(10))
    inner.commit("Explain more", {"README.md": "Lower limits"})
    repo.git("-C", "third/inner", "pull", "--quiet")
    bump = repo.commit("Bump the submodule")
    work.capture()
    (work.path / "gitconfig").write_text(UNUSUAL_GIT_SETTINGS)
    work.env |= {"GIT_CONFIG_GLOBAL": str(work.path / "gitconfig"), "GIT_DEFAULT_HASH": "sha256"}
    found = work.bisect(f"{start}..main", repo)
    assert (found["culprit"], found["submodule"]["path"], found["submodule"]["culprit"]) == (
        bump,
        "third/inner",
        planted,
    )


@pytest.mark.slow
@pytest.mark.parametrize("blow", [signal.SIGKILL, signal.SIGINT])
def test_a_stopped_run_carries_on_without_asking_again(work, blow):
    repo = sample_repo(work.path / "repo")
    start = repo.pad(4)[0]
    planted = repo.commit("Slip", python_bug(True))
    repo.pad(3)
    work.capture()
    arguments = ["bisect", f"{start}..main", "--repo", str(repo.path), "--json"]
    command = [sys.executable, "-m", "reprokit", *arguments]
    with subprocess.Popen(
        command, cwd=work.path, env=os.environ | work.env, stderr=subprocess.PIPE, text=True
    ) as run:
        next(line for line in run.stderr if f"{start[:10]}: passed" in line)
        run.send_signal(blow)
        assert "Traceback" not in run.stderr.read()
    assert run.returncode in (-signal.SIGKILL, 130)
    done = work.run(*arguments)
    assert (json.loads(done.stdout)["culprit"], json.loads(done.stdout)["builds"]) == (planted, 0)
    about_start = [line for line in done.stderr.splitlines() if line.startswith(f"Bisect: {start[:10]}")]
    assert about_start == [f"Bisect: {start[:10]}: passed (from the interrupted run)"]


def test_an_interrupted_runs_answers_are_not_taken_by_another_reprokit(tmp_path):
    shutil.copytree(Path(reprokit.__file__).parent, tmp_path / "reprokit")
    start = "from reprokit.oracle.journal import *; journal = Journal('a run'); "

    def python(code):
        variables = os.environ | {"REPROKIT_CACHE": str(tmp_path / "cache")}
        return subprocess.check_output([sys.executable, "-c", start + code], cwd=tmp_path, env=variables)

    python("journal.put('abc', Evidence(verdict='different'))")
    assert python("print(bool(journal.get('abc')))").strip() == b"True"
    with (tmp_path / "reprokit/failure/signature.py").open("a") as judge:
        judge.write("# upgraded\n")
    assert python("print(bool(journal.get('abc')))").strip() == b"False"


@pytest.mark.slow
def test_bad_input_is_named(work):
    repo = sample_repo(work.path / "repo")
    repo.git("tag", "v1.0.0")
    work.capture()
    for arguments, complaint in [
        (["v1.0", "--repo", repo.path], "is not a range"),
        (["v1.0..v1.1", "--repo", repo.path], "the nearest tags are v1.0.0"),
        (["v1.0..main", "--repo", repo.path], "both ends"),
        (["v1.0..main", "--repo", work.path / "nowhere"], "no repository at"),
        (["v1.0..main", "--releases-only"], "'main' is not one"),
    ]:
        done = work.run("bisect", *arguments, "--backend", "venv")
        assert (done.returncode, complaint in done.stderr) == (2, True), done.stderr
