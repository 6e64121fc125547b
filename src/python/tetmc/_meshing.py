"""Makes meshes as `tetmc mesh` does, from files or from memory."""

import ctypes
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from ctypes import POINTER, c_bool, c_char_p, c_double, c_int, c_int32, c_int64, c_void_p
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._config import IniText, entries, value_text
from ._errors import InputError
from ._library import Handle, PathLike, Sized, create, declare, destructor, encode, encode_optional
from ._listener import Listener, Log
from ._numbers import doubles, integer, integers, real_array

ElementSize = float | Mapping[int | str, float] | None  # mm, for all regions or by label or name.
Shapes = Mapping[str, Mapping[str, Any]]


class _Size(ctypes.Structure):
    _fields_ = [("region", c_char_p), ("size", c_double)]


class _Options(ctypes.Structure):
    _fields_ = [
        ("inputs", POINTER(c_char_p)),
        ("input_count", c_int),
        ("stem", c_char_p),
        ("no_config", c_bool),
        ("unit", c_char_p),
        ("sizes", POINTER(_Size)),
        ("size_count", c_int),
        ("quality", c_double),
        ("poly_path", c_char_p),
        ("thresholds", POINTER(c_double)),
        ("threshold_count", c_int),
        ("crop", POINTER(c_int32)),
        ("coarsen", c_int32 * 3),
        ("smoothing", c_int),
        ("raw_dimensions", c_int32 * 3),
        ("raw_voxel", c_double * 3),
        ("raw_type", c_char_p),
    ]


class _Geometry(Sized):
    _fields_ = [("shapes", c_char_p), ("voxels", c_void_p), ("affine", c_void_p), ("island_voxels", c_int64)]


_generate = declare("tetmc_mesh_generate", POINTER(_Options), POINTER(_Geometry), POINTER(Log), c_void_p)
free_mesh = destructor("tetmc_mesh_free")


def make_mesh(function: Callable[..., None], *arguments: object) -> Handle:
    """Calls a declared function whose last parameters are a log and a new mesh."""
    with Listener() as listener:
        return create(function, free_mesh, *arguments, listener.log())


def encode_unit(unit: str | float | None) -> bytes | None:
    return None if unit is None else encode(value_text(unit, "`unit`"), "`unit`")


def _set_sizes(options: _Options, size: ElementSize, quality: float | None) -> None:
    by_region = (
        entries(size, "`size`") if isinstance(size, Mapping) else [] if size is None else [(None, size)]
    )
    sizes = [
        _Size(encode_optional(key, "a region"), float(doubles(mm, "`size`", ()))) for key, mm in by_region
    ]
    options.sizes, options.size_count = (_Size * len(sizes))(*sizes), len(sizes)
    options.quality = 0 if quality is None else float(doubles(quality, "`quality`", ()))


def make_options(
    inputs: Sequence[PathLike],
    *,
    size: ElementSize = None,
    quality: float | None = None,
    unit: str | float | None = None,
    thresholds: ArrayLike | None = None,
    crop: ArrayLike | None = None,
    coarsen: ArrayLike | None = None,
    smoothing: int | None = None,
) -> _Options:
    paths = (c_char_p * len(inputs))(*(encode(path, "a path") for path in inputs))
    options = _Options(paths, len(paths), unit=encode_unit(unit))
    _set_sizes(options, size, quality)
    if thresholds is not None:
        levels = doubles(thresholds, "`thresholds`").ravel().tolist()
        options.thresholds, options.threshold_count = (c_double * len(levels))(*levels), len(levels)
    if crop is not None:
        options.crop = (c_int32 * 6)(*integers(integers(crop, "`crop`").ravel(), "`crop`", (6,)))
    if coarsen is not None:
        edges = integers(coarsen, "`coarsen`")
        options.coarsen[:] = integers(edges if edges.ndim else edges.repeat(3), "`coarsen`", (3,)).tolist()
    if smoothing is not None:
        # C takes 0 for the default, and less for none.
        options.smoothing = max(integer(smoothing, "`smoothing`"), 0) or -1
    return options


def mesh_inputs(
    inputs: Sequence[PathLike],
    geometry: _Geometry | None = None,
    raw: NDArray[Any] | None = None,
    /,
    *,
    shapes: Shapes | PathLike | None = None,
    merge_islands: int | None = None,
    **choices: Any,
) -> Handle:
    """`raw` has the samples that the geometry points to. Shapes come after the inputs."""
    geometry = geometry or _Geometry()
    geometry.island_voxels = 0 if merge_islands is None else integer(merge_islands, "`merge_islands`")
    ini = None
    if isinstance(shapes, str | os.PathLike):
        inputs = [*inputs, shapes]
    elif shapes is not None:
        ini = IniText(shapes, "the shapes")
        inputs, geometry.shapes = [*inputs, ini.name], ini.encode()
    options = make_options(inputs, **choices)
    if raw is not None:
        options.raw_type = raw.dtype.name.encode()
        options.raw_dimensions[:] = integers(raw.shape, "the shape of `voxels`").tolist()
    with ini.naming_keys() if ini else nullcontext():
        return make_mesh(_generate, options, geometry)


def mesh_shapes(shapes: Shapes, size: ElementSize, quality: float | None) -> Handle:
    return mesh_inputs([], shapes=dict(entries(shapes, "the shapes")), size=size, quality=quality)


def mesh_voxels(voxels: ArrayLike, affine: ArrayLike, **choices: Any) -> Handle:
    given = real_array(voxels, "`voxels`", (None, None, None))
    dtype = {"bool": "uint8", "float16": "float32", "float128": "float64"}.get(
        given.dtype.name, given.dtype.name
    )
    samples = np.require(given, dtype, "FA")
    placing = doubles(affine, "`affine`")
    if placing.shape in ((), (3,)):
        edges = np.broadcast_to(placing, 3)
        placing = np.vstack([np.column_stack([np.diag(edges), edges / 2]), [0, 0, 0, 1]])
    placing = doubles(placing, "`affine`", (4, 4))
    if not np.allclose(placing[3], [0, 0, 0, 1]):
        raise InputError("the last row of `affine` is not 0 0 0 1", "transpose it, if its offsets are there")
    geometry = _Geometry(voxels=samples.ctypes.data, affine=placing.ctypes.data)
    return mesh_inputs(["`voxels`"], geometry, samples, **choices)
