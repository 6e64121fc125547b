"""Engines outlive the calls that use them, so that the devices stay open and keep the last mesh."""

import ctypes
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_double, c_int, c_void_p
from dataclasses import dataclass

from ._config import config_json
from ._errors import InputError, wrong_type
from ._library import Handle, create, declare, destructor, encode
from ._listener import Listener, Log, Warn
from ._mesh import mesh_digest
from ._numbers import integer
from ._progress import Bar, someone_watches
from ._team import Team, join_team

Progress = Callable[[float], object] | bool | None
_Progress = CFUNCTYPE(c_bool, c_void_p, c_double)
_MOST_THREADS = 4096


class _Options(ctypes.Structure):
    _fields_ = [
        ("device", c_char_p),
        ("threads", c_int),
        ("team", c_void_p),
        ("log", Log),
        ("progress", _Progress),
        ("progress_user", c_void_p),
    ]


_create = declare("tetmc_engine_create", POINTER(_Options), c_void_p)
_free = destructor("tetmc_engine_free")


class _Relay:
    """Passes an engine's callbacks on to the call that is using it."""

    def __init__(self) -> None:
        self.serve(Listener(), None)

    def serve(self, listener: Listener, report: Callable[[float], object] | None) -> None:
        self._listener, self._report = listener, report or bool

    def warn(self, _: object, message: bytes) -> None:
        self._listener.warn(message)

    def progress(self, _: object, done: float) -> bool:
        return self._listener.guard(self._report, done)


class _Engine:
    def __init__(self, device: bytes, threads: int, team: int | None) -> None:
        self.relay = relay = _Relay()
        self.options = _Options(device, threads, team, Log(Warn(relay.warn)), _Progress(relay.progress))
        self.handle = create(_create, _free, self.options)


# By process, device, threads and team. A forked child neither uses nor frees those of its parent. Each call
# takes one out, so threads never share an engine.
_idle: defaultdict[tuple[int, bytes, int, int | None], list[_Engine]] = defaultdict(list)


def release_devices() -> None:
    """Frees the memory that earlier runs hold on the GPU and the host. The next run sets up again."""
    for key, engines in list(_idle.items()):
        if key[0] == os.getpid():
            engines.clear()


@dataclass(frozen=True)
class Session:
    """What a call that traces photons hands to C."""

    engine: Handle
    log: Log
    team: int | None  # The address of the engine's `tetmc_team`.
    listener: Listener  # Wrap the body of any further callback in its `guard`.

    def agree(self, config: Handle, mesh: Handle, *more: object) -> None:
        """Refuses, on every MPI rank, a job that differs among them. `more` is the rest of the job."""
        if self.team:
            Team.from_address(self.team).agree(repr((config_json(config), mesh_digest(mesh), more)))

    def share(self, data: bytes) -> bytes:
        """Gives every rank that of rank 0."""
        return Team.from_address(self.team).share(data) if self.team else data


def _choose_report(progress: Progress) -> Callable[[float], object] | None:
    if callable(progress):
        return progress
    if progress is not None and not isinstance(progress, bool):
        raise wrong_type("`progress`", progress, "True, False or a function of the share done")
    return Bar() if progress or (progress is None and someone_watches()) else None


@contextmanager
def open_session(
    device: str = "auto", threads: int | None = None, progress: Progress = None, mpi: bool = True
) -> Iterator[Session]:
    """Lends an engine. Ctrl-C stops its run, and is raised when the block ends."""
    count = 0 if threads is None else integer(threads, "`threads`")
    if threads is not None and not 1 <= count <= _MOST_THREADS:
        raise InputError(f"`threads` is {count}", f"give a whole number from 1 to {_MOST_THREADS}")
    report, team = _choose_report(progress), join_team() if mpi else None
    leads = not team or team.rank == 0
    if isinstance(report, Bar) and not leads:
        report = None
    choice = (encode(device, "`device`"), count, ctypes.addressof(team) if team else None)
    idle = _idle[(os.getpid(), *choice)]
    try:
        engine = idle.pop()
    except IndexError:
        with Listener():
            engine = _Engine(*choice)
    try:
        with Listener(shows_warnings=leads) as listener:
            engine.relay.serve(listener, report)
            try:
                yield Session(engine.handle, engine.options.log, engine.options.team, listener)
            except Exception as failure:
                if team:
                    team.survive(failure)
                raise
    finally:
        engine.relay.serve(Listener(), None)
        idle.append(engine)
        if isinstance(report, Bar):
            report.clear()
