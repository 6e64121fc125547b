"""Renames pmmc's `cfg` to the fields of an MMC job, which the importer then takes by its own rules."""

import base64
import json
import re
from collections.abc import Mapping
from ctypes import POINTER, byref, c_char_p, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._config import config_dict, entries, free_config
from ._errors import InputError
from ._library import Handle, declare
from ._listener import Listener, Log, warn
from ._mesh import Mesh
from ._meshing import free_mesh
from ._numbers import doubles, integers, real_array

_import = declare("tetmc_import_mmc", c_char_p, c_char_p, POINTER(Log), c_void_p, c_void_p)

_FIELDS = {
    "nphoton": "Session.Photons",
    "seed": "Session.RNGSeed",
    "isreflect": "Session.DoMismatch",
    "isspecular": "Session.DoSpecular",
    "issavedet": "Session.DoPartialPath",
    "issaveref": "Session.DoSaveRef",
    "ismomentum": "Session.DoDCS",
    "outputtype": "Session.OutputType",
    "method": "Session.RayTracer",
    "tstart": "Forward.T0",
    "tend": "Forward.T1",
    "tstep": "Forward.Dt",
    "nout": "Forward.N0",
    "omega": "Forward.Omega",
    "node": "Mesh.MeshNode",
    "elem": "Mesh.MeshElem",
    "e0": "Mesh.InitElem",
    "unitinmm": "Domain.LengthUnit",
    "prop": "Domain.Media",
    "steps": "Domain.Step",
    "srctype": "Optode.Source.Type",
    "srcpos": "Optode.Source.Pos",
    "srcdir": "Optode.Source.Dir",
    "srcparam1": "Optode.Source.Param1",
    "srcparam2": "Optode.Source.Param2",
    "srcpattern": "Optode.Source.Pattern",
    "srcid": "Optode.Source.ID",
    "detpos": "Optode.Detector",
}
_TABLES = ("node", "elem", "srcpos", "srcdir", "srcparam1", "srcparam2", "srcpattern")
# These say how MMC works or stores its results, or follow from the others.
_HARMLESS = re.compile(
    "session|gpuid|workload|compute|nthread|nblocksize|autopilot|optlevel|compileropt|kernelfile|isatomic|flog"
    "|debuglevel|basisorder|isnormalized|issave2pt|issaveexit|issaveseed|maxdetphoton|maxjumpdebug|minenergy"
    "|roulettesize|face|facenb|evol|nvol|srcnum|isreoriented"
)


def _in_pmmc_words(message: str) -> str:
    """The importer names a field in full, or by its last part if that is no common word."""
    for key, field in _FIELDS.items():
        last = field.rpartition(".")[2]
        names = re.escape(field) + (f"|{last}" if re.fullmatch(r"Do\w+|LengthUnit|Media|T\d", last) else "")
        message = re.sub(rf"\b(?:{names})\b", key, message)
    return message


def _annotated(array: NDArray[Any]) -> dict[str, Any]:
    """A JData array, which is quicker than lists and can hold NaN."""
    return {
        "_ArrayType_": array.dtype.name,
        "_ArraySize_": array.shape or (1,),
        "_ArrayData_": base64.b64encode(array.tobytes()).decode(),
    }


def _plain(value: Any, key: str) -> Any:
    numbers = doubles(value, key)
    if not np.isfinite(numbers).all():
        raise InputError(f"{key} is not finite", "correct it", "cfg")
    return numbers.item() if numbers.size == 1 else numbers.tolist()


def _field(key: str, value: Any) -> Any:
    if isinstance(value, str):
        return value
    if key in _TABLES:
        return _annotated(integers(value, key) if key == "elem" else doubles(value, key))
    if key == "detpos":
        spheres = _plain(doubles(np.atleast_2d(real_array(value, key)), key, (None, 4)), key)
        return [{"Pos": sphere[:3], "R": sphere[3]} for sphere in spheres]
    return _plain(doubles(value, key, (None, 4)) if key == "prop" else value, key)


def _is_empty(value: Any) -> bool:
    """As in MATLAB, [] leaves a field out."""
    return isinstance(value, list | tuple | np.ndarray) and getattr(value, "ndim", 1) > 0 and not len(value)


def _labelled(elem: Any, elemprop: Any) -> NDArray[Any]:
    """As in pmmc, a column of labels in `elem` overrides `elemprop`."""
    elements = real_array(elem, "elem", (None, None))
    if elements.shape[1] in (5, 11):
        return elements
    if elemprop is None:
        raise InputError("it lacks elemprop", "add it", "cfg")
    labels = real_array(real_array(elemprop, "elemprop").ravel(), "elemprop", (len(elements),))
    return np.column_stack([elements, labels])


def from_pmmc(cfg: Mapping[str, Any]) -> tuple[dict[str, dict[str, Any]], Mesh]:
    """The job and the mesh of pmmc's `cfg`, for `run`. What is not carried over as it was gets a warning."""
    given = {key: value for key, value in entries(cfg, "`cfg`") if not _is_empty(value)}
    for key in ("node", "elem", "prop", "srcpos", "tend", "tstep"):
        if key not in given:
            raise InputError(f"it lacks {key}", "add it", "cfg")
    given["elem"] = _labelled(given["elem"], given.pop("elemprop", None))
    given.setdefault("method", "grid")  # pmmc's default, unlike that of a job for the importer.
    if isinstance(given.get("e0"), str):
        warn(f"cfg: e0 = {given.pop('e0')!r} is not carried over, so the source is not moved to the surface")
    job: dict[str, Any] = {}
    for key, value in given.items():
        if key in _FIELDS:
            *path, name = _FIELDS[key].split(".")
            place = job
            for part in path:
                place = place.setdefault(part, {})
            place[name] = _field(key, value)
        elif not _HARMLESS.fullmatch(key):
            warn(f"cfg: {key} is not carried over")
    config, mesh = c_void_p(), c_void_p()
    with Listener(reword=_in_pmmc_words) as listener:
        _import(json.dumps(job).encode(), b"cfg", listener.log(), byref(config), byref(mesh))
        made = Handle(config.value, free_config), Handle(mesh.value, free_mesh)
    return config_dict(made[0]), Mesh._of(made[1])
