"""Slices, camera images and curves, drawn with matplotlib."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._errors import InputError, import_extra
from ._library import decode
from ._numbers import integer

if TYPE_CHECKING:
    from ._array import Array
    from ._image import Layout
    from ._mesh import Mesh
    from ._result import Result
    from ._slice import Slice

_STOKES_PARTS = ("", "_q", "_u", "_v")
# For each kind of a detector's curve: the array of its bins' edges or of its points, and what those are.
_CURVES = {
    **{f"time_of_flight{part}": ("time_edges", "time") for part in _STOKES_PARTS},
    **{f"reflectance{part}": ("ring_edges", "radius") for part in _STOKES_PARTS},
    "g1": ("lags", "lag"),
    **dict.fromkeys(("a_scan", "single_scatter", "class_1", "class_2"), ("path_edges", "optical path")),
}
_MOST_DECADES = 8


def _axes(ax: Any) -> Any:
    return import_extra("matplotlib.pyplot").subplots(layout="constrained")[1] if ax is None else ax


def _literal(text: str) -> str:
    """Two dollar signs would start a formula."""
    return text.replace("$", r"\$")


def _caption(array: Array) -> str:
    return _literal(array.name + (f" ({array.units})" if array.units not in ("", "1") else ""))


def _show_image(ax: Any, values: NDArray[Any], array: Array, log: bool | None, style: dict[str, Any]) -> None:
    colors = import_extra("matplotlib.colors")
    magnitudes = np.abs(values[np.isfinite(values) & (values != 0)])
    is_signed = bool((values < 0).any())
    if log is None:
        log = array.relative_error is not None and array.units != "deg"
    if log and magnitudes.size and "norm" not in style:
        high = magnitudes.max()
        low = max(magnitudes.min(), high / 10**_MOST_DECADES)
        ends = {"vmin": style.pop("vmin", -high if is_signed else low), "vmax": style.pop("vmax", high)}
        style["norm"] = colors.SymLogNorm(low, **ends) if is_signed else colors.LogNorm(**ends)
    elif is_signed and not {"norm", "vmin", "vmax"} & style.keys():
        style["norm"] = colors.CenteredNorm()
    style = {"cmap": "RdBu_r" if is_signed else "inferno", "interpolation": "nearest", **style}
    ax.figure.colorbar(ax.imshow(values, **style), ax=ax, label=_caption(array))


def _frame(ax: Any, plane: Slice) -> dict[str, Any]:
    """Labels the axes, and gives what places a picture on them."""
    across, down, normal = plane.axis_names
    ax.set(xlabel=f"{across} (mm)", ylabel=f"{down} (mm)", title=f"{normal} = {plane.offset + 0:.4g} mm")
    return {"extent": plane.extent, "origin": "upper", "aspect": "auto" if plane.stretched else "equal"}


def _outline(ax: Any, plane: Slice, labels: NDArray[Any]) -> None:
    """Draws the sides of the pixels at which the region changes."""
    regions = np.nan_to_num(plane.take(labels), nan=0.5)
    left, right, bottom, top = plane.extent
    x, y = np.linspace(left, right, regions.shape[1] + 1), np.linspace(top, bottom, regions.shape[0] + 1)
    style = {"colors": "0.6", "linewidths": 0.5, "capstyle": "projecting"}
    rows, columns = np.nonzero(np.diff(regions, axis=0))
    ax.hlines(y[rows + 1], x[columns], x[columns + 1], **style)
    rows, columns = np.nonzero(np.diff(regions, axis=1))
    ax.vlines(x[columns + 1], y[rows], y[rows + 1], **style)


def plot_regions(mesh: Mesh, plane: Slice, ax: Any) -> Any:
    ax = _axes(ax)
    matplotlib, patches = import_extra("matplotlib"), import_extra("matplotlib.patches")
    palette, regions = matplotlib.colormaps["tab10"], mesh.regions
    ranks = plane.take(np.searchsorted(list(regions), mesh.labels))
    ax.imshow(
        ranks % palette.N,
        cmap=palette,
        vmin=-0.5,
        vmax=palette.N - 0.5,
        interpolation="nearest",
        **_frame(ax, plane),
    )
    _outline(ax, plane, mesh.labels)
    shown = np.unique(ranks)
    keys = [
        patches.Patch(color=palette(rank % palette.N), label=_literal(f"{label} {region.name or ''}"))
        for rank, (label, region) in enumerate(regions.items())
        if rank in shown
    ]
    if len(keys) <= 2 * palette.N:
        ax.legend(handles=keys, loc="upper left", bbox_to_anchor=(1, 1))
    return ax


def _gate_of(array: Array, rank: int, gate: int | None) -> NDArray[Any]:
    frames = array.value.reshape(-1, *array.value.shape[-rank:])
    gates = len(frames) if array.value.ndim > rank else 0
    if gate is None and not gates:
        return array.value
    if gate is None or not -gates <= integer(gate, "`gate`") < gates:
        remedy = f"give `gate` from 0 to {gates - 1}" if gates else "leave `gate` out"
        raise InputError(f"{array.name} has {gates or 'no'} gates", remedy)
    return np.asarray(frames[int(gate)])


def plot_map(
    result: Result,
    array: Array,
    plane: Slice,
    gate: int | None,
    log: bool | None,
    ax: Any,
    style: dict[str, Any],
) -> Any:
    labels = result["grid/region" if array.name.startswith("grid/") else "region"].value
    values = _gate_of(array, labels.ndim, gate)
    if values.shape != labels.shape:
        raise InputError(f"{array.name} has no value for each tet or voxel", "draw its `value` yourself")
    ax = _axes(ax)
    _show_image(ax, plane.take(values), array, log, _frame(ax, plane) | style)
    _outline(ax, plane, labels)
    return ax


def plot_image(
    array: Array, layout: Layout, gate: int | None, log: bool | None, ax: Any, style: dict[str, Any]
) -> Any:
    values = _gate_of(array, 2, gate)
    aspect = "equal" if layout.is_to_scale else "auto"
    style = {"extent": tuple(layout.extent), "origin": "upper", "aspect": aspect} | style
    _show_image(ax := _axes(ax), values, array, layout.is_log if log is None else log, style)
    across, down = (_literal(decode(title.value)) for title in layout.axis_titles)
    ax.set(
        xlabel=across, ylabel=down, title=f"estimate = {decode(layout.estimate)}" if layout.estimate else ""
    )
    return ax


def _plot_curve(
    result: Result, array: Array, kind: str, log: bool | None, ax: Any, style: dict[str, Any]
) -> None:
    source, meaning = _CURVES[kind]
    places = result[f"detectors/{array.name.split('/')[-2]}/{source}"]
    x = places.value if len(places.value) == len(array.value) else (places.value[1:] + places.value[:-1]) / 2
    ax.errorbar(x, array.value, array.error, **{"label": array.name, "marker": ".", **style})
    if kind == "g1":
        ax.set_xscale("log", nonpositive="mask")
    if log or (log is None and kind != "g1" and array.value.min() >= 0 and array.value.max() > 0):
        ax.set_yscale("log", nonpositive="mask")
    ax.set(xlabel=f"{meaning} ({places.units})", ylabel=_caption(array))


def _plot_dose_volumes(
    result: Result, array: Array, log: bool | None, ax: Any, style: dict[str, Any]
) -> None:
    levels = result["dose/levels"]
    for label, shares in zip(result["regions/label"].value, array.value, strict=True):
        name = result.summary["regions"][str(label)].get("name") or f"region {label}"
        ax.plot(levels.value, shares, **{"label": _literal(name), **style})
    ax.set(xlabel=f"dose ({levels.units})", ylabel="share of the volume with at least that dose")
    ax.set_xscale("linear" if log is False else "log")
    ax.legend()


def plot_reading(result: Result, array: Array, log: bool | None, ax: Any, style: dict[str, Any]) -> Any:
    """Draws an array that is no map and no image."""
    kind = array.name.rpartition("/")[2].partition(".")[0]  # Without a source's name.
    if kind in _CURVES:
        _plot_curve(result, array, kind, log, ax := _axes(ax), style)
    elif kind == "volume_fraction":
        _plot_dose_volumes(result, array, log, ax := _axes(ax), style)
    else:
        raise InputError(f"`plot` does not draw {array.name}", "draw its `value`, or use `to_pyvista`")
    return ax
