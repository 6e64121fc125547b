"""A run's result: its summary and its arrays."""

import ctypes
import itertools
import json
from collections.abc import Iterator, KeysView
from ctypes import byref, c_bool, c_char_p, c_double, c_size_t, c_void_p
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._array import Array, array_name, is_text, read_text, view_array
from ._config import config_dict, free_config
from ._display import brief_list, summary_html, summary_text
from ._errors import InputError
from ._foreign import result_to_nibabel, result_to_pyvista
from ._image import export_image, image_layout
from ._library import Handle, PathLike, bind, create, declare, decode, destructor, encode, free, take_text
from ._mesh import Mesh
from ._meshing import free_mesh
from ._plot import plot_image, plot_map, plot_reading
from ._slice import Normal, Slice, cut_result, make_slice

_load = declare("tetmc_result_load", c_char_p, c_void_p)
_save = declare("tetmc_result_save", c_void_p, c_char_p)
_pack = declare("tetmc_result_pack", c_void_p, c_void_p, c_void_p)
_unpack = declare("tetmc_result_unpack", c_char_p, c_size_t, c_void_p)
_mesh = declare("tetmc_result_mesh", c_void_p, c_void_p)
_config = declare("tetmc_result_config", c_void_p, c_void_p)
_attribute = bind("tetmc_result_attribute", c_size_t, c_void_p, c_char_p, c_char_p, c_void_p, c_size_t)
_summary = bind("tetmc_result_summary", c_void_p, c_void_p)
_array = bind("tetmc_result_array", c_void_p, c_void_p, c_char_p)
_array_at = bind("tetmc_result_array_at", c_void_p, c_void_p, c_size_t)
_summary_json = bind("tetmc_summary_json", c_void_p, c_void_p)
_summary_value = bind("tetmc_summary_value", c_bool, c_void_p, c_char_p, c_void_p, c_void_p)
free_result = destructor("tetmc_result_free")


def summary_dict(summary: object) -> dict[str, Any]:
    """A `tetmc_summary`, as `--json` prints it."""
    return dict(json.loads(take_text(_summary_json(summary))))


class Reading(NamedTuple):
    value: float
    error: float  # 0 for a plain number, and NaN where too few photons give no estimate.


