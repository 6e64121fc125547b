"""A checked tetrahedral mesh."""

import os
from collections.abc import Mapping
from ctypes import (
    POINTER,
    byref,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_int32,
    c_int64,
    c_size_t,
    c_uint64,
    c_void_p,
)
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._config import Changes, Job, entries, open_config
from ._errors import InputError, wrong_type
from ._foreign import read_meshio, read_pyvista, write_meshio, write_pyvista
from ._library import (
    Handle,
    PathLike,
    Sized,
    bind,
    declare,
    decode,
    encode,
    encode_optional,
)
from ._listener import Log
from ._meshing import ElementSize, Shapes, encode_unit, make_mesh, mesh_inputs, mesh_shapes, mesh_voxels
from ._numbers import doubles, integers, read_only, real_array
from ._plot import plot_regions
from ._slice import Normal, Slice, cut_mesh, make_slice


class _Options(Sized):
    _fields_ = [("unit", c_char_p), ("labels", c_char_p), ("weld", c_int)]


class _Arrays(Sized):
    _fields_ = [
        ("xyz", c_void_p),
        ("node_count", c_int64),
        ("corners", c_void_p),
        ("labels", c_void_p),
        ("tet_count", c_int64),
        ("named_labels", c_void_p),
        ("names", POINTER(c_char_p)),
        ("name_count", c_size_t),
        ("had_air", c_int),
    ]


_build = declare("tetmc_mesh_build", POINTER(_Arrays), POINTER(_Options), POINTER(Log), c_void_p)
_open = declare("tetmc_mesh_open", c_char_p, POINTER(_Options), POINTER(Log), c_void_p)
_load = declare("tetmc_mesh_load", c_void_p, POINTER(Log), c_void_p)
_node_count = bind("tetmc_mesh_node_count", c_int64, c_void_p)
_tet_count = bind("tetmc_mesh_tet_count", c_int64, c_void_p)
_read = bind("tetmc_mesh_read", None, c_void_p, c_void_p, c_void_p, c_void_p)
_region_at = bind("tetmc_mesh_region_at", c_bool, c_void_p, c_size_t, c_void_p, c_void_p, c_void_p)
_had_air = bind("tetmc_mesh_had_air", c_bool, c_void_p)
mesh_digest = bind("tetmc_mesh_digest", c_uint64, c_void_p)


class Region(NamedTuple):
    name: str | None
    volume: float  # mm³


def _options(unit: str | float | None, weld: bool, labels: str | None = None) -> _Options:
    return _Options(unit=encode_unit(unit), labels=encode_optional(labels, "`labels`"), weld=bool(weld))


