/* Where to put a node of the interfaces, or the one that replaces both ends of an edge. As in Lindstrom and
 * Turk's simplification of surfaces, the triangles around it sweep as little as they can, and each label
 * keeps its volume. Their area is made small too, and no tet may be crushed. */
#ifndef TETMC_MESHING_LEAN_PLACE_H
#define TETMC_MESHING_LEAN_PLACE_H

#include "meshing/lean_patch.h"

/* A triangle between two labels. */
typedef struct {
    int32_t nodes[3];  /* From the node that moves. */
    uint16_t ranks[2]; /* Behind it, and the lower one that its normal points to. */
    Vector normal;     /* As long as its area. */
    double area, weight, tension;
} Pane;

/* What a label has at stake, with the node at `guess`. */
typedef struct {
    uint16_t rank;
    double area, weighted_area;
    double debt, gain; /* Volumes: owed before the move, and won by it. */
    Vector growth;     /* Of the gain, as the node moves on. */
} Stake;

enum { MAX_PANES = 96, MAX_STAKES = 12 };

typedef struct {
    int32_t ends[2]; /* The same node twice, if it only moves. */
    int32_t pane_count, stake_count;
    Pane panes[MAX_PANES];
    Stake stakes[MAX_STAKES];
    uint8_t walls;
    Vector guess, best;
    Vector yield[3]; /* How far the node gives way to a push along each axis. */
} Placing;

/* Adds the panes at `node` that do not have `other`. Returns false if there are too many. */
bool placing_add_panes(const Patch *patch, int32_t node, int32_t other, Placing *placing);

/* Finds the best place, heedless of the tets, or returns false. The ends and the panes are set. */
bool placing_solve(const Patch *patch, Placing *placing);

/* Moves the best place as cheaply as it can, until the edit's tets around `node` have about this shape. */
bool placing_make_room(const Patch *patch, const Edit *edit, int32_t node, double shape, Placing *placing);

double placing_cost(const Patch *patch, const Placing *placing);

/* What the label is still owed with the node at its best place. */
static inline double placing_debt(const Placing *placing, const Stake *stake) {
    return stake->debt - stake->gain - vector_dot(stake->growth, vector_sub(placing->best, placing->guess));
}

static inline double interface_weight(const LeanDraft *draft, uint16_t first, uint16_t second) {
    const double a = draft->labels[first].weight, b = draft->labels[second].weight;
    return a > b ? a : b;
}

static inline double interface_tension(const Patch *patch, uint16_t first, uint16_t second) {
    const double a = patch->draft->labels[first].tension, b = patch->draft->labels[second].tension;
    return patch->round->tension * (a > b ? a : b);
}

#endif
