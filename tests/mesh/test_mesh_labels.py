"""`mesh.labels` in TetGen's and NIRFAST's files. Gmsh's are in test_gmsh_files.py."""

import math
import shutil

import numpy as np
import pytest
from mesh_reports import FOREIGN, escaped, report, volumes
from support import box

THROUGH = pytest.approx(math.exp(-0.8), rel=2e-6)


def test_two_attributes_are_a_choice(tetmc):
    share, warning = escaped(tetmc, "two_attributes")
    assert share == pytest.approx(math.exp(-0.7), rel=2e-6)
    assert (
        "from `gmsh:geometrical`" in warning and "of `gmsh:physical`" in warning and "mesh.labels" in warning
    )
    for name in "gmsh:physical", "1":
        assert escaped(tetmc, "two_attributes", "--set", f"mesh.labels={name}") == (THROUGH, "")


def test_a_run_continues_while_its_labels_stay_the_same(tetmc):
    job = (FOREIGN / "two_attributes/job.ini", "--device", "cpu", "-o", "a.hdf")
    tetmc(*job)
    tetmc(*job, "--resume", "-n", 2000, "--set", "mesh.labels=2")
    assert "different mesh" in tetmc(*job, "--resume", "--set", "mesh.labels=1", status=2).stderr


BAR = box(0, (3, 1, 1), (3, 1, 1), lambda centres: 1 + (centres[:, 0] > 1))


def with_attributes(folder, *columns):
    BAR.write(folder / "bar")
    rows = np.column_stack([np.arange(len(BAR.tets)), BAR.tets + 1, *columns])
    np.savetxt(folder / "bar.ele", rows, "%g", header=f"{len(rows)} 4 {len(columns)}", comments="")
    return "bar"


def test_only_other_whole_numbers_are_a_choice(tetmc, tmp_path):
    assert tetmc("check", with_attributes(tmp_path, BAR.regions / 4, BAR.regions, BAR.regions)).stderr == ""
    assert (
        "those of `1` (all 7)"
        in tetmc("check", with_attributes(tmp_path, BAR.regions * 0 + 7, BAR.regions)).stderr
    )


def test_labels_before_a_measurement_can_be_chosen(tetmc, tmp_path):
    stem = with_attributes(tmp_path, BAR.regions, BAR.regions / 4)
    assert "set mesh.labels" in tetmc("check", stem, status=2).stderr
    assert volumes(report(tetmc, stem, "--set", "mesh.labels=1")) == pytest.approx({"1": 1, "2": 2})


def test_labels_that_the_file_lacks_are_refused(tetmc, tmp_path):
    for columns, remedy in ([BAR.regions], "use one of: 1"), ([], "leave mesh.labels out"):
        assert (
            remedy
            in tetmc("check", with_attributes(tmp_path, *columns), "--set", "mesh.labels=2", status=2).stderr
        )


# ---- NIRFAST ----


@pytest.mark.parametrize("name", ["body", "body.node", "body.elem"])
def test_nirfast_mesh_runs(tetmc, name):
    assert escaped(tetmc, "nirfast", "--set", f"mesh.file={FOREIGN / 'nirfast' / name}") == (THROUGH, "")


def write_nirfast(folder, regions):
    np.savetxt(folder / "bar.node", np.column_stack([np.ones(len(BAR.nodes)), BAR.nodes]))
    np.savetxt(folder / "bar.elem", BAR.tets + 1, "%d", "\t")
    np.savetxt(folder / "bar.region", regions)
    return "bar.elem"


# The tets of the first cell have one, two and three nodes on its far face, two tets each.
@pytest.mark.parametrize(("rule", "first"), [("majority", 2 / 3), ("lowest", 1), ("highest", 0)])
def test_nirfast_node_labels_become_tet_labels_by_a_rule(tetmc, tmp_path, rule, first):
    name = write_nirfast(tmp_path, 4 * (BAR.nodes[:, 0] >= 1))
    assert "from `majority`" in tetmc("check", name).stderr
    expected = {label: volume for label, volume in (("0", first), ("4", 3 - first)) if volume}
    assert volumes(report(tetmc, name, "--set", f"mesh.labels={rule}")) == pytest.approx(expected)


def test_nirfast_labels_may_be_those_of_tets_but_not_of_another_mesh(tetmc, tmp_path):
    assert volumes(report(tetmc, write_nirfast(tmp_path, BAR.regions))) == pytest.approx({"1": 1, "2": 2})
    shutil.copy(FOREIGN / "nirfast/body.region", tmp_path / "bar.region")
    assert "8 rows, for 16 nodes and 18 tets" in tetmc("check", "bar", status=2).stderr
