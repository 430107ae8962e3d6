"""A changed header recompiles nothing if the preprocessor's output stays the same, and everything else does."""

import pytest
from generated_repos import sample_repo

HEADER = """\
#ifndef LIMIT_H
#define LIMIT_H
{before}#define LIMIT {limit}
#define UNUSED {unused}
#ifdef NEVER
int never = {unused};
#endif
constexpr int kLimit = LIMIT;
{after}
#endif
"""
SOURCES = 50


def header(before="", limit=1000, unused=0, after=""):
    return {"include/limit.h": HEADER.format(before=before, limit=limit, unused=unused, after=after)}


@pytest.mark.slow
def test_only_a_change_in_the_preprocessed_text_is_compiled(tmp_path, builder_for, evaluate):
    repo = sample_repo(tmp_path / "repo")
    # Enough for the header to be precompiled.
    users = {f"src/f{n}.cc": f'#include "limit.h"\nint f{n}() {{ return kLimit; }}\n' for n in range(SOURCES)}
    first = repo.commit("Grow", users | header())
    alike = repo.commit("Explain", header(before="// Why.\n/* And\n how. */\n", unused=1) | {"x/limit.h": ""})
    lower = repo.commit("Lower the limit", header(limit=10))
    builder = builder_for(repo)
    for commit, total, compiles in ((first, "5050", True), (alike, "5050", False), (lower, "-1", True)):
        said = []
        assert evaluate(builder, commit, progress=said.append) == total
        assert (f"compiling 0/{SOURCES + 1} files" in said) is compiles
        assert any(message.startswith("compiling") for message in said) is compiles


@pytest.mark.slow
@pytest.mark.parametrize("line", ["__LINE__", "__builtin_LINE()"])
def test_a_comment_that_moves_a_line_number_is_a_change(tmp_path, builder_for, evaluate, line):
    repo = sample_repo(tmp_path / "repo")
    reports = f'extern "C" int line() {{ return {line}; }}'
    commits = [repo.commit("Move", header(before=text, after=reports)) for text in ("", "// Why.\n")]
    builder = builder_for(repo)
    assert [evaluate(builder, commit, "library.line()") for commit in commits] == ["9", "10"]


def test_a_build_is_not_reused_once_cxxflags_has_changed(tmp_path, builder_for, evaluate, monkeypatch):
    repo = sample_repo(tmp_path / "repo")
    commit = repo.commit("Add a flag", header(after='extern "C" int flag() { return FLAG; }'))
    for value in ("1", "2"):
        monkeypatch.setenv("CXXFLAGS", f"-DFLAG={value}")
        assert evaluate(builder_for(repo), commit, "library.flag()") == value
