"""--merge-islands gives specks to the labels around them."""

import numpy as np
import pytest
from scipy import ndimage


def merged(mesher, labels, voxels):
    """The labels again, from a mesh that keeps the voxels' faces."""
    mesh = mesher(mesher.save(labels), "--merge-islands", voxels, "--smoothing", 0)
    found = np.zeros_like(labels)
    found[tuple(np.rint(mesh.centres).astype(int).T)] = mesh.regions
    return found


def test_an_island_goes_to_the_label_with_most_of_its_faces(mesher):
    clean = np.zeros((10, 8, 8), np.uint8)
    clean[:4], clean[4:8] = 1, 2
    clean[5, 5, 5] = clean[6, 6, 6] = clean[5, 5, 4] = 3  # Three voxels, two of which touch by a corner.
    clean[0, 0, 0] = 0  # The outside.
    specked = clean.copy()
    specked[3, 1, 1:3] = 3  # Against label 2, but within label 1.
    specked[1, 4, 4] = 0  # A cavity.
    specked[9, 4, 4] = 2  # In the air.
    assert np.array_equal(merged(mesher, specked, 2), clean)
    assert "takes region 3 from 5 voxels to 3" in mesher.warnings


def test_no_island_is_left_in_noise(mesher):
    found = merged(mesher, np.random.default_rng(0).integers(1, 12, (8, 8, 8), dtype=np.uint8), 5)
    for label in np.unique(found):
        pieces, _ = ndimage.label(found == label, np.ones((3, 3, 3)))
        assert np.bincount(pieces[pieces > 0])[1:].min() > 5


@pytest.mark.parametrize(("voxels", "words"), [(8, "the whole body"), (1.5, "a number of voxels")])
def test_faults_are_named(mesher, voxels, words):
    scan = mesher.save(np.pad(np.ones((2, 2, 2), np.uint8), 1))
    assert words in mesher.refusal(scan, "--merge-islands", voxels)
