"""Small jobs for the package, and a Python of its own to run them in."""

import subprocess
import sys
import textwrap

import numpy as np
from support import cube, medium, merged, pencil
from support.package import ENVIRONMENT, package

BODY = cube(4, lambda centres: np.where(centres[:, 2] < 5, 1, 2))
PLAIN = {
    "run": {"photons": 2000},
    "region.1": medium(0.05, 1, 0.5, 1.4),
    "region.2": medium(0.1, 2, 0.8, 1.3),
    "source": pencil((0.1, 0.2, -1)),
}
RICH = merged(
    PLAIN,
    {
        "region.2": {"name": "deep"},
        "time": {"stop": 0.4, "gates": 2},
        "grid": {"spacing": (1, 2, 2.5)},
        "dose": {"exposure": "60 s"},
        "detector.probe": {"position": (2, 0, 0), "radius": 2, "jacobian": "mua", "save_photons": True},
        "detector.rings": {"type": "rings", "position": (0, 0, 0), "radius": 4, "rings": 4},
        "detector.eye": {"type": "camera", "position": (0, 0, 0), "size": (10, 6), "pixels": (5, 3)},
    },
)


def body():
    return package.Mesh(BODY.nodes, BODY.tets, BODY.regions)


def run(job=PLAIN, mesh=None, **options):
    return package.run(job, mesh or body(), **{"device": "cpu", "threads": 1, **options})


def findings(result):
    """All that does not depend on the clock or the paths."""
    told = {k: v for k, v in result.summary.items() if k not in ("seconds", "photons_per_ms", "device_name")}
    arrays = {name: result[name] for name in result}
    return told, {
        name: (
            array.value.shape,
            array.value.tobytes(),
            array.units,
            np.asarray(array.error, float).tobytes(),
        )
        for name, array in arrays.items()
    }


def script(folder, code):
    """The command that runs `code`, after making `mesh` and `job`. Run it with ENVIRONMENT."""
    path = folder / "script.py"
    stem = BODY.write(folder / "body")
    start = f"import tetmc\nmesh, job = tetmc.Mesh.load({str(stem)!r}), {PLAIN!r}\n"
    path.write_text(start + textwrap.dedent(code))
    return [sys.executable, str(path)]


def output_of(command, folder, status=0, **variables):
    done = subprocess.run(
        command,
        cwd=folder,
        env=ENVIRONMENT | variables,
        capture_output=True,
        text=True,
        timeout=120,
        check=False,
    )
    assert done.returncode == status, done.stdout + done.stderr
    return done
