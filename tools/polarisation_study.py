"""Measures the figures of docs/polarisation.md.

python3 tools/polarisation_study.py cost --photons 1e7      # against the scalar walk of the same medium
python3 tools/polarisation_study.py bias --photons 1e8      # of the rules, against the spheres' own matrix

It runs the `tetmc` on the PATH.
"""

import argparse
import json
import resource
import subprocess
import tempfile
from pathlib import Path
from typing import Any

Keys = dict[str, Any]
MESH = Path(__file__).resolve().parents[1] / "meshes/slab.1"
BEADS = {"sphere_diameter": "2 um", "sphere_n": 1.59}
RULES = ("rayleigh_like", "depolarising")


def run(region: Keys, more: Keys, options: list[str]) -> Keys:
    """A pencil beam on a half-space in air."""
    job = {
        "run": {"wavelength": 632.8} if "sphere_n" in region else {},
        "mesh": {"file": MESH},
        "region.1": {"mua": 0.01, "musp": 1, "n": 1.33} | region,
        "source": {"position": "0 0 -1", "direction": "0 0 1"},
        "detector.top": {"position": "0 0 0", "radius": 10},
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "job.ini")
        with path.open("w") as file:
            for section in job | more:
                keys = job.get(section, {}) | more.get(section, {})
                print(
                    f"[{section}]", *(f"{key} = {value}" for key, value in keys.items()), sep="\n", file=file
                )
        done = subprocess.run(
            ["tetmc", path, "--json", *options], check=True, stdout=subprocess.PIPE, cwd=folder
        )
    summary: Keys = json.loads(done.stdout)
    return summary


def speed(region: Keys, more: Keys, options: list[str]) -> float:
    """Photons a millisecond. On a CPU that is of the time for which one core worked on it."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime
    summary = run(region, more, options)
    busy = (resource.getrusage(resource.RUSAGE_CHILDREN).ru_utime - before) / summary["seconds"]["total"]
    return float(summary["photons_per_ms"] / (busy if summary["device"] == "cpu" else 1))


def study_cost(options: list[str]) -> None:
    far = {"detector.top": {"position": "20 0 0", "radius": 1}, "run": {"importance": "detectors"}}
    cases: dict[str, tuple[Keys, Keys]] = {
        "2 µm spheres": (BEADS, {}),
        "Rayleigh": ({"scatterer": "rayleigh"}, {}),
        "`g` = 0.9, `rayleigh_like`": ({"g": 0.9, "polarisation_rule": RULES[0]}, {}),
        "2 µm spheres, with a grid of 1 mm": (BEADS, {"grid": {"spacing": 1}}),
        "2 µm spheres, with importance": (BEADS, far),
    }
    print("| Medium | Scalar, photons/ms | Polarised | Ratio |")
    for name, (region, more) in cases.items():
        scalar, polarised = (
            speed(region, more | {"run": more.get("run", {}) | {"polarised": flag}}, options)
            for flag in ("false", "true")
        )
        print(f"| {name} | {scalar:.5g} | {polarised:.5g} | {scalar / polarised:.2f} |", flush=True)


def study_bias(options: list[str]) -> None:
    def row(name: str, region: Keys) -> Keys:
        whole = {"run": {"polarised": "true"}, "detector.top": {"mueller": "true", "radius": 50}}
        summary = run(region | {"mua": 0.1}, whole, options)
        parts = (summary["detectors"]["top"]["mueller"][part] for part in ("m11", "m22", "m44"))
        print(f"| {name} |", *(f"{part['value']:.4f} ± {part['error']:.4f} |" for part in parts), flush=True)
        return summary

    print("| Medium | m11 | m22 | m44 |")
    for diameter in ("0.2 µm", "2 µm"):
        g = row(f"{diameter} spheres", BEADS | {"sphere_diameter": diameter})["regions"]["1"]["g"]
        for rule in RULES:
            row(f"`g` = {g:.3f}, `{rule}`", {"g": g, "polarisation_rule": rule})


def main() -> None:
    studies = {"cost": study_cost, "bias": study_bias}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", choices=studies)
    parser.add_argument("--photons", default="1e6")
    arguments, others = parser.parse_known_args()
    studies[arguments.study](["-n", arguments.photons, *others])


if __name__ == "__main__":
    main()
