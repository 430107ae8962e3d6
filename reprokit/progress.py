"""Jobs report progress through a callback, so that they hold no display state."""

from collections.abc import Callable
from typing import Self

Progress = Callable[[str], None]


class Update(str):
    """A line of progress that also says where it belongs in a live display. To other callbacks it is a string.

    It replaces the last update of the same step and subject. A plain string stays on the screen.
    """

    step: str
    """One word, such as `Replay` or `Shrink`."""
    subject: str
    """A row under the step, such as a version or a commit. Empty for the step's own row."""
    detail: str
    done: bool
    """This is a result. A log shows every result, and other updates only now and then."""
    fraction: float | None
    seconds_left: float | None

    def __new__(
        cls,
        detail: str,
        step: str = "",
        subject: str = "",
        *,
        done: bool = False,
        fraction: float | None = None,
        seconds_left: float | None = None,
    ) -> Self:
        update = super().__new__(cls, f"{subject}: {detail}" if subject else detail)
        update.step, update.subject, update.detail, update.done = step, subject, detail, done
        update.fraction, update.seconds_left = fraction, seconds_left
        return update


def within(step: str, progress: Progress) -> Progress:
    """For a job that runs as one step of another: its remarks become that step's updates, except warnings."""

    def report(message: str) -> None:
        stays = isinstance(message, Update) or message.startswith(("Warning", "Cannot"))
        progress(message if stays else Update(message, step))

    return report


def silent(message: str) -> None:
    """The default `Progress`: say nothing."""


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, round(seconds))} s"
    return f"{round(seconds / 60)} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"
