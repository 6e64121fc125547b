"""Meshes and results in the types of meshio, PyVista and nibabel."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, import_extra, wrong_type

if TYPE_CHECKING:
    from ._mesh import Mesh
    from ._result import Result

MeshArrays = tuple[Any, Any, Any, dict[int, str]]  # As Mesh takes them.

# What this package, Gmsh, Medit and TetGen call their regions.
_USUAL_LABELS = ("region", "gmsh:physical", "medit:ref", "tetgen:ref")
_TETS = ("tetra", "tetra10")  # Of the latter, as in a file, only the corners count.
_NAME = "name.{}"  # In field data, as in a result file.


def _choose_labels(cell_data: Mapping[str, Any], labels: str | bool | None) -> Any:
    """None for one region. Arrays under other names may be regions too, so the user must say."""
    if labels is False or (labels is None and not cell_data):
        return None
    for name in _USUAL_LABELS if labels is None else (labels,):
        if isinstance(name, str) and name in cell_data:
            return cell_data[name]
    cause = (
        "no array has a usual name for regions" if labels is None else f"the cells have no array `{labels}`"
    )
    raise InputError(cause, f"give `labels` as one of {list(cell_data)}, or as False for one region")


def _refuse_solids(kinds: list[str]) -> None:
    if kinds:
        raise InputError(f"the mesh has cells of type {kinds[0]}", "split them into tets")


def _require_tets(count: int) -> None:
    if not count:
        raise InputError("the mesh has no tets", "mesh the volume; Mesh.from_geometry fills a closed surface")


def read_meshio(mesh: Any, labels: str | bool | None) -> MeshArrays:
    if not isinstance(mesh, import_extra("meshio").Mesh):
        raise wrong_type("the mesh", mesh, "a meshio.Mesh")
    _refuse_solids([block.type for block in mesh.cells if block.dim == 3 and block.type not in _TETS])
    blocks = [index for index, block in enumerate(mesh.cells) if block.type in _TETS]
    _require_tets(len(blocks))
    arrays = {name: np.concatenate([parts[i] for i in blocks]) for name, parts in mesh.cell_data.items()}
    if labels is None and not np.any(arrays.get("gmsh:physical")):
        # As in a file, Gmsh's volumes are the regions where they have not been grouped.
        arrays.pop("gmsh:physical", None)
        labels = "gmsh:geometrical" if list(arrays) == ["gmsh:geometrical"] else None
    if labels is None and not arrays and mesh.cell_sets:
        remedy = "call its cell_sets_to_data() and name that array as `labels`, or give False for one region"
        raise InputError(f"the cell sets {list(mesh.cell_sets)} may be regions", remedy)
    regions = _choose_labels(arrays, labels)
    # A name's field data is its label and its dimension.
    fields = mesh.field_data.items() if labels in (None, *_USUAL_LABELS) else ()
    names = {int(pair[0]): name for name, pair in fields if np.shape(pair) == (2,) and pair[1] == 3}
    return mesh.points, np.concatenate([mesh.cells[index].data[:, :4] for index in blocks]), regions, names


def write_meshio(mesh: Mesh) -> Any:
    return import_extra("meshio").Mesh(
        mesh.nodes.copy(),
        [("tetra", mesh.tets.copy())],
        cell_data={"region": [mesh.labels.copy()]},
        field_data={name: np.array([label, 3]) for label, name in mesh.names.items()},
    )


def read_pyvista(grid: Any, labels: str | bool | None) -> MeshArrays:
    pyvista = import_extra("pyvista")
    if not isinstance(grid, pyvista.UnstructuredGrid):
        raise wrong_type("the mesh", grid, "a pyvista.UnstructuredGrid of tets")
    is_tet = np.isin(grid.celltypes, [pyvista.CellType.TETRA, pyvista.CellType.QUADRATIC_TETRA])
    others = [int(np.argmax(grid.celltypes == kind)) for kind in np.unique(grid.celltypes[~is_tet])]
    _refuse_solids([cell.type.name for cell in map(grid.get_cell, others) if cell.dimension == 3])
    _require_tets(is_tet.sum())
    grid = grid if is_tet.all() else grid.extract_cells(is_tet)
    sizes = np.where(grid.celltypes == pyvista.CellType.TETRA, 4, 10)
    tets = grid.cell_connectivity[(sizes.cumsum() - sizes)[:, None] + np.arange(4)]
    # Those that VTK adds of itself are no regions.
    arrays = {name: values for name, values in grid.cell_data.items() if not name.startswith("vtk")}
    regions = _choose_labels(arrays, labels)
    if regions is None:
        return grid.points, tets, None, {}
    keys = {label: _NAME.format(label) for label in np.unique(regions).tolist() if labels in (None, "region")}
    names = {label: str(grid.field_data[key][0]) for label, key in keys.items() if key in grid.field_data}
    return grid.points, tets, regions, names


def write_pyvista(mesh: Mesh) -> Any:
    pyvista = import_extra("pyvista")
    grid = pyvista.UnstructuredGrid({pyvista.CellType.TETRA: mesh.tets.astype(np.int64)}, mesh.nodes.copy())
    grid.cell_data["region"] = mesh.labels.copy()
    # PyVista takes only ASCII.
    for label, name in mesh.names.items():
        if name.isascii():
            grid.field_data[_NAME.format(label)] = [name]
    return grid


def _add_arrays(data: Any, result: Result, folder: str, shape: tuple[int, ...]) -> None:
    """Those directly in `folder` with a value for each place. Gates become components."""
    for path in result:
        array = result[path]
        where, _, name = path.rpartition("/")
        if where != folder or array.value.shape[-len(shape) :] != shape or name in _NOT_MAPS:
            continue
        for suffix, values in (("", array.value), ("_rel_error", array.relative_error)):
            if values is not None:
                gates = values.shape[: -len(shape)]
                data[name + suffix] = values.reshape(*gates, -1).T.copy()


_NOT_MAPS = ("gate_ends", "nodes", "triangles")


def result_to_pyvista(result: Result, part: str) -> Any:
    pyvista = import_extra("pyvista")
    if part == "mesh":
        made = write_pyvista(result.mesh)
        _add_arrays(made.cell_data, result, "", (made.n_cells,))
        _add_arrays(made.point_data, result, "nodes", (made.n_points,))
        made.set_active_scalars("fluence" if "fluence" in result else "region", preference="cell")
    elif part == "surface":
        nodes, triangles = result["surface/nodes"].value.copy(), result["surface/triangles"].value
        made = pyvista.PolyData.from_regular_faces(nodes, triangles.astype(np.int64))
        _add_arrays(made.cell_data, result, "surface", (made.n_cells,))
    elif part == "grid":
        affine, shape = result.affine, result["grid/region"].value.shape
        spacing = np.linalg.norm(affine[:3, :3], axis=0)
        made = pyvista.ImageData(dimensions=shape[::-1], spacing=spacing, origin=affine[:3, 3])
        made.direction_matrix = affine[:3, :3] / spacing
        _add_arrays(made.point_data, result, "grid", shape)
        made.set_active_scalars("fluence" if "grid/fluence" in result else "region")
    else:
        raise InputError(f"a result has no part {part!r}", 'give "mesh", "surface" or "grid"')
    return made


def result_to_nibabel(result: Result, name: str, error: bool) -> Any:
    affine = result.affine
    array = result[name if name.startswith("grid/") else f"grid/{name}"]
    values: NDArray[Any] | None = array.error if error else array.value
    if values is None:
        raise InputError(f"{array.name} has no errors", "leave `error` out")
    image = import_extra("nibabel").Nifti1Image(values.T.copy(order="F"), affine)
    image.header.set_xyzt_units("mm", "usec" if values.ndim == 4 else None)
    image.header["descrip"] = f"tetmc: {name.removeprefix('grid/')}{'_error' * error} [{array.units}]"
    if values.ndim == 4 and "gate_ends" in result:
        image.header["pixdim"][4] = 1e-3 * result["gate_ends"].value[0]
    return image
