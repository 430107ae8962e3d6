"""The probe's records, read as the untrusted data that they are: a record that does not fit is dropped."""

import json
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

from reprokit.probe.events import Event, StepReached

_Event = TypeVar("_Event", bound=Event)
_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


class Events:
    def __init__(self, records: Mapping[str, str]) -> None:
        self._lines: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._read: dict[str, list[Any]] = {}
        self.stacks: dict[str, str] = {}
        for name, text in records.items():
            process, _, suffix = name.partition(".")
            if suffix == "stack":
                self.stacks[process] = text
                continue
            # A slot is overwritten in place, so only its first line is whole.
            for line in text.split("\n") if suffix == "events" else [text.partition("\n")[0]]:
                with suppress(ValueError, RecursionError, TypeError, KeyError):
                    self._lines[json.loads(line)["event"]].append((process, line))

    def all(self, kind: type[_Event]) -> list[_Event]:
        """Oldest first, across processes."""
        if kind.__name__ not in self._read:
            found: list[Any] = []
            for process, line in self._lines.pop(kind.__name__, []):
                with suppress(ValueError):
                    found.append(_adapter(kind).validate_json(line))
                    found[-1].process = process
            self._read[kind.__name__] = sorted(found, key=lambda event: event.time)
        return self._read[kind.__name__]

    def first(self, kind: type[_Event]) -> _Event | None:
        return next(iter(self.all(kind)), None)

    @property
    def steps(self) -> set[str]:
        return {event.step for event in self.all(StepReached)}
