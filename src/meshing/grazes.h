/* A graze is a place where the facets of two solids cross or nearly touch, though their true surfaces do not
 * cross anywhere near: a sphere just under a layer, say, or two vessels that almost meet. */
#ifndef TETMC_MESHING_GRAZES_H
#define TETMC_MESHING_GRAZES_H

#include "meshing/faceting.h"

/* As a share of the model's diagonal. Narrower gaps are widened, since they drown in TetGen's tolerance. */
#define LEAST_CLEARANCE 2e-6

typedef struct {
    int32_t solids[2], faces[2];
    Approach approach;
    double
        clearance; /* mm that the faces should be apart, given how closely they follow the true surfaces. */
    bool solids_cross; /* Somewhere else. */
} Graze;

typedef LIST(Graze) GrazeList;

/* Replaces what the list held. */
tetmc_status grazes_find(const Faceting *faceting, GrazeList *grazes, tetmc_error *err);

/* Makes the facets smaller at each graze, and where that will not do, as where shapes touch, moves them
 * apart. `left` gets the grazes that remain. */
tetmc_status grazes_clear(Faceting *faceting, GrazeList *left, tetmc_error *err);

#endif
