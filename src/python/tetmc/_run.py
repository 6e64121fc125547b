"""One run, and what comes before and after it."""

import json
import os
from collections.abc import Iterable
from ctypes import POINTER, byref, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

from ._config import Changes, Job, open_config
from ._engine import Progress, open_session
from ._errors import InputError, wrong_type
from ._library import PathLike, Sized, create, declare, encode, encode_optional, take_text
from ._listener import Listener, Log
from ._mesh import Mesh, mesh_for
from ._result import Result, free_result


class _Options(Sized):
    _fields_ = [("output", c_char_p), ("resume", c_int), ("summary_only", c_int), ("discard_stopped", c_int)]


_simulate = declare("tetmc_engine_simulate", c_void_p, c_void_p, c_void_p, POINTER(_Options), c_void_p)
_describe = declare("tetmc_job_describe", c_void_p, c_void_p, POINTER(Log), c_void_p)
_merge = declare("tetmc_result_merge", POINTER(c_char_p), c_size_t, c_char_p, POINTER(Log), c_void_p)


def run(
    job: Job,
    mesh: Mesh | None = None,
    *,
    photons: float | None = None,
    seed: int | None = None,
    set: Changes | None = None,
    summary_only: bool = False,
    output: PathLike | None = None,
    resume: bool = False,
    device: str = "auto",
    threads: int | None = None,
    progress: Progress = None,
    mpi: bool = True,
) -> Result:
    """Traces the light of a job: a dictionary of a config's sections and keys, or the path of a config.

    mesh: by default the one that the job names, which is then read at every call.
    photons, seed, set: change the job, as in set={"region.2.mua": 0.05}.
    summary_only: tally no arrays, which is quicker.
    output, resume: also write this file, with checkpoints; continue from it.
    device: "auto", "cpu", "cuda", "cuda:0,1" or "cuda:all".
    threads: by default one for each core.
    progress: whether to draw a bar, or a function that gets the share done and may raise to stop the run.
    mpi: under an MPI launcher the ranks share the run, unless this is False.
    """
    if resume and output is None:
        raise InputError("`resume` has no file to continue from", "name it as `output`")
    path = encode_optional(output, "`output`")
    options = _Options(
        output=path, resume=bool(resume), summary_only=bool(summary_only), discard_stopped=True
    )
    with open_config(job, set, {"run.photons": photons, "run.seed": seed}) as config:
        body = mesh_for(config, mesh, job, set)
        with open_session(device, threads, progress, mpi) as session:
            session.agree(config, body, options.resume, options.summary_only, bool(path))
            return Result(create(_simulate, free_result, session.engine, body, config, options))


def check(job: Job, mesh: Mesh | None = None, *, set: Changes | None = None) -> dict[str, Any]:
    """Checks a job without running it, and tells where its sources and detectors land and what it needs."""
    text = c_void_p()
    with open_config(job, set) as config:
        body = mesh_for(config, mesh, job, set)
        with Listener() as listener:
            _describe(body, config, listener.log(), byref(text))
            return dict(json.loads(take_text(text)))


def merge(paths: Iterable[PathLike], output: PathLike) -> Result:
    """Joins the files of independent runs of one problem into `output`."""
    if isinstance(paths, str | os.PathLike) or not isinstance(paths, Iterable):
        raise wrong_type("`paths`", paths, "a list of result files")
    names = [encode(path, "a path") for path in paths]
    with Listener() as listener:
        _merge((c_char_p * len(names))(*names), len(names), encode(output, "`output`"), listener.log(), None)
    return Result.load(output)
