import json
import os
from pathlib import Path

import nibabel
import numpy as np
import pytest
from support import Mesh

INPUTS = Path(__file__).parent / "inputs"


class Mesher:
    """Runs `tetmc mesh` in a test's folder, and reads what it made."""

    def __init__(self, tetmc):
        self.tetmc, self.folder = tetmc, tetmc.folder

    def write(self, name, text):
        (self.folder / name).write_text(text)
        return name

    def save(self, values, affine=None):
        image = nibabel.Nifti1Image(values, np.eye(4) if affine is None else affine)
        nibabel.save(image, self.folder / "scan.nii.gz")
        return "scan.nii.gz"

    def with_tetgen(self, script):
        """An environment in which `tetgen` is this shell script, or is missing, and TMPDIR is `scratch`."""
        tools, scratch = self.folder / "tools", self.folder / "scratch"
        tools.mkdir(), scratch.mkdir()
        if script:
            (tools / "tetgen").write_text(f"#!/bin/sh\n{script}\n")
            (tools / "tetgen").chmod(0o755)
        return {**os.environ, "PATH": str(tools), "TMPDIR": str(scratch)}

    def __call__(self, *arguments, **options):
        done = self.tetmc("mesh", *arguments, "-o", "made", **options)
        self.warnings = done.stderr
        rows = (line.split() for line in done.stdout.splitlines() if line.endswith("%"))
        self.asked = {int(row[0]): float(row[-2]) for row in rows}
        nodes, tets = (np.loadtxt(self.folder / f"made.{kind}", skiprows=1) for kind in ("node", "ele"))
        self.report = json.loads(self.tetmc("check", "made.ini", "--json").stdout)["mesh"]
        return Mesh(nodes[:, 1:4], tets[:, 1:5].astype(int) - 1, tets[:, -1].astype(int))

    @property
    def volumes(self):
        return {int(label): region["volume"] for label, region in self.report["regions"].items()}

    def lost_photons(self):
        """In a short run of the last mesh, lit from all sides."""
        config = (self.folder / "made.ini").read_text().partition("[source]")[0]
        self.write("lit.ini", config + "[source]\ntype = diffuse\n")
        done = self.tetmc("lit.ini", "-n", 2000, "--device", "cpu", "--json", "--no-output")
        return json.loads(done.stdout)["lost_photons"]

    def refusal(self, *arguments, status=2, **options):
        before = set(self.folder.iterdir())
        message = self.tetmc("mesh", *arguments, "-o", "made", status=status, **options).stderr
        assert set(self.folder.iterdir()) == before
        return message


@pytest.fixture
def mesher(tetmc):
    return Mesher(tetmc)
