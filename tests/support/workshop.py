"""A folder with an input for every command, and ways to see that a command has left it as it was."""

import shutil
from pathlib import Path

import numpy as np
from PIL import Image

from .configs import medium, pencil, write_config
from .meshes import cube
from .program import Program

JOB = {
    "mesh": {"file": "body"},
    "run": {"photons": 2000},
    "region.1": medium(0.05, 1.5, None, 1.4, phase_function="phase.txt"),
    "source": pencil(),
    "source.lamp": {
        "type": "pattern",
        "image": "lamp.png",
        "position": (0, 0, -1),
        "direction": (0, 0, 1),
        "size": (2.5, 2.5),
    },
    "detector.near": {"position": (1.5, 0, 0), "radius": 1.5},
    "grid": {"spacing": 1.25},
}
TEXTS = {
    "phase.txt": "0 2.5\n90 1.5\n180 0.5\n",
    "table.csv": "region.1.mua\n0.015\n0.025\n",
    "points.csv": "x,y,z\n0.5,0.5,4.5\n",
    "shapes.ini": "[box.tissue]\nsize = 4.5 4.5 2.5\nelement_size = 1.5\n",
    "layers.mci": "1.0\n1\nout.mco A\n100\n0.01 0.01\n2 2 1\n1\n1.0\n1.4 1.5 90.5 0.9 0.25\n1.0\n",
}


def stock(folder: Path) -> Path:
    """Writes job.ini and its inputs, the results a.hdf and b.hdf, scan.nii, and all of TEXTS."""
    cube().write(folder / "body")
    write_config(folder / "job.ini", JOB)
    Image.fromarray(np.uint8([[255, 64], [0, 128]])).save(folder / "lamp.png")
    for name, text in TEXTS.items():
        (folder / name).write_text(text)
    tetmc = Program(folder)
    for seed, name in enumerate(("a.hdf", "b.hdf"), 1):
        tetmc("job.ini", "--device", "cpu", "--seed", seed, "-o", name)
    tetmc("export", "a.hdf", "-o", "scan.nii")
    return folder


def copy_into(stocked: Path, folder: Path) -> Program:
    shutil.copytree(stocked, folder, dirs_exist_ok=True)
    return Program(folder)


def contents(folder: Path) -> dict[str, bytes]:
    """Every file under the folder, hidden ones too."""
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}
