"""Planes through a mesh or a grid."""

import ctypes
from collections.abc import Callable
from ctypes import POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_int64, c_void_p
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import InputError
from ._library import Handle, create, declare, decode, free
from ._numbers import doubles, integer, real_array

Normal: TypeAlias = str | ArrayLike | None


class _Options(ctypes.Structure):
    _fields_ = [
        ("array", c_char_p),
        ("grid", c_bool),
        ("regions", c_char_p),
        *((name, POINTER(c_double)) for name in ("normal", "through", "view", "range")),
        *((name, c_int) for name in ("scale", "size", "stack", "gate")),
        ("every_gate", c_bool),
        ("no_outlines", c_bool),
        ("written", c_void_p),
        ("user", c_void_p),
    ]


class _Cut(ctypes.Structure):
    _fields_ = [
        ("rows", c_int),
        ("columns", c_int),
        ("cells", POINTER(c_int64)),
        ("axes", c_double * 3 * 3),
        ("axis_names", c_char * 64 * 3),
        ("extent", c_double * 4),
        ("offset", c_double),
        ("stretched", c_bool),
    ]


cut_result = declare("tetmc_result_cut", c_void_p, POINTER(_Options), c_void_p)
cut_mesh = declare("tetmc_mesh_cut", c_void_p, POINTER(_Options), c_void_p)


@dataclass(frozen=True, eq=False)
class Slice:
    """The pixels of a plane, top row first. A point's coordinates are its dot products with `axes`."""

    cells: NDArray[np.int64]  # The tet at each pixel's centre, or the voxel's flat index; -1 for none.
    extent: tuple[float, ...]  # Left, right, bottom and top in mm, as `imshow` takes them.
    axes: NDArray[np.float64]  # The horizontal and the vertical direction, and the normal.
    axis_names: tuple[str, ...]
    offset: float  # Along the normal, mm.
    stretched: bool  # A very thin plane's pixels are not square.
    _shape: tuple[int, ...]  # Of an array with a value for each tet or voxel.

    def take(self, values: ArrayLike) -> NDArray[Any]:
        """The picture of an array with a value for each tet or voxel; NaN outside."""
        array = real_array(values, "`values`", self._shape)
        return np.where(self.cells < 0, np.nan, array.ravel()[self.cells])


def make_slice(
    cut: Callable[..., None],
    subject: Handle,
    shape: tuple[int, ...],
    normal: Normal,
    through: ArrayLike | None,
    view: ArrayLike | None,
    pixels: int,
    grid: bool = False,
) -> Slice:
    if isinstance(normal, str):
        if normal not in ("x", "y", "z"):
            raise InputError(f"there is no axis {normal!r}", 'give "x", "y", "z" or a direction')
        normal = np.eye(3)["xyz".index(normal)]
    options = _Options(grid=bool(grid), size=integer(pixels, "`pixels`"))
    for name, value, count in (("normal", normal, 3), ("through", through, 3), ("view", view, 4)):
        if value is not None:
            setattr(options, name, (c_double * count)(*doubles(value, f"`{name}`", (count,))))
    owner = create(cut, free, subject, options)
    made = ctypes.cast(owner._as_parameter_, POINTER(_Cut)).contents
    return Slice(
        np.array((c_int64 * made.columns * made.rows).from_address(ctypes.addressof(made.cells.contents))),
        tuple(made.extent),
        np.array(made.axes),
        tuple(decode(name.value) for name in made.axis_names),
        made.offset,
        made.stretched,
        shape,
    )
