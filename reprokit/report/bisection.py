"""A bisection's result in words. The terminal and the issue both use these sentences."""

import shlex
from collections.abc import Callable, Iterator
from pathlib import Path

from reprokit.bundle.bisection import Bisection, Commit
from reprokit.progress import count
from reprokit.report.markdown import percent

_MOST_FILES, _MOST_CANDIDATES, _MOST_DIFF_LINES = 8, 20, 40


def summary(found: Bisection, bundle: Path) -> str:
    lines = [
        finding(found) + ("" if found.culprit else ":" if found.candidates else "."),
        *(_commit(found.commit) if found.commit else _some(found.candidates, _MOST_CANDIDATES)),
    ]
    lines += [*_submodule(found), *filter(None, [support(found)])]
    if found.releases and (found.culprit or found.dependency or found.candidates):
        lines.append(f"Releases: between {found.releases.before} and {found.releases.after}")
    if found.code_diff:
        lines += ["Generated code across it:", *_some(found.code_diff.splitlines(), _MOST_DIFF_LINES)]
    lines += [f"Note: {note}" for note in found.notes]
    lines.append(f"{count(len(found.probes), 'probe')}, {count(found.builds, 'build')}.")
    if found.direction:
        lines.append(
            "Next: reprokit issue" + ("" if bundle == Path("repro.yaml") else f" {shlex.quote(str(bundle))}")
        )
    return "\n".join(lines)


def finding(found: Bisection, commit: Callable[[str], str] = str, text: Callable[[str], str] = str) -> str:
    """One line, with no full stop. `commit` and `text` format a commit's id and any other text from the bundle."""
    verb = {"regression": "Introduced", "fix": "Fixed", None: "Changed"}[found.direction]
    if found.culprit and found.parent_lacks:
        return f"It has failed since the feature was added, in {commit(found.culprit)}"
    if found.culprit:
        return f"{verb} by {commit(found.culprit)}"
    if package := found.dependency:
        return f"{verb} by {text(package.name)}, between its versions {text(package.before)} and {text(package.after)}"
    if found.candidates:
        return (
            f"Bisection did not settle on one commit, and leaves {count(len(found.candidates), 'candidate')}"
        )
    if found.releases:
        return f"{verb} between {text(found.releases.before)} and {text(found.releases.after)}; the commit is not known"
    if found.unchanged:
        return f"Nothing to find: both ends of {text(found.range)} {'pass' if found.unchanged == 'passed' else 'fail'}"
    return f"Cannot tell {'which commit is to blame' if found.direction else 'what changed'} in {text(found.range)}"


def support(found: Bisection, text: Callable[[str], str] = str) -> str:
    """What a named commit rests on, in whole sentences."""
    if not (found.culprit and found.direction):
        return ""
    if found.parent_lacks:
        return (
            f"The script fails on that commit, and does not fit its parent: {text(found.parent_lacks).rstrip('.')}. "
            "If the commit only renamed that, the failure may be older."
        )
    here, parent = ("fails", "passes") if found.direction == "regression" else ("passes", "fails")
    sure = f", at {percent(found.confidence)} confidence" if found.confidence else ""
    sentences = [f"The script {here} on that commit and {parent} on its parent{sure}."]
    sentences += ["The failure comes and goes more than once in this range."] if found.comes_and_goes else []
    return " ".join(sentences + ([text(found.verification.detail)] if found.verification else []))


def _commit(commit: Commit) -> Iterator[str]:
    yield f"  {commit.subject}"
    yield f"  by {commit.author}" + (f", pull request #{commit.pull_request}" if commit.pull_request else "")
    yield from (f"  also applied as {sha}" for sha in commit.cherry_picks)
    yield from (f"  {line}" for line in _some(commit.files, _MOST_FILES))


def _submodule(found: Bisection) -> Iterator[str]:
    if inner := found.submodule:
        if inner.commit:
            yield f"In the submodule {inner.path}, by {inner.commit.sha}"
            yield from _commit(inner.commit)
        elif inner.candidates:
            yield f"In the submodule {inner.path}, by one of:"
            yield from _some(inner.candidates, _MOST_CANDIDATES)


def _some(lines: list[str], most: int) -> list[str]:
    more = [f"... and {len(lines) - most} more"] if len(lines) > most else []
    return [f"  {line}" for line in (*lines[:most], *more)]
