"""What bisection found, as paragraphs of an issue."""

import re

from reprokit.bundle.bisection import Bisection, SubmoduleCulprit
from reprokit.bundle.model import Bundle
from reprokit.report.bisection import finding, support
from reprokit.report.markdown import code, listing, paragraphs, prose

REPOSITORY = "apache/tvm"
_MOST_BISECTIONS = 4


def _commit(sha: str, linked: bool) -> str:
    if not re.fullmatch(r"[0-9a-f]{7,64}", sha):
        return code(sha, 64)
    return f"[`{sha[:10]}`](https://github.com/{REPOSITORY}/commit/{sha})" if linked else sha[:10]


def _pull_request(number: int, linked: bool) -> str:
    return (
        f"[pull request {number}](https://github.com/{REPOSITORY}/pull/{number})" if linked else f"#{number}"
    )


def _about_commit(bisection: Bisection, linked: bool) -> str:
    text, commit = "", bisection.commit
    if commit and commit.pull_request:
        text += f" ({_pull_request(commit.pull_request, linked)})"
    if commit and commit.subject:
        text += ", “" + prose(re.sub(r" \(#\d+\)$", "", commit.subject), 200) + "”"
    text = f"{text}. {support(bisection, lambda words: prose(words, 300))}".rstrip()
    if commit and commit.cherry_picks:
        text += f" Also applied as {listing([_commit(pick, linked) for pick in commit.cherry_picks])}."
    if commit and commit.files:
        text += f" It changes {listing([code(name, 120) for name in commit.files], 4)}."
    return text


def _inside(submodule: SubmoduleCulprit | None) -> str:
    """As code, because a bare sha would be looked up in the wrong repository."""
    if not submodule or not (submodule.culprit or submodule.candidates):
        return ""
    start = f" It moves the submodule {code(submodule.path, 120)}, where the change is"
    if not submodule.culprit:
        return f"{start} among {listing([code(sha[:10]) for sha in submodule.candidates])}."
    subject = f", “{prose(submodule.commit.subject, 200)}”" if submodule.commit else ""
    return f"{start} {code(submodule.culprit[:10])}{subject}."


def _finding(bisection: Bisection, linked: bool) -> str:
    if not (
        bisection.culprit
        or bisection.dependency
        or bisection.candidates
        or (bisection.releases and bisection.direction)
    ):
        return ""
    start = finding(bisection, lambda sha: _commit(sha, linked), lambda words: prose(words, 60))
    start = re.sub(r"^\w+ by", r"**\g<0>**", start)
    if bisection.culprit:
        return start + _about_commit(bisection, linked) + _inside(bisection.submodule)
    names = listing([_commit(sha, linked) for sha in bisection.candidates], 10)
    return f"{start}. The candidates are {names}." if names and not bisection.dependency else f"{start}."


def culprits(bundle: Bundle, *, linked: bool) -> str:
    """GitHub links a bare sha and `#123` to the repository that holds the issue; a forum needs `linked`."""
    best: dict[object, Bisection] = {}
    for bisection in sorted(bundle.bisections, key=lambda found: (bool(found.culprit), found.precision)):
        releases = bisection.releases
        best[bisection.direction, (releases.before, releases.after) if releases else bisection.range] = (
            bisection
        )
    findings = dict.fromkeys(_finding(bisection, linked) for bisection in best.values())
    return paragraphs(*list(findings)[-_MOST_BISECTIONS:])
