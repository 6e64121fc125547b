/* The labelled voxels that are to be meshed. */
#ifndef TETMC_MESHING_LABELS_H
#define TETMC_MESHING_LABELS_H

#include "formats/volume.h"
#include "tetmc_meshing.h"

/* Reads the volume, then thresholds, crops and coarsens it as asked. Release it whatever the status. */
tetmc_status labels_load(const tetmc_meshing_options *options, const tetmc_log *log, Volume *volume,
                         tetmc_error *err);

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

static inline int32_t labels_at(const Volume *volume, Index at) {
    for (int k = 0; k < 3; k++)
        if (at.axis[k] < 0 || at.axis[k] >= volume->lattice.size[k]) return LABEL_BEYOND;
    return volume->labels[index_offset(volume->lattice.size, at)];
}

#endif
