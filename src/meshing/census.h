/* The labels of a volume, with 0 always among them: how many voxels each has, and which share a face. */
#ifndef TETMC_MESHING_CENSUS_H
#define TETMC_MESHING_CENSUS_H

#include "meshing/voxel_index.h"

/* More distinct labels than this mean grey levels, which nobody gives optical properties one by one. */
enum { MAX_LABELS = 4096 };

/* A label's rank is its place in `labels`. */
typedef struct {
    int32_t count, *labels; /* Ascending. */
    double *voxels;         /* By rank. */
    int32_t *faces; /* Shared, by rank and rank. What lies past the volume's edge counts as label 0. */
} Census;

/* Refuses what cannot be labels; `path` names the volume. Release the census whatever the status. */
tetmc_status census_take(const Volume *volume, const char *path, Census *census, tetmc_error *err);

/* -1 if the volume does not have the label. */
int32_t census_rank(const Census *census, int32_t label);

static inline int32_t census_faces(const Census *census, int32_t first_rank, int32_t second_rank) {
    return census->faces[first_rank * census->count + second_rank];
}

static inline bool census_touch(const Census *census, int32_t first_rank, int32_t second_rank) {
    return first_rank == second_rank || census_faces(census, first_rank, second_rank);
}

void census_free(Census *census);

#endif
