"""Receives the library's callbacks. No exception may cross C, so each waits for the call to end."""

import ctypes
import inspect
import re
import signal
import threading
import warnings
from collections.abc import Callable
from ctypes import CFUNCTYPE, c_char_p, c_void_p
from types import FrameType
from typing import Any

from ._errors import Error, TetmcWarning
from ._library import decode

Warn = CFUNCTYPE(None, c_void_p, c_char_p)

# Those whose handlers commonly raise: Ctrl-C, a scheduler's notice, a timeout.
_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGUSR1, signal.SIGUSR2, signal.SIGALRM)
_ARGUMENTS = {
    r"--set (run\.only_photon)=(\d+) --no-output": r'set={"\1": \2}, summary_only=True',
    "--device cpu": 'device="cpu"',
    "--no-mpi": "mpi=False",
    "--max-power": "`max_power`",
    "--merge-islands": "`merge_islands`",
    "--(unit|size|quality|thresholds|crop|coarsen|smoothing|resume|seed|set|use|cover|spare)": r"`\1`",
}


class Log(ctypes.Structure):
    _fields_ = [("warn", Warn), ("user", c_void_p)]


def warn(message: str) -> None:
    """Warns at the user's line."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__package__") == __package__:
        level, frame = level + 1, frame.f_back
    warnings.warn(message, TetmcWarning, stacklevel=level)


def _as_arguments(message: str) -> str:
    """Messages name the command's flags. Users' own text, such as a path, has no space before its dashes."""
    for flag, argument in _ARGUMENTS.items():
        message = re.sub(rf"(?<![^\s`]){flag}(?![\w-])", argument, message)
    return message


class Listener:
    """Surrounds a call. Its exit raises the first exception of a callback or a signal handler."""

    def __init__(self, shows_warnings: bool = True, reword: Callable[[str], str] = _as_arguments) -> None:
        """`reword` turns what messages call the command's flags into the names that Python has."""
        self._reword = reword
        self.failure: BaseException | None = None
        self._shows_warnings = shows_warnings
        self._is_listening = False
        self._warned: set[bytes] = set()
        self._handlers: dict[int, Any] = {}

    def guard(self, function: Callable[..., Any], *arguments: object) -> bool:
        """Calls a function from a callback, and returns whether the work should go on."""
        try:
            function(*arguments)
        except BaseException as failure:
            self.failure = self.failure or failure
        return self.failure is None

    def warn(self, message: bytes) -> None:
        # What was stopped gives no result for a warning to be about.
        if self._shows_warnings and self.failure is None and message not in self._warned:
            self._warned.add(message)
            self.guard(warn, self._reword(decode(message)))

    def log(self) -> Log:
        """A `tetmc_log`; keep it while C has it."""
        return Log(Warn(lambda _, message: self.warn(message)))

    # Python runs a handler as a callback begins, before any `try` in it. So the handlers are guarded too.
    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self._is_listening:
            self.guard(self._handlers[number], number, frame)
        else:
            self._handlers[number](number, frame)

    def _restore_handlers(self) -> None:
        """One that is back may raise before the others are, so those that stay must pass their signals on."""
        try:
            for number, handler in reversed(self._handlers.items()):
                if signal.getsignal(number) == self._handle:
                    signal.signal(number, handler)
        finally:
            self._is_listening = False

    def __enter__(self) -> "Listener":
        self._is_listening = True
        try:
            for number in _SIGNALS if threading.current_thread() is threading.main_thread() else ():
                if callable(handler := signal.getsignal(number)):
                    self._handlers[number] = handler
                    signal.signal(number, self._handle)
        except BaseException:
            self._restore_handlers()
            raise
        return self

    def __exit__(self, _: object, raised: BaseException | None, __: object) -> None:
        self._restore_handlers()
        failure, self.failure = self.failure, None
        if failure is not None:
            raise failure from None
        if isinstance(raised, Error):
            cause, remedy, file = map(self._reword, (raised.cause, raised.remedy, raised.file))
            if (cause, remedy, file) != raised.args[:3]:
                raise type(raised)(cause, remedy, file, raised.line) from None
