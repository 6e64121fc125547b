"""Sweeps, as pandas tables."""

import csv
import ctypes
import io
import os
import tempfile
from collections.abc import Iterable, Mapping
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_int, c_void_p
from typing import Any

from ._config import Changes, Job, entries, free_config, open_config, value_text
from ._engine import Progress, open_session
from ._errors import InputError, RunError, import_extra, wrong_type
from ._library import Handle, PathLike, bind, create, declare, destructor, encode
from ._listener import Listener, Log
from ._mesh import Mesh, mesh_for

_WriteLine = CFUNCTYPE(c_int, c_void_p, c_char_p, c_void_p)


class _Options(ctypes.Structure):
    _fields_ = [
        ("write_csv", _WriteLine),
        ("report", c_void_p),
        ("user", c_void_p),
        ("csv_file", c_char_p),
        ("result_stem", c_char_p),
        ("journal_stem", c_char_p),
        ("resume", c_bool),
        ("team", c_void_p),
        ("log", Log),
    ]


_create = declare("tetmc_sweep_create", c_void_p, c_void_p)
_add_axis = declare("tetmc_sweep_add_axis", c_void_p, c_char_p, c_char_p)
_add_table = declare("tetmc_sweep_add_table", c_void_p, c_char_p, POINTER(Log))
_first_config = declare("tetmc_sweep_config", c_void_p, ctypes.c_size_t, c_void_p)
_run = declare("tetmc_sweep_run", c_void_p, c_void_p, c_void_p, POINTER(_Options), c_void_p)
_size = bind("tetmc_sweep_size", ctypes.c_size_t, c_void_p)
_free = destructor("tetmc_sweep_free")


def _texts(values: Any, key: str) -> list[str]:
    if (
        isinstance(values, str | bytes | Mapping)
        or not isinstance(values, Iterable)
        or getattr(values, "ndim", 1) == 0
    ):
        raise wrong_type(f"`{key}`", values, "a list of its values")
    return [value_text(value, key) for value in values]


def table_text(table: Any, name: str) -> str:
    """The CSV of a DataFrame, or of a dictionary of columns."""
    if not hasattr(table, "items"):
        raise wrong_type(name, table, "a DataFrame, a dictionary of columns, or the path of a CSV file")
    columns = [[str(key), *_texts(values, str(key))] for key, values in table.items()]
    if len({len(column) for column in columns}) > 1:
        raise InputError(f"the columns of {name} differ in length", "give each a value for every row")
    text = io.StringIO()
    csv.writer(text).writerows(zip(*columns, strict=True))
    return text.getvalue()


def _add_rows(points: Handle, table: Any) -> str:
    """Returns what tells this table from another."""
    if isinstance(table, str | os.PathLike):
        with Listener() as listener:
            _add_table(points, encode(table, "`table`"), listener.log())
        return os.path.abspath(table)
    text = table_text(table, "`table`")
    with tempfile.TemporaryFile() as file:
        file.write(encode(text, "`table`"))
        file.flush()
        path = f"/dev/fd/{file.fileno()}"
        with Listener(reword=lambda message: message.replace(path, "`table`")) as listener:
            _add_table(points, path.encode(), listener.log())
    return text


def _file_options(output: PathLike | None, resume: bool) -> _Options:
    if output is None:
        if resume:
            raise InputError("`resume` has no journal to continue from", "give an `output`")
        return _Options()
    path = encode(output, "`output`")
    stem, ending = os.path.splitext(path)
    if ending.lower() not in (b".csv", b".hdf"):
        raise InputError(
            "a sweep writes a table or results", "end `output` in .csv or .hdf", os.fsdecode(path)
        )
    written = {"csv_file": path} if ending.lower() == b".csv" else {"result_stem": stem}
    return _Options(journal_stem=stem, resume=bool(resume), **written)


def sweep(
    job: Job,
    values: Mapping[str, Any] | None = None,
    mesh: Mesh | None = None,
    *,
    table: Any = None,
    photons: float | None = None,
    seed: int | None = None,
    set: Changes | None = None,
    output: PathLike | None = None,
    resume: bool = False,
    device: str = "auto",
    threads: int | None = None,
    progress: Progress = None,
    mpi: bool = True,
) -> Any:
    """Runs a job for every combination of some values, and gives the command's table as a DataFrame.

    values: by dotted key, a list or a range such as "0.01:0.1:10". The last key varies fastest.
    table: a point for each row of a DataFrame, a dictionary of columns or a CSV file; it varies slowest.
    output: NAME.csv for the table, or NAME.hdf for a result of each point. `resume` needs one.
    The other arguments are those of `run`.
    """
    pandas = import_extra("pandas")
    options, lines = _file_options(output, resume), list[bytes]()

    def keep(_: object, line: bytes, __: object) -> int:
        lines.append(line)
        return 0

    options.write_csv = _WriteLine(keep)
    given = entries({} if values is None else values, "`values`")
    axes = {key: each if isinstance(each, str) else ";".join(_texts(each, key)) for key, each in given}
    with open_config(job, set, {"run.photons": photons, "run.seed": seed}) as config:
        points = create(_create, _free, config)
        rows = "" if table is None else _add_rows(points, table)
        for key, text in axes.items():
            _add_axis(points, encode(key, "a key"), encode(text, key))
        # A job may leave a key to the sweep, so only its points are whole.
        body = mesh_for(create(_first_config, free_config, points, 0), mesh, job, set)
        with open_session(device, threads, progress, mpi) as session:
            session.agree(config, body, axes, rows)
            options.team, options.log = session.team, session.log
            done = ctypes.c_size_t()
            _run(points, session.engine, body, options, ctypes.byref(done))
            if done.value < _size(points):
                raise RunError(f"the sweep was interrupted after {done.value} of {_size(points)} points")
            printed = session.share(b"".join(lines))
    # Before 3.1, pandas reads a number's last digit wrongly unless it is asked not to.
    is_old = [int(part) for part in pandas.__version__.split(".")[:2]] < [3, 1]
    exactly = {"float_precision": "round_trip"} if is_old else {}
    frame = pandas.read_csv(io.BytesIO(printed), encoding_errors="replace", **exactly)
    # The mark that keeps a spreadsheet from taking text for a formula.
    return frame.replace(r"^'(?=[-+=@\t\r])", "", regex=True)
