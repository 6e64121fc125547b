#!/usr/bin/env python3
"""Plots a fit's data, its fitted values and their residuals, from the table of `tetmc fit --residuals`."""

import argparse
import csv

import numpy as np
from matplotlib.figure import Figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table")
    parser.add_argument("-x", help="the column across; by default a curve's axis, or else the first")
    parser.add_argument("-o", "--output", required=True, help="a PNG, SVG or PDF")
    parser.add_argument("--log-y", action="store_true")
    options = parser.parse_args()
    try:
        with open(options.table, newline="", encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
    except (OSError, UnicodeError) as failure:
        parser.error(str(failure))
    if not rows or not {"column", "residual"} <= set(rows[0]):
        parser.error(f"{options.table} is not the table that `tetmc fit --residuals` writes")
    axes = [name for name in ("radius", "time", "lag", "path") if name in rows[0]]
    keys = [name for name in rows[0] if "." in name]
    across = options.x or [*axes, *keys, "line"][0]
    curves: dict[str, list[list[float]]] = {}
    for row in rows:
        label = ", ".join([row["column"], *(f"{key} = {row[key]}" for key in keys if key != across)])
        try:
            numbers = [
                float(row[name] or "nan")
                for name in (across, "measured", "measured_error", "fitted", "residual")
            ]
        except (KeyError, ValueError):
            parser.error(f"the table has no numbers under `{across}`; choose a column with -x")
        curves.setdefault(label, []).append(numbers)

    figure = Figure(figsize=(6.4, 4.8), layout="constrained")
    top, bottom = figure.subplots(2, sharex=True, gridspec_kw={"height_ratios": [3, 1]})
    for index, (label, points) in enumerate(curves.items()):
        x, measured, error, fitted, residual = np.transpose(sorted(points))
        top.errorbar(x, measured, error, fmt=".", color=f"C{index}", label=label)
        top.plot(x, fitted, color=f"C{index}", linewidth=1)
        bottom.plot(x, residual, ".", color=f"C{index}")
    top.set(ylabel="measured (points) and fitted (line)", yscale="log" if options.log_y else "linear")
    top.legend()
    bottom.axhline(0, color="grey", linewidth=0.5)
    bottom.set(xlabel=across, ylabel="residual, in errors")
    figure.savefig(options.output)


if __name__ == "__main__":
    main()
