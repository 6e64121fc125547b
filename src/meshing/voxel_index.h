/* Places in a volume of labels. */
#ifndef TETMC_MESHING_VOXEL_INDEX_H
#define TETMC_MESHING_VOXEL_INDEX_H

#include "formats/volume.h"

/* Indices along i, j and k, of a voxel or of the node at its lowest corner. */
typedef struct {
    int32_t axis[3];
} Index;

/* What lies past the volume's edge. It is not meshed, but its border with label 0 is a sharp one. */
#define LABEL_BEYOND INT32_MIN

static inline bool label_is_meshed(int32_t label) { return label != 0 && label != LABEL_BEYOND; }

static inline size_t index_offset(const int32_t size[3], Index at) {
    return (size_t)at.axis[0] + (size_t)size[0] * ((size_t)at.axis[1] + (size_t)size[1] * (size_t)at.axis[2]);
}

static inline Index index_at(const int32_t size[3], size_t offset) {
    const size_t row = offset / (size_t)size[0];
    return (Index){{(int32_t)(offset % (size_t)size[0]), (int32_t)(row % (size_t)size[1]),
                    (int32_t)(row / (size_t)size[1])}};
}

/* Moved by `step` along each axis whose bit is set in `axes`. */
static inline Index index_moved(Index at, int axes, int32_t step) {
    for (int k = 0; k < 3; k++) at.axis[k] += (axes >> k & 1) * step;
    return at;
}

static inline Index index_sum(Index a, Index b) {
    return (Index){{a.axis[0] + b.axis[0], a.axis[1] + b.axis[1], a.axis[2] + b.axis[2]}};
}

/* The neighbour beyond face 0 to 5: the lower and then the upper face along each axis. */
static inline Index index_across(Index at, int face) {
    return index_moved(at, 1 << face / 2, face % 2 ? 1 : -1);
}

static inline bool index_is_within(const int32_t size[3], Index at) {
    for (int k = 0; k < 3; k++)
        if (at.axis[k] < 0 || at.axis[k] >= size[k]) return false;
    return true;
}

static inline int32_t labels_at(const Volume *volume, Index at) {
    const int32_t *size = volume->lattice.size;
    return index_is_within(size, at) ? volume->labels[index_offset(size, at)] : LABEL_BEYOND;
}

#endif
