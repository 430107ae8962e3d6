"""Two comments in reprokit's own issues, so that reading one back need not guess from its prose."""

import html
import json
import re

from pydantic import Field, ValidationError

from reprokit.bundle.base import Record
from reprokit.bundle.failure import Failure
from reprokit.bundle.model import Bundle
from reprokit.bundle.reproducer import Metric

_TITLE = re.compile(r"^<!-- Title: (.{1,2000}) -->$", re.MULTILINE)
_MARKER = re.compile(r"^<!-- reprokit (\{.*\}) -->$", re.MULTILINE)
# These appear only inside JSON strings. They could end the comment, or be read by a bot as a mention.
_UNSAFE = re.compile(r"[<>@]|(?<=-)-")
_LONGEST_MESSAGE = 1000
_LONGEST_PRINTED = 8000


class Marker(Record):
    """What counts as the failure. The script and its command are read from the visible text."""

    failure: Failure
    time_limit: float | None = Field(None, gt=0, allow_inf_nan=False)
    fail_on: str | None = None
    metric: Metric | None = None


def title_comment(title: str) -> str:
    escaped = html.escape(title, quote=False).replace("@", "&#64;").replace("--", "-&#45;")
    return f"<!-- Title: {escaped} -->"


def read_title(text: str) -> str | None:
    found = _TITLE.search(text)
    return html.unescape(found[1]) if found else None


def marker_comment(bundle: Bundle) -> str:
    failure, reproducer = bundle.failure, bundle.reproducer
    brief = Failure.model_validate(
        {
            **failure.model_dump(include={"kind", "type", "pass_name", "stage", "exit_status", "unraised"}),
            "message": failure.message[:_LONGEST_MESSAGE],
            "printed": failure.printed if len(str(failure.printed)) < _LONGEST_PRINTED else None,
        }
    )
    marker = Marker(
        failure=brief, time_limit=reproducer.time_limit, fail_on=reproducer.fail_on, metric=reproducer.metric
    )
    text = json.dumps(marker.model_dump(mode="json", exclude_defaults=True))
    return "<!-- reprokit " + _UNSAFE.sub(lambda found: f"\\u{ord(found[0]):04x}", text) + " -->"


def read_marker(text: str) -> Marker | None:
    """None also for a marker that was damaged: the visible text still says most of it."""
    found = _MARKER.findall(text)
    try:
        # Ours ends the issue; an earlier one is a line of somebody's log.
        return Marker.model_validate_json(found[-1]) if found else None
    except ValidationError:
        return None
