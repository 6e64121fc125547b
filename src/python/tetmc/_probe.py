"""The channels and the sensitivity matrices of a job with a [probe]."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._array import Array
from ._errors import InputError, import_extra, wrong_type
from ._numbers import read_only
from ._plot import plot_map
from ._result import Result

_COLUMNS = "probe/channels/"


class Probe:
    """Reads a probe's result. Every column and every matrix has a row for each of `names`."""

    def __init__(self, result: Result) -> None:
        if not isinstance(result, Result):
            raise wrong_type("the result", result, "a tetmc.Result")
        if "channels" not in result.summary:
            raise InputError("the result has no channels", "add a `probe` section to the job")
        self.result = result
        self.names: list[str] = list(result.summary["channels"])

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, column: str) -> Array:
        """A column of /probe/channels, such as "power" or "mean_path"."""
        return self.result[_COLUMNS + column]

    def __repr__(self) -> str:
        return f"<tetmc.Probe of {len(self)} rows; matrices: {', '.join(self.matrices) or 'none'}>"

    @property
    def matrices(self) -> list[str]:
        """What `jacobian` can give, such as "mua" and "musp_phase"."""
        groups = (name.removesuffix("/indptr") for name in self.result if name.endswith("/indptr"))
        return [group.removeprefix("probe/jacobian_") for group in groups]

    def _parts(self, matrix: str) -> tuple[Array, NDArray[Any], NDArray[Any], tuple[int, int]]:
        if matrix not in self.matrices:
            choices = ", ".join(self.matrices)
            remedy = f"choose from {choices}" if choices else "set `jacobian` in the job's `probe`"
            raise InputError(f"the probe has no matrix `{matrix}`", remedy)
        data, indices, starts = (
            self.result[f"probe/jacobian_{matrix}/{part}"] for part in ("data", "indices", "indptr")
        )
        return data, indices.value, starts.value, (len(self), self.result.summary["matrix"]["columns"])

    def jacobian(self, matrix: str = "mua", *, error: bool = False) -> Any:
        """A matrix, or its entries' standard errors, as a `scipy.sparse.csr_matrix` of doubles."""
        data, indices, starts, shape = self._parts(matrix)
        entries = data.error if error else data.value
        return import_extra("scipy.sparse").csr_matrix((entries, indices, starts), shape, float, copy=True)

    def _index(self, channel: str | int) -> int:
        if channel in self.names:
            return self.names.index(str(channel))
        if isinstance(channel, int | np.integer) and 0 <= channel < len(self):
            return int(channel)
        raise InputError(
            f"the probe has no channel {channel!r}",
            f"give a row's number, or a name such as {self.names[0]!r}",
        )

    def row(self, channel: str | int, matrix: str = "mua") -> Array:
        """One row, with a value for each tet or node, or in the shape of the grid."""
        data, indices, starts, (_, columns) = self._parts(matrix)
        index = self._index(channel)
        part = slice(starts[index], starts[index + 1])
        on_grid = self.result.summary["matrix"]["basis"] == "grid"
        dense = np.zeros((2, columns), np.float32)
        dense[:, indices[part]] = data.value[part], np.asarray(data.relative_error)[part]
        values, errors = read_only(
            dense.reshape(2, *self.result["grid/region"].value.shape) if on_grid else dense
        )
        return Array(
            f"{'grid/' if on_grid else ''}jacobian_{matrix}.{self.names[index]}", values, errors, data.units
        )

    def _densities(self, values: NDArray[Any]) -> NDArray[Any]:
        """Per mm³, on the tets or the voxels."""
        basis, volumes = self.result.summary["matrix"]["basis"], self.result["volume"].value
        if basis == "grid":
            return np.asarray(values / abs(np.linalg.det(self.result.affine)))
        if basis == "nodes":
            tets = self.result.mesh.tets
            shares = np.bincount(tets.ravel(), np.repeat(volumes / 4, 4), len(values))
            return np.asarray((values[tets] / shares[tets]).mean(axis=1))
        return np.asarray(np.divide(values, volumes, out=np.zeros(len(values)), where=volumes > 0))

    def plot(self, channel: str | int, matrix: str = "mua", *, ax: Any = None, **style: Any) -> Any:
        """Draws the size of a row per mm³, in the plane of its channel. `style` goes to `imshow`."""
        row, index = self.row(channel, matrix), self._index(channel)
        source, beam, detector = (
            self[column].value[index]
            for column in ("source_position", "source_direction", "detector_position")
        )
        normal = np.cross(beam, detector - source)
        plane = self.result.slice(normal if normal.any() else None, source, grid=row.name.startswith("grid/"))
        sizes = Array(row.name, np.abs(self._densities(row.value)), None, f"{row.units}/mm^3")
        return plot_map(self.result, sizes, plane, None, True, ax, style)
