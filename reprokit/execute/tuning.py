"""A tuning run in which no trial could be measured: it exits 0, and has failed."""

import re

from reprokit.bundle.failure import Failure, LoggedError, Stage
from reprokit.bundle.text import plain
from reprokit.execute.events import Events
from reprokit.failure.messages import template
from reprokit.failure.recognise import failure_from_text, group_errors
from reprokit.failure.signature import TUNING_FAILURE, headline
from reprokit.probe.events import TuningStep

_TRACE_BEGINS = re.compile(r"^(?=(?:\w+(?:, \w+)*,? = )?sch\.)", re.MULTILINE)


def _with(events: Events, what: str) -> list[TuningStep]:
    return [entry for entry in events.all(TuningStep) if entry.what == what]


def _cause(entry: TuningStep) -> tuple[str, Stage | None]:
    text = plain(entry.error).strip()
    failure = failure_from_text(text)
    return (headline(failure, 1000), failure.stage) if failure else (text.rpartition("\n")[2], None)


def _errors(events: Events) -> list[LoggedError]:
    if failed := _with(events, "failed"):
        return group_errors((_cause(entry)[0], 1, entry.error.strip()) for entry in failed)
    rejections = (
        (f"no valid schedule: candidates rejected by {plain(entry.by)}", entry.count, None)
        for entry in _with(events, "rejected")
    )
    return group_errors(rejections) or [LoggedError(message="no valid schedule: no candidate was found")]


def _all_failed(events: Events) -> bool:
    return bool(events.all(TuningStep)) and not _with(events, "measured")


def _typical_trial(events: Events) -> TuningStep | None:
    commonest = template(_errors(events)[0].message)
    kept = (entry for entry in _with(events, "failed") if entry.schedule)
    return next((entry for entry in kept if template(_cause(entry)[0]) == commonest), None)


def tuning_failure(events: Events) -> Failure | None:
    if not _all_failed(events):
        return None
    errors, trial = _errors(events), _typical_trial(events)
    stage = _cause(trial)[1] if trial else None
    return Failure(kind="log", type=TUNING_FAILURE, message=errors[0].message, errors=errors, stage=stage)


def failed_schedule(events: Events) -> tuple[str, str] | None:
    """The scheduled module and the trace of one trial that failed in the commonest way."""
    trial = _typical_trial(events) if _all_failed(events) else None
    if trial is None:
        return None
    module, *trace = _TRACE_BEGINS.split(trial.schedule, maxsplit=1)
    return module.rstrip() + "\n", "".join(trace).rstrip() + "\n"
