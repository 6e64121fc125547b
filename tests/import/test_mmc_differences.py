"""MMC jobs whose meaning is not the obvious one: the import follows MMC, or names the difference."""

import math

import pytest
from mmc_jobs import REFLECTED, mmc_job, with_air
from support import Estimate, assert_agrees


# MMC 4cefc49 gave these with 2e6 photons, so their errors are a tenth of those with 2e4.
@pytest.mark.parametrize(
    ("name", "absorbed"), [("air_gap.json", 0.16193), ("specular1_oblique.json", 0.52781)]
)
def test_absorption_is_that_of_mmc(importer, name, absorbed):
    importer.stored(name)
    found = importer.run("-n", 2e4).quantity("fractions.absorbed")
    assert_agrees(found, Estimate(absorbed, found.error / 10))


@pytest.mark.parametrize(("label", "depth"), [(0, 0.5), (-1, 0.5), (-2, 1)])
def test_light_crosses_air_only_in_a_mesh_with_detector_elements(importer, label, depth):
    detector = {"Detector": [{"Pos": [4, 3, 5], "R": 1}]}
    done = importer(with_air(label, {"Pos": [4, 3, -1]}, Session={"DoMismatch": 0}, Optode=detector))
    assert ("wide-field detector" in done.stderr) == (label == -2)
    assert_agrees(importer.run().quantity("fractions.absorbed"), 1 - math.exp(-depth))


@pytest.mark.parametrize(("element", "specular"), [(1, REFLECTED), (7, 0)])
def test_a_source_between_air_and_tissue_starts_in_its_first_element(importer, element, specular):
    importer(with_air(0, {}, Mesh={"InitElem": element}))
    assert_agrees(importer.run().quantity("fractions.specular"), specular)


@pytest.mark.parametrize(
    ("name", "warning", "section", "key", "value"),
    [
        ("specular1_oblique.json", "MMC ignores Session.DoSpecular", "source", "position", "9.1 8.2 0.0001"),
        ("negative_g.json", "g = -0.7, which MMC scatters isotropically", "region.1", "g", "-0.7"),
        ("mesh_unit.json", "MMC resets it to 1", "source", "position", "0.91 0.82 1e-05"),
        ("unit_time.json", "times of flight are 10 times", "time", "stop", "0.02"),
    ],
)
def test_a_stored_job_is_loud_about_its_difference(importer, name, warning, section, key, value):
    assert warning in importer.stored(name)
    assert importer.config()[section][key] == value


def detectors(*spheres):
    return {"Detector": [{"Pos": position, "R": radius} for *position, radius in spheres]}


@pytest.mark.parametrize(
    ("job", "warning"),
    [
        (mmc_job({"Pos": [[6, 5, 0], [5, 7, 0]]}), "MMC launches only the first"),
        (mmc_job(Optode=detectors((5, 5, 0, 1), (6, 5, 0, 1))), "d2 overlaps an earlier one"),
        (mmc_job(Optode=detectors((5, 5, 0, 1), (9.5, 5, 0, 1))), "d2 reaches faces at 90 degrees"),
        (
            mmc_job(Optode=detectors((5, 5, 12, 1), (5, 5, 15, 1))),
            "d1, like 1 more, does not reach the tissue",
        ),
        (mmc_job(Forward={"Dt": 3e-9}), "the gates end at 6 ns"),
        (
            with_air(-1, {"Pos": [4, 3, -1]}, Session={"DoMismatch": 3}),
            "mirror of DoMismatch = 3 is left out",
        ),
    ],
)
def test_other_differences_are_named_and_the_job_runs(importer, job, warning):
    assert warning in importer(job).stderr
    assert importer.run().quantity("fractions.absorbed").value > 0.3
