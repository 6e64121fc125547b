"""Seeded label volumes: a body with thin shells, vessels and islands."""

import numpy as np
from scipy import ndimage

from .true_shapes import unit


def random_scan(seed):
    """Label 1 is the body, which fills the volume or lies in it. Each feature has labels of its own."""
    rng = np.random.default_rng(seed)
    size = rng.integers(20, 30, 3)
    places = np.moveaxis(np.indices(size), 0, -1) - (size - 1) / 2
    body = np.linalg.norm(places / (size * rng.choice([0.46, 0.55, 1])), axis=-1) < 1
    labels = body.astype(np.uint8)

    def somewhere():
        return places - rng.uniform(-0.25, 0.25, 3) * size

    def paint(mask):
        labels[mask & body] = labels.max() + 1

    if rng.random() < 0.5:
        paint(~ndimage.binary_erosion(body, iterations=rng.integers(1, 3)))
    for _ in range(rng.integers(1, 3)):
        ball = np.linalg.norm(somewhere() * rng.uniform(0.8, 1.2, 3), axis=-1) < rng.uniform(3, 7)
        paint(ball)
        paint(ndimage.binary_erosion(ball, ndimage.generate_binary_structure(3, rng.choice([1, 3]))))
    for _ in range(rng.integers(1, 4)):
        axis = np.eye(3)[rng.integers(3)] if rng.random() < 0.5 else unit(rng.normal(size=3))
        paint(np.linalg.norm(np.cross(somewhere(), axis), axis=-1) < rng.uniform(0.7, 1.6))
    for _ in range(rng.integers(1, 4)):
        paint(np.any([np.abs(somewhere()).max(axis=-1) < rng.uniform(0.5, 1.6) for _ in range(3)], axis=0))
    return labels


def voxel_contacts(labels):
    """The pairs of labels, lower first, that have a face between them. The outside is 0."""
    padded = np.pad(labels, 1)
    pairs = np.concatenate(
        [np.stack([padded, np.roll(padded, 1, k)], axis=-1).reshape(-1, 2) for k in range(3)]
    )
    return set(map(tuple, np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0).tolist()))
