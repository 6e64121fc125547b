"""A summary for people, as text and as a notebook's HTML."""

import html
import math
from collections.abc import Iterator
from typing import Any

Row = tuple[str, str]
_MOST_NAMES = 20


def _estimate(reading: dict[str, Any], unit: str = "") -> str:
    """With the digits that its error supports."""
    value, error = reading["value"], reading["error"]
    if value is None or error is None:
        return "unknown" if value is None else f"{value:.4g} ± ? {unit}".rstrip()
    digits = math.floor(math.log10(abs(value))) - math.floor(math.log10(error)) + 2 if value and error else 6
    return (
        f"{value:{'#' if value and error else ''}.{min(max(digits, 2), 12)}g} ± {error:.2g} {unit}".rstrip()
    )


def _power(title: str, detector: dict[str, Any]) -> Row:
    doubt = "" if detector["reliable"] else " (too few photons)"
    return f"{title}: power", _estimate(detector["power"], "W") + doubt


def _rows(summary: dict[str, Any]) -> Iterator[Row]:
    if "channels" in summary:
        for name, channel in summary["channels"].items():
            yield _power(f"channel {name}", channel)
            if "emission" in channel:
                yield _power(f"emission: channel {name}", channel["emission"])
        return
    for name, fraction in summary["fractions"].items():
        if fraction["value"]:
            yield name.replace("_", " "), _estimate(fraction)
    for side, fraction in summary["escaped_by_side"].items():
        if fraction["value"]:
            yield f"escaped at {side}", _estimate(fraction)
    for label, region in summary["regions"].items():
        title = f"region {label} {region.get('name') or ''}".rstrip()
        yield f"{title}: absorbed", _estimate(region["absorbed"])
        yield f"{title}: mean fluence", _estimate(region["mean_fluence"], "W/mm²")
    for name, detector in summary.get("detectors", {}).items():
        yield _power(f"detector {name}", detector)
        for part, reading in detector.get("stokes", {}).items():
            yield f"detector {name}: {part.upper()}", _estimate(reading, "W")
    if "emission" in summary:
        yield "emission: generated", _estimate(summary["emission"]["generated"])
        yield from ((f"emission: {title}", text) for title, text in _rows(summary["emission"]))


def _headline(summary: dict[str, Any]) -> str:
    seconds = summary["seconds"]["total"]
    ending = "" if summary["ended_by"] == "photons" else f", ended by {summary['ended_by'].replace('_', ' ')}"
    return f"{summary['photons']:,} photons on {summary['device']} in {seconds:.3g} s{ending}"


def brief_list(names: list[str]) -> str:
    """Derivatives and separate sources make hundreds of arrays."""
    more = len(names) - _MOST_NAMES
    return ", ".join(names[:_MOST_NAMES]) + (f" and {more} more in list(result)" if more > 0 else "")


def summary_text(summary: dict[str, Any], arrays: list[str]) -> str:
    rows = [*_rows(summary), ("arrays", brief_list(arrays) or "none")]
    width = max(len(name) for name, _ in rows)
    return "\n".join([_headline(summary), *(f"  {name:{width}}  {text}" for name, text in rows)])


def summary_html(summary: dict[str, Any], arrays: list[str]) -> str:
    cell = '<td style="text-align: left">{}</td>'
    rows = "".join(
        "<tr>" + "".join(cell.format(html.escape(text)) for text in row) + "</tr>" for row in _rows(summary)
    )
    names = ", ".join(f"<code>{html.escape(name)}</code>" for name in arrays)
    listing = f"<details><summary>{len(arrays)} arrays</summary>{names}</details>" if arrays else ""
    return f"<p><b>{html.escape(_headline(summary))}</b></p><table>{rows}</table>{listing}"
