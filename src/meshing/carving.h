/* A mesh whose edges can be split. All the tets around an edge are split with it, so neighbours always match,
 * and the outer surface and the interfaces stay where they are. */
#ifndef TETMC_MESHING_CARVING_H
#define TETMC_MESHING_CARVING_H

#include "meshing/list.h"

typedef struct {
    int32_t corners[4];
    int32_t owner;  /* What it is part of. Its halves inherit that, and the flag. */
    bool is_chosen; /* Its edges may be split. */
} CarvedTet;

typedef struct {
    int32_t ends[2]; /* The lower first. */
    double share;    /* Of the way from the first end to the new node. */
    double urgency;  /* The highest goes first. */
    int32_t node;
} Split;

/* Starts zeroed, and is then given its nodes and tets. */
typedef struct {
    VectorList nodes;
    LIST(CarvedTet) tets;
    IndexList near; /* The chosen tets, and all that may share an edge with them. */
    LIST(Split) splits;
} Carving;

/* Lists `near`. Call it whenever more tets have been chosen. */
tetmc_status carving_focus(Carving *carving, tetmc_error *err);

/* Asks for an edge of a chosen tet to be split. Its other tets may ask too. */
tetmc_status carving_ask(Carving *carving, int32_t first, int32_t second, double urgency, tetmc_error *err);

/* Leaves one split for each edge, at its middle. The caller may then change the shares. */
void carving_review(Carving *carving);

/* Makes the splits that were reviewed. Their nodes come after the old ones. */
tetmc_status carving_split(Carving *carving, tetmc_error *err);

void carving_free(Carving *carving);

#endif
