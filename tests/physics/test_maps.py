"""The layout of a result, and the maps that derive from fluence: absorption, nodal values and dose."""

import numpy as np
import pytest
from support import Mesh, merged

from .bodies import camera, phantom


def uneven_phantom():
    """The phantom with tets of many sizes, in no order."""
    mesh, config = phantom(20_000)
    order = np.random.default_rng(1).permutation(len(mesh.tets))
    return Mesh(mesh.nodes * (1 + np.abs(mesh.nodes) / 20), mesh.tets[order], mesh.regions[order]), config


def test_tets_keep_their_order_and_arrays_have_units(simulate_cpu):
    mesh, config = uneven_phantom()
    extras = {
        "time": {"stop": 0.2, "gates": 2},
        "dose": {"exposure": "1 s"},
        "grid": {"spacing": 2},
        "detector.a": {"position": (0, 0, 0), "radius": 3, "save_photons": True, "jacobian": "mua mus"},
    }
    result = simulate_cpu(mesh, merged(config, extras, camera((0, 0, -1), (0, 0, 1), 10, 2)))
    assert result.attributes["/"]["tetmc_format"] == 2
    assert result.mesh.centres == pytest.approx(mesh.centres, abs=1e-5)
    assert np.array_equal(result.mesh.regions, mesh.regions)
    assert (result.mesh.signed_volumes > 0).all()
    assert result["/VTKHDF/CellData/volume"] == pytest.approx(mesh.volumes, rel=1e-6)
    data = ("CellData/", "PointData/", "Points", "/grid/", "/detectors/", "/dose/", "/sources/")
    arrays = [path for path in result.arrays if any(part in path for part in data)]
    assert len(arrays) > 30
    assert [path for path in arrays if "units" not in result.attributes[path]] == []
    assert [path for path in arrays if not np.isfinite(result[path]).all()] == []


def test_absorption_and_nodal_values_follow_from_fluence(simulate_cpu):
    mesh, config = uneven_phantom()
    result = simulate_cpu(mesh, config)
    fluence = result.cells().value
    assert result["/VTKHDF/CellData/absorbed"] == pytest.approx(
        fluence * np.where(mesh.regions == 1, 0.03, 0.1)
    )
    corners = result.mesh.tets.ravel()
    path, volume = (
        np.bincount(corners, np.repeat(each, 4)) for each in (fluence * mesh.volumes, mesh.volumes)
    )
    assert result["/VTKHDF/PointData/fluence"] == pytest.approx(path / volume, rel=1e-5)


def test_dose_and_its_histogram(simulate):
    mesh, config = uneven_phantom()
    result = simulate(mesh, merged(config, {"dose": {"exposure": "10 min"}, "source": {"power": "150 mW"}}))
    dose = result["/VTKHDF/CellData/dose"].astype(float)
    assert dose == pytest.approx(600 * result.cells().value, rel=1e-6)
    mean_dose, mean_fluence = result.by_region("mean_dose"), result.by_region("mean_fluence")
    assert mean_dose.value == pytest.approx(600 * mean_fluence.value)
    assert mean_dose.error == pytest.approx(600 * mean_fluence.error)

    levels = result["/dose/levels"]
    assert (np.diff(levels) > 0).all() and levels[0] < np.median(dose) and levels[-1] > 0.9 * dose.max()
    for label, shares in zip(result["/regions/label"], result["/dose/volume_fraction"], strict=True):
        volumes = mesh.volumes * (mesh.regions == label)
        # A tet whose dose rounds to a level may count on either side of it.
        least, most = (
            (dose >= levels[:, None] * each) @ volumes / volumes.sum() for each in (1.00001, 0.99999)
        )
        assert (least - 1e-6 <= shares).all() and (shares <= most + 1e-6).all()
