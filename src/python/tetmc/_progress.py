"""The progress bar of a long call."""

import datetime
import sys
import time

_WIDTH = 30
_FIRST_SECONDS, _PAUSE_SECONDS = 1.0, 0.2


def someone_watches() -> bool:
    """In a terminal or a notebook."""
    return "ipykernel" in sys.modules or bool(getattr(sys.stderr, "isatty", bool)())


class Bar:
    """Draws on standard error, once the call has taken a second."""

    def __init__(self) -> None:
        self._due = time.monotonic() + _FIRST_SECONDS
        self._first: tuple[float, float] | None = None  # A resumed run does not start at 0.
        self._length = 0

    def __call__(self, done: float) -> None:
        now = time.monotonic()
        if self._first is None or done < self._first[1]:
            self._first = now, done
        if now < self._due:
            return
        self._due = now + _PAUSE_SECONDS
        began, done_then = self._first
        line = f"[{'#' * int(done * _WIDTH):.<{_WIDTH}}] {int(100 * done):3}%"
        if done > done_then:
            seconds = min((now - began) * (1 - done) / (done - done_then), 1e9)
            line += f"  {datetime.timedelta(seconds=round(seconds))} left"
        self._draw(line)

    def _draw(self, line: str, end: str = "") -> None:
        # Notebooks understand a carriage return, but no code that erases a line.
        print("\r" + line.ljust(self._length), end=end, file=sys.stderr, flush=True)
        self._length = len(line)

    def clear(self) -> None:
        if self._length:
            self._draw("", end="\r")
