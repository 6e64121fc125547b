#!/usr/bin/env python3
"""Plots a result's dose-volume histograms, or a detector's reflectance, time of flight or A-scan."""

import argparse

import h5py
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# A detector's arrays: the edges of their bins, and the two axes' titles.
CURVES = {
    "reflectance": ("ring_edges", "distance, mm", "reflectance, W/mm²"),
    "time_of_flight": ("time_edges", "time, ns", "power in the bin, W"),
    "a_scan": ("path_edges", "round-trip optical path, mm", "power in the bin, W"),
}


def plot_dose(file: h5py.File, axes: Axes) -> None:
    labels, levels = file["regions/label"], file["dose/levels"][()]
    for label, shares in zip(labels[()], file["dose/volume_fraction"][()], strict=True):
        name = labels.attrs.get(f"name.{label}", str(label))
        axes.plot(levels, 100 * shares, label=name.decode() if isinstance(name, bytes) else name)
    axes.set(xscale="log", xlabel="dose, J/mm²", ylabel="volume with at least that dose, %")
    axes.set_xlim(left=max(levels[levels > 0].min(), 1e-6 * levels.max()))
    axes.legend()


def plot_curve(detector: h5py.Group, curve: str, axes: Axes) -> None:
    edges_name, across, up = CURVES[curve]
    edges, values = detector[edges_name][()], detector[curve][()]
    values = np.where(values > 0, values, np.nan)
    errors = values * detector[f"{curve}_rel_error"][()]
    axes.errorbar((edges[1:] + edges[:-1]) / 2, values, errors, fmt="o", markersize=3, capsize=2)
    axes.set(yscale="log", xlabel=across, ylabel=up)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("result")
    parser.add_argument("curve", choices=["dose", *CURVES])
    parser.add_argument("detector", nargs="?", help="by default the first")
    parser.add_argument("-o", "--output", required=True, help="the picture")
    arguments = parser.parse_args()
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    try:
        with h5py.File(arguments.result) as file:
            if arguments.curve == "dose":
                plot_dose(file, axes)
            else:
                detectors = file["detectors"]
                plot_curve(detectors[arguments.detector or next(iter(detectors))], arguments.curve, axes)
        axes.grid(alpha=0.3)
        figure.savefig(arguments.output)
    except KeyError:
        parser.error(f"{arguments.result} has no such curve; its config needs [dose], or that detector")
    except OSError as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
