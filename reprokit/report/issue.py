"""A bundle as an issue that can be filed without editing."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from reprokit.bundle.model import Bundle
from reprokit.errors import InputError
from reprokit.importer.marker import marker_comment, title_comment
from reprokit.report import behavior, filing
from reprokit.report.culprit import culprits
from reprokit.report.evidence import folds
from reprokit.report.fitting import Selection, fit
from reprokit.report.isolated import issue_text
from reprokit.report.labels import labels
from reprokit.report.machine import environment_table
from reprokit.report.markdown import paragraphs
from reprokit.report.privacy import public_copy
from reprokit.report.steps import steps
from reprokit.report.template import load_template
from reprokit.report.title import title as title_of
from reprokit.report.versions import affected, version_table

BODY_LIMITS = {"github": 65_536, "forum": 32_000}


@dataclass(frozen=True)
class Links:
    new: str
    """Opens the tracker's form, filled in."""
    new_has_body: bool
    """False when only the title fits in a link. The body in a link may lack folded parts, and says so."""
    search: str
    """Looks for duplicates."""


@dataclass(frozen=True)
class Issue:
    title: str
    body: str
    labels: list[str]
    advice: list[str]
    """What the person should know before filing."""
    links: Links


def _length(body: str) -> int:
    """As the strictest counter sees it: a browser sends two characters a line end, and two an emoji."""
    return len(body.encode("utf-16-le", "replace")) // 2 + body.count("\n")


def _renderer(bundle: Bundle, title: str, format: str, template: Path | None) -> Callable[[Selection], str]:
    render = load_template(format, template)
    fixed = {
        "bundle": bundle,
        "title": title,
        "title_comment": title_comment(title),
        "affected": affected(bundle),
        "expected": behavior.expected(bundle),
        "actual": paragraphs(behavior.actual(bundle), issue_text(bundle)),
        "environment": environment_table(bundle),
        "versions": version_table(bundle),
        "culprit": culprits(bundle, linked=format != "github"),
        "guesses": behavior.guesses(bundle),
        "labels": labels(bundle),
        "marker": marker_comment(bundle),
    }

    def render_selection(selection: Selection) -> str:
        details = paragraphs(*(fold.markdown() for fold in selection.folds), selection.note())
        return render({**fixed, "steps": steps(bundle, selection.too_large), "details": details})

    return render_selection


def _links(bundle: Bundle, title: str, format: str, render: Callable[[Selection], str]) -> Links:
    def size(selection: Selection) -> int:
        return len(filing.new_issue_link(format, title, render(selection)))

    selection = fit(folds(bundle), [], size, filing.MAX_URL_BYTES)
    link = filing.new_issue_link(format, title, render(selection) if selection else None)
    return Links(link, selection is not None, filing.search_link(format, bundle))


def render_issue(bundle: Bundle, *, format: str = "github", template: Path | None = None) -> Issue:
    """`format` is `github` or `forum`. `template` is a Jinja file to use in place of the format's own."""
    if format not in BODY_LIMITS:
        raise InputError(f"there is no format {format!r}; choose {' or '.join(BODY_LIMITS)}")
    public, limit = public_copy(bundle), BODY_LIMITS[format]
    title = ("[Bug] " if format == "github" else "") + title_of(public)
    render = _renderer(public, title, format, template)
    files = {**public.reproducer.files, **public.reproducer.data}
    largest_first = sorted(files, key=lambda name: -len(files[name]))
    selection = fit(folds(public), largest_first, lambda chosen: _length(render(chosen)), limit)
    if selection is None:
        raise InputError(f"the issue is over {limit:,} characters even with no file and no log in it")
    advice = filing.advice(bundle, selection.too_large)
    return Issue(title, render(selection), labels(public), advice, _links(public, title, format, render))


def instructions(issue: Issue, command: str | None = None) -> str:
    """For the terminal. The advice comes last, so that a long link does not push it off the screen."""
    form = (
        "the form, filled in"
        if issue.links.new_has_body
        else "the form and paste the body, too long for a link"
    )
    return paragraphs(
        f"Title: {issue.title}",
        f"Look for duplicates first:\n  {issue.links.search}",
        f"To file it, open {form}:\n  {issue.links.new}",
        command and f"Or run this, which sets the labels only if you have triage rights:\n  {command}",
        "\n".join(f"Before you file: {line}" for line in issue.advice),
    )
