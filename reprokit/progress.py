"""Jobs report progress through a callback, so that they hold no display state."""

from collections.abc import Callable

Progress = Callable[[str], None]


def silent(message: str) -> None:
    """The default `Progress`: say nothing."""


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
