"""Where a bug stands across releases, from what was seen and nothing more."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from packaging.version import Version

from reprokit.bundle.bisection import Bisection
from reprokit.bundle.model import Replay
from reprokit.bundle.versions import parse_version

State = Literal[
    "still failing", "fixed", "follows a dependency", "not reproduced", "unknown", "error", "passed"
]


@dataclass(frozen=True)
class Status:
    state: State
    regressed_in: str | None = None
    fixed_in: str | None = None
    detail: str = ""

    def __str__(self) -> str:
        parts = [f"fixed in {self.fixed_in}" if self.fixed_in else self.state]
        parts += [f"regressed in {self.regressed_in}"] if self.regressed_in else []
        return ", ".join(parts) + (f" ({self.detail})" if self.detail else "")


def status_of(replays: Sequence[Replay], bisections: Sequence[Bisection]) -> Status:
    """`replays` are of releases, oldest first. `bisections` narrow each of their changes, in the same order."""
    if dependency := next((found.dependency for found in bisections if found.dependency), None):
        detail = f"{dependency.name} {dependency.before} to {dependency.after}"
        return Status("follows a dependency", detail=detail)
    # Once a later change could not be put down to TVM, the changes before it no longer explain today's verdict.
    recent = list(itertools.takewhile(lambda found: found.releases, reversed(bisections)))
    latest = {found.direction: found for found in reversed(recent)}
    regressed, fixed = (_release_of(latest.get(change)) for change in ("regression", "fix"))
    vague = "; ".join(
        f"the {found.direction} lies between {found.releases.before} and {found.releases.after}"
        for found in latest.values()
        if found.releases and found.unanswered_releases
    )
    newest = replays[-1]
    if newest.verdict == "reproduced":
        return Status("still failing", regressed, detail=vague)
    if newest.verdict != "passed":
        return Status("unknown", regressed, detail=f"{newest.tvm} is {newest.verdict}: {newest.detail[:120]}")
    if not any(replay.verdict == "reproduced" for replay in replays):
        return Status("not reproduced", detail="no release that was tried shows the failure")
    if "fix" not in latest:
        return Status("unknown", regressed, detail=f"{newest.tvm} passes, but TVM was not shown to be why")
    return Status("fixed", regressed, fixed, vague)


def with_untried(status: Status, tried: Sequence[str], newest: str | None, own: str | None) -> Status:
    """Name the releases that `--tvm` left out and that could overturn the status.

    `tried` is oldest first, `newest` is the latest release, and `own` is the bundle's version.
    """
    gap, versions = None, [parse_version(name) for name in tried]
    if status.state == "not reproduced" and own and parse_version(own) not in versions:
        gap = f"its own version, {own}, was not among them"
    elif status.state in ("still failing", "fixed") and newest and Version(newest) > Version(tried[-1]):
        gap = f"as of {tried[-1]}; {newest} was not tried"
    return replace(status, detail="; ".join(filter(None, [status.detail, gap])))


def _release_of(found: Bisection | None) -> str | None:
    """A release is named only when the one just before it was seen to differ."""
    return found.releases.after if found and found.releases and not found.unanswered_releases else None
