"""Smoothing and coarsening keep the volumes and nesting of labels, or say by how much they do not."""

import re
from math import pi

import numpy as np
import pytest
from scipy import ndimage
from support.program import EFFORT

from .conftest import INPUTS
from .contacts import contacts
from .random_scans import random_scan, voxel_contacts


def ball(radius):
    side = 2 * radius + 4
    return np.linalg.norm(np.indices((side,) * 3) - (side - 1) / 2, axis=0) < radius


@pytest.mark.parametrize("coarsen", [1, 2, 3, 4])
def test_a_small_lesion_and_a_vessel_keep_their_volumes(mesher, coarsen):
    mesher(INPUTS / "small_lesion.nii", "--coarsen", coarsen)
    wanted = {label: voxels * 0.8**3 for label, voxels in {1: 4024, 2: 8, 3: 64}.items()}
    assert mesher.volumes == pytest.approx(wanted, rel=0.02)
    assert mesher.asked == pytest.approx(wanted, rel=1e-5) and not mesher.warnings


def test_a_label_that_is_lost_is_named_with_the_remedy(mesher):
    mesher(INPUTS / "small_lesion.nii", "--coarsen", 2, "--smoothing", 0)
    assert re.search(
        "region 2 has 0 mm³ .* 100.0% less than the 4.096 mm³ .*; lower --coarsen", mesher.warnings
    )


@pytest.mark.parametrize("coarsen", [1, 2])
def test_each_part_of_a_label_keeps_its_own_volume(mesher, coarsen):
    """An island, and a vessel that leaves a lump, both with the lump's label."""
    labels = np.ones((40, 20, 20), np.uint8)
    labels[:20][ball(8)] = labels[17:32, 9:11, 9:11] = labels[35:37, 9:11, 9:11] = 2
    mesh = mesher(mesher.save(labels), "--coarsen", coarsen)
    x, volumes = mesh.centres[mesh.regions == 2, 0] + 0.5, mesh.volumes[mesh.regions == 2]
    assert volumes[x > 33.5].sum() == pytest.approx(8, rel=0.02)
    assert volumes[(x > 22) & (x < 28)].sum() == pytest.approx(6 * 4, rel=0.1)


@pytest.mark.parametrize("coarsen", [1, 2, 3])
def test_a_skin_one_voxel_thick_stays_closed_and_loses_its_staircase(mesher, coarsen):
    labels = ball(12).astype(np.uint8) + ndimage.binary_erosion(ball(12))
    mesh = mesher(mesher.save(labels), "--coarsen", coarsen)
    assert mesher.volumes == pytest.approx({label: np.sum(labels == label) for label in (1, 2)}, rel=0.02)
    assert contacts(mesh) == {(0, 1), (1, 2)} and not mesher.warnings
    # The staircase has one and a half times the sphere's area.
    assert mesher.report["surface"]["area"] == pytest.approx(4 * pi * 12**2, rel=0.03)


def test_blocks_that_do_not_divide_the_volume_end_where_it_does(mesher):
    mesh = mesher(mesher.save(np.ones((9, 7, 5), np.uint8)), "--coarsen", 4, "--smoothing", 0)
    assert np.ptp(mesh.nodes, axis=0) == pytest.approx([9, 7, 5]) and mesher.volumes == pytest.approx(
        {1: 315}
    )


@pytest.mark.parametrize("coarsen", [1, 2, 3])
@pytest.mark.parametrize("seed", range(int(4 * EFFORT)))
def test_random_scans_keep_what_they_were_given_or_say_so(mesher, seed, coarsen):
    labels = random_scan(seed)
    mesh = mesher(mesher.save(labels), "--coarsen", coarsen)
    told = re.findall(r"region (\d+) has .* ([\d.]+)% (?:more|less)", mesher.warnings)
    off = {
        label: 100 * abs(mesher.volumes.get(label, 0) / np.sum(labels == label) - 1)
        for label in np.unique(labels[labels > 0])
    }
    assert {int(label): float(percent) for label, percent in told} == pytest.approx(
        {label: percent for label, percent in off.items() if percent > 2}, abs=0.06
    )
    touching = re.findall(r"region (\d+) touches (?:region (\d+)|the outside) over", mesher.warnings)
    assert {(int(other or 0), int(label)) for label, other in touching} == contacts(mesh) - voxel_contacts(
        labels
    )
    assert coarsen > 1 or not mesher.warnings
    assert mesh.signed_volumes.min() > 0
