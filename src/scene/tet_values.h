/* A coefficient for each tet, from wherever a config's key points. */
#ifndef TETMC_SCENE_TET_VALUES_H
#define TETMC_SCENE_TET_VALUES_H

#include "config/settings.h"
#include "mesh/mesh.h"

/* The unit of weights. Whatever unit they state is ignored, and a volume is 0 where it has no value. */
#define ANY_SCALE 0.0

typedef struct {
    const Section *section;
    const char *key, *path; /* The key is a PATH, and may stand for numbers in memory. */
    const char *array;      /* Which of a result's cell arrays. */
    double unit;            /* In 1/mm: of the values, and of a source that states none of its own. */
} TetValueSource;

/* Fills one value for each of the mesh's tets, in its order: 0 or more, or NaN where the source has none. The
 * source is a list of numbers, a result on the same mesh, or a NIfTI volume, which is averaged over each tet.
 */
tetmc_status tet_values_read(const Mesh *mesh, TetValueSource source, const tetmc_log *log, double *values,
                             tetmc_error *err);

#endif
