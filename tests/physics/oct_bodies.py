"""Jobs with an OCT detector named `eye`."""

from pathlib import Path

import numpy as np
from support import Config, Estimate, Mesh, Result, box, medium, merged, pencil

from .bodies import LIGHT_SPEED, slab
from .slab_solver import Layer

PARTS = ("a_scan", "single_scatter", "class_1", "class_2")
PLAIN = {"detector.eye": {"sampling": "plain"}}


def probe(radius: float, na: float, path_stop: float, path_bins: int, position=(0, 0, 0), **more) -> Config:
    """The ordinary photons stop when the probe's do."""
    keys = {"radius": radius, "na": na, "path_stop": path_stop, "path_bins": path_bins}
    return {
        "time": {"stop": path_stop / LIGHT_SPEED},
        "detector.eye": {"type": "oct", "position": position, **keys, **more},
    }


def as_disk(config: Config) -> Config:
    """The same light by the ordinary walk, as a time of flight. The probe must touch a flat surface."""
    eye = config["detector.eye"]
    disk = {key: eye[key] for key in ("position", "radius", "na")}
    return {**config, "detector.eye": {**disk, "time_bins": eye["path_bins"]}}


def curve(result: Result, name: str = "a_scan") -> Estimate:
    return result.map(f"/detectors/eye/{name}")


def tissue(_: Path, bins: int = 50) -> tuple[Mesh, Config]:
    """A narrow probe on the first 0.5 mm of a tissue."""
    mesh, config = slab([Layer(1, 0.1, 6, 0.9, 1.4)], 2)
    return mesh, merged(config, probe(0.01, np.sin(np.radians(5)), 1.4, bins))


def _block(labels) -> Mesh:
    """Cells of 0.1 mm. A beam down the z axis runs along their edges."""
    return box((-0.4, -0.4, 0), (0.4, 0.4, 0.4), (8, 8, 4), labels)


def _core(centres):
    return (np.abs(centres - (0.05, 0, 0.2)) < (0.11, 0.11, 0.1)).all(axis=1)


def phase_functions(folder: Path) -> tuple[Mesh, Config]:
    """A table with a gap and a backward peak, a core with two terms, and each tet's own mua and mus."""
    angles = [0, 5, 15, 40, 80, 100, 150, 180]
    np.savetxt(folder / "phase.txt", np.column_stack([angles, [60, 45, 10, 1, 0, 0, 0.2, 0.5]]))
    mesh = _block(lambda at: 1 + _core(at))
    wave = np.sin(40 * mesh.centres.sum(axis=1))
    np.savetxt(folder / "mua.txt", 1 + wave)
    np.savetxt(folder / "mus.txt", 10 - 6 * wave)
    return mesh, {
        "region.1": medium(1, 10, None, 1.35, phase_function="phase.txt"),
        "region.2": medium(1, 10, 0.85, 1.35, g2=-0.4, g2_share=0.1),
        "per_tet": {"mua": "mua.txt", "mus": "mus.txt"},
        "source": pencil((0, 0, 0)),
        **probe(0.02, 0.35, 1.2, 6),
    }


def spheres(_: Path) -> tuple[Mesh, Config]:
    """Mie's spheres, with a sharp forward peak and ripples, around a core of Rayleigh's scatterers."""
    return _block(lambda at: 1 + _core(at)), {
        "run": {"wavelength": 800},
        "region.1": medium(0.1, 25, None, 1.33, sphere_diameter="4 um", sphere_n=1.59),
        "region.2": medium(0.1, 3, None, 1.33, scatterer="rayleigh"),
        "source": pencil((0, 0, 0)),
        **probe(0.02, 0.35, 1.2, 6),
    }


def hollow(_: Path) -> tuple[Mesh, Config]:
    """A cavity that light crosses, a slanted layer of glass, and a mirror under it."""
    mesh = _block(lambda at: np.where(_core(at) & (at[:, 2] < 0.2), 0, 1 + (at[:, 2] > 0.3)))
    x, _y, z = mesh.nodes.T
    return mesh.with_nodes(mesh.nodes + np.outer(0.5 * x * z, (0, 0, 1))), {
        "ambient": {"reentry": True, "boundary_zmax": "mirror"},
        "region.1": medium(0.3, 12, 0.7, 1.33),
        "region.2": medium(0.1, 2, 0.3, 1.7),
        "source": pencil((0.01, 0.02, 0)),
        **probe(0.03, 0.3, 1.5, 6, (0.01, 0.02, 0)),
    }


def dome(_: Path) -> tuple[Mesh, Config]:
    """A focused beam, from a distance, on a tilted and curved surface over a core of another index."""
    mesh = _block(lambda at: 1 + _core(at))
    x, y, _z = mesh.nodes.T
    beam = {"position": (0.03, 0.01, -0.5), "direction": (0.1, 0, 1), "focus": 0.6}
    return mesh.with_nodes(mesh.nodes + np.outer(0.3 * x + x**2 + 0.5 * y**2, (0, 0, 1))), {
        "region.1": medium(0.2, 9, 0.8, 1.4),
        "region.2": medium(1, 15, 0.6, 1.55),
        "source": {"type": "gaussian", "waist": 0.08, **beam},
        **probe(0.03, 0.3, 2.2, 6, path_start=1, **beam),
    }


def scan(folder: Path) -> tuple[Mesh, Config]:
    """A short B-scan of the dome."""
    mesh, config = dome(folder)
    lines = {"scan_to": (-0.1, 0, -0.5), "scan_lines": 3}
    return mesh, merged(config, {"detector.eye": lines, "run": {"photons": 700}})


def dense(_: Path) -> tuple[Mesh, Config]:
    """So many scatters that only some of the backward strand's are kept."""
    mesh, config = slab([Layer(1, 0.1, 150, 0.9, 1.4)], 1)
    return mesh, merged(config, probe(0.02, 0.3, 1.2, 6))


def strata(_: Path) -> tuple[Mesh, Config]:
    """Thin layers whose indices differ."""
    layers = [Layer(0.08, 0.1, 6, 0.8, 1.5), Layer(0.1, 0.5, 9, 0.7, 1.3), Layer(1, 0.1, 8, 0.85, 1.45)]
    mesh, config = slab(layers, 2)
    return mesh, merged(config, probe(0.02, 0.3, 1.2, 6))
