"""Which regions of a mesh share faces."""

import numpy as np


def contacts(mesh):
    """The pairs of labels, lower first, that have a face between them. The outside is 0."""
    faces = np.sort(mesh.tets[:, [[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]]].reshape(-1, 3), axis=1)
    order = np.lexsort(faces.T)
    labels, shared = np.repeat(mesh.regions, 4)[order], np.all(np.diff(faces[order], axis=0) == 0, axis=1)
    outer = labels[~np.append(shared, False) & ~np.append(False, shared)]
    first, second = labels[:-1][shared], labels[1:][shared]
    inner = np.sort(np.column_stack([first, second])[first != second], axis=1)
    return {(0, int(label)) for label in np.unique(outer)} | set(
        map(tuple, np.unique(inner, axis=0).tolist())
    )
