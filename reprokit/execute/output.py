"""A program's output in bounded memory: its start, its end, and the lines that a pattern asks for."""

from collections import Counter
from typing import Any

from reprokit.bundle.text import plain
from reprokit.errors import InputError

HEAD_BYTES = 64 * 1024
TAIL_BYTES = 256 * 1024
_LONGEST_LINE = 4000
_MOST_DISTINCT_LINES = 5000
_SECONDS_A_SEARCH = 2.0


def compile_pattern(pattern: str, option: str) -> Any:
    # `regex` and not `re`, for its timeout: a bundle's pattern may be a stranger's.
    import regex

    try:
        return regex.compile(pattern, regex.MULTILINE)
    except (regex.error, RecursionError, OverflowError) as error:
        raise InputError(f"{option} is not a valid regular expression: {error}") from None


class Output:
    def __init__(self, *, fail_on: str | None = None, metric: str | None = None) -> None:
        self._fail_on = compile_pattern(fail_on, "--fail-on") if fail_on else None
        self._metric = compile_pattern(metric, "--metric") if metric else None
        self._head, self._tail, self._unscanned = bytearray(), bytearray(), b""
        self.size = 0
        self.failing_lines: Counter[str] = Counter()
        self.metric: str | None = None
        """The last number that the metric's pattern caught."""
        self.pattern_too_slow = False

    def feed(self, chunk: bytes) -> None:
        self.size += len(chunk)
        room = HEAD_BYTES - len(self._head)
        self._head += chunk[:room]
        self._tail += chunk[room:]
        del self._tail[:-TAIL_BYTES]
        if self._fail_on or self._metric:
            whole, _, self._unscanned = (self._unscanned + chunk).rpartition(b"\n")
            if len(self._unscanned) > HEAD_BYTES:
                whole, self._unscanned = whole + b"\n" + self._unscanned, b""
            self.scan(whole.decode(errors="replace"))

    def close(self) -> None:
        self.scan(self._unscanned.decode(errors="replace"))
        self._unscanned = b""

    def scan(self, text: str) -> None:
        if not text or self.pattern_too_slow:
            return
        text = plain(text)
        try:
            if self._metric:
                for found in self._metric.finditer(text, timeout=_SECONDS_A_SEARCH):
                    self.metric = found[1] if self._metric.groups else found[0]
            if self._fail_on:
                self._count_failing_lines(self._fail_on, text)
        except TimeoutError:
            self.pattern_too_slow = True

    def _count_failing_lines(self, pattern: Any, text: str) -> None:
        position = 0
        while position < len(text) and (found := pattern.search(text, position, timeout=_SECONDS_A_SEARCH)):
            start = text.rfind("\n", 0, found.start()) + 1
            end = text.find("\n", found.start())
            position = len(text) if end < 0 else end + 1
            line = text[max(start, found.start() - _LONGEST_LINE // 2) : position].strip()[:_LONGEST_LINE]
            if line in self.failing_lines or len(self.failing_lines) < _MOST_DISTINCT_LINES:
                self.failing_lines[line] += 1

    @property
    def text(self) -> str:
        skipped = self.size - len(self._head) - len(self._tail)
        gap = f"\n[... {skipped:,} bytes left out ...]\n".encode() if skipped else b""
        return plain((self._head + gap + self._tail).decode(errors="replace"))
