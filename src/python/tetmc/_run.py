"""One run."""

from ctypes import POINTER, c_char_p, c_int, c_void_p

from ._config import Changes, Job, open_config
from ._engine import Progress, open_session
from ._errors import InputError
from ._library import PathLike, Sized, create, declare, encode_optional
from ._mesh import Mesh, mesh_for
from ._result import Result, free_result


class _Options(Sized):
    _fields_ = [("output", c_char_p), ("resume", c_int), ("summary_only", c_int)]


_simulate = declare("tetmc_engine_simulate", c_void_p, c_void_p, c_void_p, POINTER(_Options), c_void_p)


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
    options = _Options(output=path, resume=bool(resume), summary_only=bool(summary_only))
    with open_config(job, set, {"run.photons": photons, "run.seed": seed}) as config:
        body = mesh_for(config, mesh, job, set)
        with open_session(device, threads, progress, mpi) as session:
            return Result(create(_simulate, free_result, session.engine, body, config, options))
