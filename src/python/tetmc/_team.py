"""The ranks that an MPI launcher has started, which share each run."""

import atexit
import ctypes
import functools
import hashlib
import os
import sys
import threading
import traceback
from ctypes import CFUNCTYPE, POINTER, byref, c_bool, c_double, c_int, c_size_t, c_void_p

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, RunError
from ._library import BAD_INPUT, bind, declare
from ._listener import Listener, Log

_join = declare("tetmc_team_join", POINTER(Log), c_void_p)
_leave = bind("tetmc_team_leave", None)
_failed_alike = bind("tetmc_team_failed_alike", c_bool, c_double)
_abort = bind("tetmc_team_abort", None, c_int)

# How long a rank that has failed waits for the others to fail too.
_PATIENCE_SECONDS = 5.0
_first_process = os.getpid()


class Team(ctypes.Structure):
    _fields_ = [
        ("rank", c_int),
        ("size", c_int),
        ("local_rank", c_int),
        ("sum", CFUNCTYPE(c_bool, c_void_p, c_void_p, c_size_t)),
        ("user", c_void_p),
    ]

    def _total(self, words: NDArray[np.uint64]) -> NDArray[np.uint64]:
        if not self.sum(self.user, words.ctypes.data, words.size):
            raise RunError("the ranks lost touch", "look for the message of the rank that failed")
        return words

    def share(self, data: bytes) -> bytes:
        """Gives every rank that of rank 0."""
        own = b"" if self.rank else data
        length = int(self._total(np.array([len(own)], np.uint64))[0])
        words = np.frombuffer(bytearray(own.ljust(length + -length % 8, b"\0")), np.uint64)
        return self._total(words).tobytes()[:length]

    def agree(self, job: str) -> None:
        """The photons of different jobs would be added up without a sign of it."""
        digest = hashlib.sha256(job.encode(errors="replace")).digest()
        if self._total(np.array([self.share(digest) != digest], np.uint64))[0]:
            raise InputError(
                "the MPI ranks were given different jobs", "give all the same, or pass mpi=False"
            )

    def survive(self, failure: Exception) -> None:
        """Ends the job unless every rank has failed, since the others would wait for this one for ever."""
        if not _failed_alike(_PATIENCE_SECONDS):
            print(f"tetmc: on rank {self.rank}:", file=sys.stderr)
            traceback.print_exception(failure)
            _end_job(failure)


def _end_job(failure: BaseException) -> None:
    sys.stdout.flush()
    sys.stderr.flush()
    _abort(BAD_INPUT if isinstance(failure, InputError) else 1)


def _at_exit() -> None:
    if os.getpid() != _first_process:
        return
    if hasattr(sys, "last_value") and sys.last_value and not hasattr(sys, "ps1"):
        _end_job(sys.last_value)
    _leave()


@functools.cache
def _launched_team() -> Team | None:
    address = c_void_p()
    with Listener() as listener:
        _join(listener.log(), byref(address))
    if not address.value:
        return None
    atexit.register(_at_exit)
    return Team.from_address(address.value)


def _is_worker() -> bool:
    """A rank's child inherits the launcher's variables, but is no rank."""
    multiprocessing = sys.modules.get("multiprocessing")
    return os.getpid() != _first_process or bool(multiprocessing and multiprocessing.parent_process())


def join_team() -> Team | None:
    """None for a process that is alone. Threads' runs have no common order, so they run alone too."""
    is_main = threading.current_thread() is threading.main_thread()
    return _launched_team() if is_main and not _is_worker() else None


def rank() -> int:
    """This process's number among the ranks of an MPI launcher, or 0. Every rank must ask."""
    team = join_team()
    return team.rank if team else 0