class Mesh:
    """A checked mesh, which never changes. Its arrays are as it is traced: in mm, and with positive volumes.

    nodes: (N, 3), in mm unless `unit` says otherwise.
    tets: (M, 4), counted from 0.
    labels: (M,), each tet's region; by default 1.
    names: of regions, by label.
    had_air: light that leaves may enter again by default.
    weld: join nodes that coincide.
    """

    _handle: Handle

    def __init__(
        self,
        nodes: ArrayLike,
        tets: ArrayLike,
        labels: ArrayLike | None = None,
        names: Mapping[int, str] | None = None,
        *,
        had_air: bool = False,
        unit: str | float | None = None,
        weld: bool = False,
    ) -> None:
        if hasattr(self, "_handle"):
            raise InputError("a mesh never changes", "make a new one")
        xyz, corners = doubles(nodes, "`nodes`", (None, 3)), integers(tets, "`tets`", (None, 4))
        regions = np.ones(len(corners), np.int32) if labels is None else real_array(labels, "`labels`")
        # MATLAB keeps a list as a column or a row.
        is_line = regions.ndim == 2 and 1 in regions.shape
        regions = integers(regions.ravel() if is_line else regions, "`labels`", (len(corners),))
        if not isinstance(names := {} if names is None else names, Mapping):
            raise wrong_type("`names`", names, "a dictionary from labels to names")
        named = integers(list(names), "the labels of `names`", (None,))
        arrays = _Arrays(
            xyz=xyz.ctypes.data,
            node_count=len(xyz),
            corners=corners.ctypes.data,
            labels=regions.ctypes.data,
            tet_count=len(corners),
            named_labels=named.ctypes.data,
            names=(c_char_p * len(named))(*(encode(name, "a region's name") for name in names.values())),
            name_count=len(named),
            had_air=bool(had_air),
        )
        self._handle = make_mesh(_build, arrays, _options(unit, weld))

    @classmethod
    def _of(cls, handle: Handle) -> "Mesh":
        mesh = cls.__new__(cls)
        mesh._handle = handle
        return mesh

    @classmethod
    def load(
        cls, path: PathLike, *, unit: str | float | None = None, weld: bool = False, labels: str | None = None
    ) -> "Mesh":
        """Reads a mesh in any of the program's formats, or the one that a config (.ini) names.

        The options are the keys of a config's [mesh].
        """
        name = encode(path, "the path")
        if not name.lower().endswith(b".ini"):
            return cls._of(make_mesh(_open, name, _options(unit, weld, labels)))
        changes = {"mesh.unit": unit, "mesh.weld": weld or None, "mesh.labels": labels}
        with open_config(os.fsdecode(name), changes) as config:
            return cls._of(make_mesh(_load, config))

    @classmethod
    def from_shapes(
        cls,
        shapes: Mapping[str, Mapping[str, Any]],
        *,
        size: ElementSize = None,
        quality: float | None = None,
    ) -> "Mesh":
        """Meshes the sections of a shapes file, such as {"box": {"size": (20, 20, 10)}}. It runs `tetgen`.

        size: a tet's typical edge in mm, for all regions or by label or name.
        """
        return cls._of(mesh_shapes(shapes, size, quality))

    @classmethod
    def from_voxels(
        cls,
        voxels: ArrayLike,
        affine: ArrayLike = 1.0,
        *,
        thresholds: ArrayLike | None = None,
        coarsen: ArrayLike | None = None,
        smoothing: int | None = None,
        size: ElementSize = None,
        shapes: Shapes | PathLike | None = None,
        merge_islands: int | None = None,
    ) -> "Mesh":
        """Meshes the labels other than 0 of an array that is indexed [i, j, k], as nibabel's are.

        affine: 4 by 4, to the voxels' centres in mm; or the edges of voxels that start at the origin.
        thresholds: for grey levels, those at which labels 1, 2 and so on begin.
        coarsen: voxels to join along each axis.
        smoothing: passes; 0 keeps the staircase.
        size: gives a lean mesh. It is the typical edge of its largest tets in mm, or a dictionary by region.
        shapes: to put into the scan; as for `from_shapes`, or the path of a shapes file.
        merge_islands: the most voxels of an island that is given to the label around it.
        """
        return cls._of(
            mesh_voxels(
                voxels,
                affine,
                thresholds=thresholds,
                coarsen=coarsen,
                smoothing=smoothing,
                size=size,
                shapes=shapes,
                merge_islands=merge_islands,
            )
        )

    @classmethod
    def from_geometry(cls, *paths: PathLike, **options: Any) -> "Mesh":
        """Meshes what `tetmc mesh` takes: a shapes file, closed surfaces, a .poly or a NIfTI scan.

        The options are its `size`, `quality`, `unit`, `thresholds`, `crop`, `coarsen` and `smoothing`,
        and the `shapes` and `merge_islands` of `from_voxels`.
        """
        return cls._of(mesh_inputs(paths, **options))

    @classmethod
    def from_meshio(cls, mesh: Any, labels: str | bool | None = None, **options: Any) -> "Mesh":
        """Takes the tets of a meshio.Mesh. The options are `unit` and `weld`.

        labels: the name of the cell data that holds the regions, or False for one region.
        """
        return cls(*read_meshio(mesh, labels), **options)

    @classmethod
    def from_pyvista(cls, grid: Any, labels: str | bool | None = None, **options: Any) -> "Mesh":
        """As `from_meshio`, for an UnstructuredGrid."""
        return cls(*read_pyvista(grid, labels), **options)

    def to_meshio(self) -> Any:
        """With its labels as the cell data `region`."""
        return write_meshio(self)

    def to_pyvista(self) -> Any:
        """With its labels as the cell data `region`."""
        return write_pyvista(self)

    def slice(
        self,
        normal: Normal = None,
        through: ArrayLike | None = None,
        view: ArrayLike | None = None,
        pixels: int = 800,
    ) -> Slice:
        """Cuts a plane, as `Result.slice` does."""
        return make_slice(cut_mesh, self._handle, (_tet_count(self._handle),), normal, through, view, pixels)

    def plot(
        self,
        normal: Normal = None,
        through: ArrayLike | None = None,
        view: ArrayLike | None = None,
        ax: Any = None,
    ) -> Any:
        """Draws the regions in a plane, and returns matplotlib's axes."""
        return plot_regions(self, self.slice(normal, through, view), ax)

    @cached_property
    def _arrays(self) -> tuple[NDArray[Any], ...]:
        nodes = np.empty((_node_count(self._handle), 3))
        tets = np.empty((_tet_count(self._handle), 4), np.int32)
        labels = np.empty(len(tets), np.int32)
        _read(self._handle, nodes.ctypes.data, tets.ctypes.data, labels.ctypes.data)
        return read_only(nodes), read_only(tets), read_only(labels)

    @property
    def nodes(self) -> NDArray[np.float64]:
        return self._arrays[0]

    @property
    def tets(self) -> NDArray[np.int32]:
        return self._arrays[1]

    @property
    def labels(self) -> NDArray[np.int32]:
        return self._arrays[2]

    @property
    def regions(self) -> dict[int, Region]:
        """By label."""
        found: dict[int, Region] = {}
        label, name, volume = c_int32(), c_char_p(), c_double()
        while _region_at(self._handle, len(found), byref(label), byref(name), byref(volume)):
            found[label.value] = Region(decode(name.value) if name.value else None, volume.value)
        return found

    @property
    def names(self) -> dict[int, str]:
        """Of the regions that have one, by label."""
        return {label: region.name for label, region in self.regions.items() if region.name}

    @property
    def had_air(self) -> bool:
        """Whether elements of air were dropped from it."""
        return bool(_had_air(self._handle))

    @property
    def digest(self) -> int:
        """Of its nodes, tets and labels; equal meshes have the same on every machine."""
        return int(mesh_digest(self._handle))

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Mesh, had_air=self.had_air), (self.nodes, self.tets, self.labels, self.names)

    def __repr__(self) -> str:
        regions = ", ".join(f"{label} {region.name or ''}".strip() for label, region in self.regions.items())
        counts = f"{_tet_count(self._handle):,} tets, {_node_count(self._handle):,} nodes"
        return f"<tetmc.Mesh of {counts}; regions {regions}>"


def mesh_handle(mesh: object) -> Handle:
    if not isinstance(mesh, Mesh):
        raise wrong_type("`mesh`", mesh, "a tetmc.Mesh")
    if not hasattr(mesh, "_handle"):
        raise InputError("the mesh was never made", "make it with tetmc.Mesh(...)")
    return mesh._handle


def mesh_for(config: Handle, mesh: Mesh | None, job: Job, changes: Changes | None) -> Handle:
    """The mesh that was given, or else the one that the config names."""
    if mesh is None:
        return make_mesh(_load, config)
    sections = entries(job, "the job") if isinstance(job, Mapping) else []
    keys = [key.lower() for name, own in sections if name.lower() == "mesh" for key, _ in entries(own, name)]
    # Beside a `file`, they describe that file.
    unused = [] if "file" in keys else [f"mesh.{key}" for key in keys]
    unused += [key for key, _ in entries(changes or {}, "`set`") if key.lower().startswith("mesh.")]
    if unused:
        raise InputError("this key does not change a mesh that is given", "make the Mesh with it", unused[0])
    return mesh_handle(mesh)
