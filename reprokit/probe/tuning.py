"""Report each tuning trial. Their errors go only to log files, often in a folder that is then deleted."""

from __future__ import annotations

import logging
import re
from typing import Any

from .events import TuningStep
from .records import emit, quietly

_TRIAL = re.compile(r"\[(Task #\d+[^\]]*)\] Trial #\d+: (Error in \w+:)?")
_TASK_BEGINS = re.compile(r"TaskScheduler picks Task #\d+")
_REJECTIONS = re.compile(r"Postproc #\d+ \[([\w.]+)[^\]]*\]: ([1-9]\d*) failure")
_MODULE_BEGINS = re.compile(r"^(# from tvm\.script|@I\.ir_module)", re.MULTILINE)
_MOST_MODULES = 20
_MOST_CHARACTERS = 20_000

_modules = [0]


@quietly
def _inspect(record: logging.LogRecord) -> None:
    if "meta_schedule" not in record.name:
        return
    text = record.getMessage()
    trial = _TRIAL.search(text[:500])
    if trial and trial[2]:
        module = _MODULE_BEGINS.search(text)
        split = module.start() if module else len(text)
        _modules[0] += 1
        schedule = text[split:] if _modules[0] <= _MOST_MODULES else ""
        emit(
            TuningStep(what="failed", error=text[trial.end() : split][-_MOST_CHARACTERS:], schedule=schedule)
        )
    elif trial:
        emit(TuningStep(what="measured"))
    elif _TASK_BEGINS.search(text[:500]):
        emit(TuningStep(what="began"))
    else:
        for name, count in _REJECTIONS.findall(text):
            emit(TuningStep(what="rejected", by=name.rpartition(".")[2], count=int(count)))


def install() -> None:
    make_record = logging.getLogRecordFactory()

    def make_and_inspect(*args: Any, **kwargs: Any) -> logging.LogRecord:
        record = make_record(*args, **kwargs)
        _inspect(record)
        return record

    logging.setLogRecordFactory(make_and_inspect)
