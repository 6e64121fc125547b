"""An OCT detector from Python."""

import matplotlib.figure
import numpy as np
import pytest
from physics.oct_bodies import scan
from support.package import package


def test_python_gives_the_same_scans_and_draws_them(simulate_cpu):
    stored = simulate_cpu(*scan(simulate_cpu.folder))
    result = package.run(stored.path.with_suffix(".ini"), device="cpu")
    left, right = matplotlib.figure.Figure().subplots(1, 2)
    picture = result.plot("detectors/eye/b_scan", ax=left).images[0]
    assert np.array_equal(picture.get_array(), stored["/detectors/eye/b_scan"])
    assert picture.get_extent()[2:] == pytest.approx([1.1, 0.5])
    paths, powers = result.plot("detectors/eye/class_1", ax=right).lines[0].get_data()
    assert paths == pytest.approx(np.linspace(1.1, 2.1, 6))
    assert np.array_equal(powers, stored["/detectors/eye/class_1"])
