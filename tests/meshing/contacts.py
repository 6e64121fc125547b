"""Which regions of a mesh share faces."""

import numpy as np

FACES = [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]]


def contacts(mesh):
    """The pairs of labels, lower first, that have a face between them. The outside is 0."""
    faces = np.sort(mesh.tets[:, FACES].reshape(-1, 3), axis=1)
    order = np.lexsort(faces.T)
    labels, shared = np.repeat(mesh.regions, 4)[order], np.all(np.diff(faces[order], axis=0) == 0, axis=1)
    outer = labels[~np.append(shared, False) & ~np.append(False, shared)]
    first, second = labels[:-1][shared], labels[1:][shared]
    inner = np.sort(np.column_stack([first, second])[first != second], axis=1)
    return {(0, int(label)) for label in np.unique(outer)} | set(
        map(tuple, np.unique(inner, axis=0).tolist())
    )


def surface_of(mesh, label):
    """The nodes of the triangles around a region."""
    faces = np.sort(mesh.tets[mesh.regions == label][:, FACES].reshape(-1, 3), axis=1)
    distinct, counts = np.unique(faces, axis=0, return_counts=True)
    return distinct[counts == 1]
