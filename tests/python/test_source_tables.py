"""A source's density and profiles as arrays."""

import numpy as np
from support import cube, medium
from support.package import package


def test_arrays_stand_for_files_and_come_back_in_the_job(tmp_path):
    body = cube()
    mesh = package.Mesh(body.nodes, body.tets, body.regions)
    line = {"type": "line", "position": (0, 0, 4), "end": (0, 0, 6)}
    job = {
        "region.1": medium(0.1, 1),
        "source.glow": {"type": "volume", "density": np.arange(48.0)},
        "source.diffuser": {
            **line,
            "profile": [[0, 1], [90, 2]],
            "axial_profile": np.array([[0, 1], [2, 3]]),
        },
        "detector.ball": {"type": "isotropic", "position": (1, 0, 5), "radius": 1},
    }
    first = package.run(job, mesh=mesh, photons=1000, device="cpu")
    first.save(tmp_path / "first.hdf")
    kept = package.Result.load(tmp_path / "first.hdf").job
    assert np.array_equal(kept["source.glow"]["density"], np.arange(48))
    assert package.run(kept, mesh=mesh, device="cpu").summary["detectors"] == first.summary["detectors"]

    def absorbed(density):
        job["source.glow"]["density"] = density
        return package.run(job, mesh=mesh, photons=1000, device="cpu").summary["fractions"]["absorbed"]

    assert (
        absorbed(first["absorbed"].value)
        == absorbed(tmp_path / "first.hdf")
        != first.summary["fractions"]["absorbed"]
    )
