/* Where the voxels of a volume lie. */
#ifndef TETMC_BASE_LATTICE_H
#define TETMC_BASE_LATTICE_H

#include "transport/vector.h"

#include <stddef.h>
#include <stdint.h>

/* Voxel (i, j, k) is centred at origin + i step[0] + j step[1] + k step[2], in mm, and is stored at
 * i + size[0] (j + size[1] k). The steps may be rotated, mirrored or sheared. */
typedef struct {
    int32_t size[3];
    Vector origin, step[3];
} Lattice;

static inline size_t lattice_voxel_count(const Lattice *lattice) {
    return (size_t)lattice->size[0] * (size_t)lattice->size[1] * (size_t)lattice->size[2];
}

/* In mm³; negative for a mirrored lattice. */
static inline double lattice_signed_volume(const Lattice *lattice) {
    return vector_dot(lattice->step[0], vector_cross(lattice->step[1], lattice->step[2]));
}

static inline Vector lattice_position(const Lattice *lattice, Vector index) {
    Vector position = lattice->origin;
    for (int k = 0; k < 3; k++)
        position = vector_add(position, vector_scale(lattice->step[k], index.axis[k]));
    return position;
}

/* The index along `axis` of a point p is this vector dotted with p - origin. */
static inline Vector lattice_gradient(const Lattice *lattice, int axis) {
    const Vector across = vector_cross(lattice->step[(axis + 1) % 3], lattice->step[(axis + 2) % 3]);
    return vector_scale(across, 1.0 / lattice_signed_volume(lattice));
}

#endif