class Result:
    """What `run` gives. `result.summary` has its readings, and `result["fluence"]` is one of its arrays."""

    def __init__(self, handle: Handle) -> None:
        if not isinstance(handle, Handle):
            raise InputError("a Result cannot be made like this", "call tetmc.run or tetmc.Result.load")
        self._handle = handle

    @classmethod
    def load(cls, path: PathLike) -> "Result":
        """Reads a result file, whole."""
        return cls(create(_load, free_result, encode(path, "the path")))

    def save(self, path: PathLike) -> None:
        """Writes the file that the command would, with its views for ParaView."""
        _save(self._handle, encode(path, "the path"))

    def export_image(self, path: PathLike, name: str | None = None) -> None:
        """Writes an array such as "detectors/eye/radiance" as 16-bit PNG, CSV or NIfTI, by the path's ending.

        name: may be left out where only one detector has images.
        """
        export_image(self._handle, name, path)

    @cached_property
    def summary(self) -> dict[str, Any]:
        """As `tetmc --json` prints it."""
        return summary_dict(_summary(self._handle))

    def reading(self, name: str) -> Reading:
        """A number of the summary by its dotted name, such as "fractions.absorbed"."""
        value, error = c_double(), c_double()
        if not _summary_value(_summary(self._handle), encode(name, "the name"), byref(value), byref(error)):
            raise KeyError(f"the summary has no number {name}")
        # To the digits of the summary's text, which are all that a saved or pickled result has.
        return Reading(float(f"{value.value:.15g}"), float(f"{error.value:.15g}"))

    @cached_property
    def mesh(self) -> Mesh:
        return Mesh._of(create(_mesh, free_mesh, self._handle))

    @property
    def config(self) -> str | None:
        """The resolved config, as INI text; None if the result has only a summary."""
        array = _array(self._handle, b"config")
        return read_text(array) if array else None

    @property
    def job(self) -> dict[str, dict[str, Any]]:
        """The job that repeats the run on `mesh`, with its tables as arrays."""
        sections = config_dict(create(_config, free_config, self._handle))
        return {name: keys for name, keys in sections.items() if name != "mesh" or "file" in keys}

    def attribute(self, path: str, name: str) -> NDArray[np.float64]:
        """Numbers that place something in the result file, such as "position" of "/detectors/probe"."""
        place = encode(path, "the path"), encode(name, "the name")
        values = np.empty(_attribute(self._handle, *place, None, 0))
        if not _attribute(self._handle, *place, values.ctypes.data, len(values)):
            raise KeyError(f"the result has no attribute {name} of {path}")
        return values

    @property
    def affine(self) -> NDArray[np.float64]:
        """From a voxel's (i, j, k, 1) to its centre in mm. The grid's arrays are indexed [k, j, i]."""
        if "grid/region" not in self:
            raise InputError("the result has no voxel grid", "add a `grid` section to the job")
        steps = self.attribute("/grid", "Direction").reshape(3, 3) * self.attribute("/grid", "Spacing")
        return np.vstack([np.column_stack([steps, self.attribute("/grid", "Origin")]), [0, 0, 0, 1]])

    def to_pyvista(self, part: str = "mesh") -> Any:
        """The "mesh", the "surface" or the "grid", with copies of its arrays and their relative errors."""
        return result_to_pyvista(self, part)

    def to_nibabel(self, name: str = "fluence", *, error: bool = False) -> Any:
        """An array of the grid, or its standard errors, as a NIfTI image in the mesh's coordinates."""
        return result_to_nibabel(self, name, error)

    def slice(
        self,
        normal: Normal = None,
        through: ArrayLike | None = None,
        view: ArrayLike | None = None,
        pixels: int = 800,
        *,
        grid: bool = False,
    ) -> Slice:
        """Cuts a plane through the tets, or the voxels. By default it holds the first source and its beam.

        normal: "x", "y", "z" or a direction.
        through: a point of the plane, mm.
        view: the limits of the horizontal axis, then of the vertical, mm.
        pixels: along the longer side.
        """
        labels = "grid/region" if grid else "region"
        shape = self[labels].shape if labels in self else ()  # The library says why there are none.
        return make_slice(cut_result, self._handle, shape, normal, through, view, pixels, grid)

    def plot(
        self,
        name: str = "fluence",
        *,
        normal: Normal = None,
        through: ArrayLike | None = None,
        view: ArrayLike | None = None,
        gate: int | None = None,
        log: bool | None = None,
        ax: Any = None,
        **style: Any,
    ) -> Any:
        """Draws a slice of a map, a camera's image or a curve, and returns matplotlib's axes.

        gate: of a gated map, counted from 0.
        style: goes to `imshow`, or for a curve to `errorbar`.
        """
        array = self[name]
        is_grid = array.name.startswith("grid/")
        if is_grid or "/" not in array.name:
            return plot_map(
                self, array, self.slice(normal, through, view, grid=is_grid), gate, log, ax, style
            )
        is_image = array.name.startswith("detectors/") and array.name.count("/") == 2 and len(array.shape) > 1
        is_image &= not ("/mueller_" in array.name and array.shape[:-1] == (4, 4))  # Sixteen curves.
        if is_image and all(choice is None for choice in (normal, through, view)):
            return plot_image(array, image_layout(self._handle, array.name), gate, log, ax, style)
        if any(choice is not None for choice in (normal, through, view, gate)):
            raise InputError(f"{array.name} is no map", "leave out the plane and the gate")
        return plot_reading(self, array, log, ax, style)

    def __repr__(self) -> str:
        return summary_text(self.summary, list(self))

    def _repr_html_(self) -> str:
        return summary_html(self.summary, list(self))

    def keys(self) -> KeysView[str]:
        """The names of its arrays, with the maps on tets first."""
        arrays = itertools.takewhile(bool, (_array_at(self._handle, index) for index in itertools.count()))
        names = (decode(array_name(array)) for array in arrays if not is_text(array))
        return dict.fromkeys(sorted(names, key=lambda name: ("/" in name, name))).keys()

    def __getitem__(self, name: str) -> Array:
        array = _array(self._handle, encode(name, "an array's name"))
        if not array or is_text(array):
            names = brief_list(list(self)) or "only a summary, as with `summary_only` and on other ranks"
            raise KeyError(f"the result has no array {name}; it has {names}")
        return view_array(self._handle, array)

    def __iter__(self) -> Iterator[str]:
        return iter(self.keys())

    def __reduce__(self) -> tuple[Any, ...]:
        address, size = c_void_p(), c_size_t()
        _pack(self._handle, byref(address), byref(size))
        try:
            # string_at counts in an int.
            return _unpickle, ((ctypes.c_char * size.value).from_address(address.value or 0).raw,)
        finally:
            free(address)


def _unpickle(packed: bytes) -> Result:
    return Result(create(_unpack, free_result, packed, len(packed)))
