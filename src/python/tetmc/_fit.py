"""Fits: the values of region keys that explain a measurement."""

import csv
import io
import math
import os
from collections.abc import Mapping, Sequence
from ctypes import POINTER, Array, Structure, byref, c_bool, c_char_p, c_int, c_void_p
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._config import Changes, Job, entries, open_config, value_text
from ._engine import Progress, open_session
from ._errors import InputError, wrong_type
from ._library import Handle, PathLike, Sized, declare, destructor, encode, encode_optional
from ._mesh import Mesh, mesh_for
from ._numbers import integer
from ._result import summary_dict

Table = Mapping[str, Any] | PathLike  # Columns by their headings, or a CSV file.


class _Csv(Structure):
    _fields_ = [("name", c_char_p), ("text", c_char_p)]


class _Options(Sized):
    _fields_ = [
        ("data", _Csv),
        ("vary", POINTER(c_char_p)),
        ("use", POINTER(c_char_p)),
        ("error", c_char_p),
        ("response", _Csv),
        ("output", c_char_p),
        ("residuals", c_char_p),
        ("on_iteration", c_void_p),
        ("user", c_void_p),
        ("max_iterations", c_int),
        ("free_scale", c_bool),
        ("each_row", c_bool),
    ]


_fit = declare("tetmc_engine_fit", c_void_p, c_void_p, c_void_p, POINTER(_Options), c_void_p, c_void_p)
_free_report = destructor("tetmc_summary_free")


@dataclass(frozen=True)
class Fit:
    """What a fit has found. With `each_row`, each value and error is an array with an item for each row."""

    values: dict[str, Any]  # By key, in the base units, as `run` takes them in `set`.
    errors: dict[str, Any]  # NaN for a key that the data do not determine.
    correlations: NDArray[np.float64] = field(repr=False)  # In the order of `vary`.
    converged: bool
    report: dict[str, Any] = field(repr=False)  # As `tetmc fit --json` prints it.


def _read_report(report: dict[str, Any]) -> Fit:
    fits = report.get("rows", [report])

    def gather(numbers: list[Any]) -> Any:
        array = np.array(numbers, dtype=float)
        return array if "rows" in report else array[0] if array.ndim > 1 else array.item()

    def by_key(name: str) -> dict[str, Any]:
        return {
            key: gather([each["parameters"][index][name] for each in fits])
            for index, parameter in enumerate(fits[0]["parameters"])
            for key in parameter["key"].split(",")
        }

    correlations = gather([each["correlations"] for each in fits])
    return Fit(by_key("value"), by_key("error"), correlations, report["converged"], report)


def _cells(column: Any, heading: str) -> list[str]:
    """None, NaN and masked values were not measured."""
    items = column.tolist() if hasattr(column, "tolist") else column
    return [
        "" if item is None or (isinstance(item, float) and math.isnan(item)) else value_text(item, heading)
        for item in (items if isinstance(items, list | tuple | range) else [items])
    ]


def _csv(table: Any, name: str) -> _Csv:
    """As a file would have it, so that it follows the same rules. A single value holds for all rows."""
    if isinstance(table, str | os.PathLike):
        return _Csv(encode(table, name), None)
    headings = getattr(getattr(table, "dtype", None), "names", None) or (
        table.keys() if hasattr(table, "keys") else None
    )
    if headings is None:
        raise wrong_type(name, table, "a dictionary of columns, a data frame, or the path of a CSV file")
    columns = {str(heading): _cells(table[heading], str(heading)) for heading in headings}
    length = max(map(len, columns.values()), default=0)
    for heading, cells in columns.items():
        if len(cells) not in (1, length):
            raise InputError(f"`{heading}` has {len(cells)} of {length} rows", "fill the gaps with NaN", name)
        cells *= length // max(1, len(cells))
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([columns, *zip(*columns.values(), strict=True)])
    return _Csv(name.encode(), encode(text.getvalue(), name))


def _bounds(key: str, bounds: Any) -> str:
    if isinstance(bounds, str):
        return f"{key}={bounds}"
    if np.ndim(bounds) != 1 or len(bounds) != 2:
        raise InputError(f"`{key}` needs its two bounds", "give them as (low, high)", "`vary`")
    return f"{key}={value_text(bounds[0], key)}:{value_text(bounds[1], key)}"


def _texts(texts: Sequence[str], name: str) -> "Array[c_char_p]":
    return (c_char_p * (len(texts) + 1))(*(encode(text, name) for text in texts))


def fit(
    job: Job,
    data: Table,
    vary: Mapping[str, Any],
    mesh: Mesh | None = None,
    *,
    use: str | Sequence[str] = (),
    error: float | str | None = None,
    free_scale: bool = False,
    response: Table | None = None,
    each_row: bool = False,
    max_iterations: int | None = None,
    output: PathLike | None = None,
    photons: float | None = None,
    seed: int | None = None,
    set: Changes | None = None,
    device: str = "auto",
    threads: int | None = None,
    progress: Progress = None,
    mpi: bool = True,
) -> Fit:
    """Finds the values of region keys that explain the data, starting from those of the job.

    data: columns of keys, readings and errors, headed as a sweep's are; a dictionary, a data frame or a file.
    vary: the bounds of each key, as in {"region.2.mua": (0.001, 1), "region.2.so2": "0:100%"}.
    use: the columns of readings to fit; by default all.
    error: of data that have none: "2%" of each, or a number.
    free_scale: the data are in arbitrary units.
    response: of the instrument, with a column `time` and one of levels.
    each_row: fit each wavelength, or other set of keys in the data, by itself.
    output: write the fitted config, or the table of `each_row`, to this file.
    photons: the most of one run.
    The other arguments are those of `run`. A doubtful fit, and one that does not converge, gives a warning.
    """
    options = _Options(
        data=_csv(data, "`data`"),
        vary=_texts([_bounds(*entry) for entry in entries(vary, "`vary`")], "`vary`"),
        use=_texts([use] if isinstance(use, str) else use, "`use`"),
        error=None if error is None else encode(value_text(error, "`error`"), "`error`"),
        response=_Csv() if response is None else _csv(response, "`response`"),
        output=encode_optional(output, "`output`"),
        max_iterations=0 if max_iterations is None else integer(max_iterations, "`max_iterations`"),
        free_scale=bool(free_scale),
        each_row=bool(each_row),
    )
    report = c_void_p()
    with open_config(job, set, {"run.photons": photons, "run.seed": seed}) as config:
        body = mesh_for(config, mesh, job, set)
        with open_session(device, threads, progress, mpi) as session:
            session.agree(config, body, options.data.name, options.data.text, list(vary.items()))
            _fit(session.engine, body, config, options, byref(report), None)
            owner = Handle(report.value, _free_report)
    return _read_report(summary_dict(owner))
