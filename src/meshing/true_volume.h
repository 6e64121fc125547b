/* The volume that a solid keeps once the body has cut it and later solids have covered it, by the true shapes
 * rather than their facets. */
#ifndef TETMC_MESHING_TRUE_VOLUME_H
#define TETMC_MESHING_TRUE_VOLUME_H

#include "meshing/solid.h"

typedef struct {
    bool measured;        /* False where no curved shape is near, so that the facets are exact. */
    double volume, error; /* mm³, and its standard error. */
    Bounds bounds;        /* Of what it keeps. */
} TrueVolume;

/* One for each solid. Those with label 0 are not measured. */
tetmc_status true_volumes_measure(const SolidList *solids, TrueVolume *volumes, tetmc_error *err);

#endif
