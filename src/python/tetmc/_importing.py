"""Other programs' jobs, as `tetmc import` takes them."""

import ctypes
import os
from ctypes import CFUNCTYPE, POINTER, byref, c_bool, c_char_p, c_double, c_int, c_void_p
from pathlib import Path

from ._library import Sized, declare, encode, encode_optional
from ._listener import Listener, Log
from ._meshing import encode_unit
from ._numbers import doubles

_Written = CFUNCTYPE(None, c_void_p, c_char_p)


class _Output(ctypes.Structure):
    _fields_ = [("stem", c_char_p), ("overwrite", c_bool), ("written", _Written), ("user", c_void_p)]


class _Options(Sized):
    _fields_ = [("output", _Output), ("unit", c_char_p), ("tet_size", c_double)]


_import = declare("tetmc_import_files", POINTER(c_char_p), c_int, POINTER(_Options), POINTER(Log))


def import_job(
    *paths: str | os.PathLike[str],
    output: str | os.PathLike[str] | None = None,
    force: bool = False,
    unit: str | float | None = None,
    size: float | None = None,
) -> list[Path]:
    """Writes a job of MMC, MCX, MCML or TIM-OS as a config and a mesh, and gives the path of each config.

    The arguments are those of `tetmc import`. What is not carried over as it was gets a warning.
    """
    names = (c_char_p * len(paths))(*(encode(path, "a path") for path in paths))
    written: list[Path] = []
    with Listener() as listener:
        keep = _Written(lambda _, path: listener.guard(written.append, Path(os.fsdecode(path))))
        options = _Options(
            output=_Output(encode_optional(output, "`output`"), bool(force), keep),
            unit=encode_unit(unit),
            tet_size=0 if size is None else float(doubles(size, "`size`", ())),
        )
        _import(names, len(paths), byref(options), listener.log())
    return written
