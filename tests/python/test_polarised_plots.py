"""The curves of a polarised run, drawn from Python."""

import matplotlib.figure
import numpy as np
import pytest
from physics.test_polarised_runs import beads
from support.package import package


def test_stokes_curves_are_drawn_and_a_matrix_of_curves_is_no_image(simulate_cpu):
    job = simulate_cpu.prepare(*beads(3000, None, type="rings", rings=3, mueller=True))
    result = package.run(simulate_cpu.folder / job, device="cpu")
    for name in ("detectors/side/reflectance_q", "detectors/side/time_of_flight_v"):
        _places, powers = result.plot(name, ax=matplotlib.figure.Figure().subplots()).lines[0].get_data()
        assert np.array_equal(powers, result[name].value) and result[name].value.any()
    with pytest.raises(package.InputError, match="does not draw detectors/side/mueller_reflectance"):
        result.plot("detectors/side/mueller_reflectance")
