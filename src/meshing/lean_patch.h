/* The part of a draft that one thread works on for a round, and the edits that it makes there. */
#ifndef TETMC_MESHING_LEAN_PATCH_H
#define TETMC_MESHING_LEAN_PATCH_H

#include "meshing/lean_draft.h"

/* What a round does. A cost is the square of the distance that interfaces move, summed over their area. */
typedef struct {
    bool unpinches, collapses, relaxes;
    bool smooths; /* It moves the nodes of taut interfaces several times, and no others of any interface. */
    bool settles; /* Its moves only make up what the labels lack. */
    double most_cost;   /* Of one collapse. */
    double least_shape; /* Of the tets that it makes. */
    double tension;     /* Multiplies those of the labels. */
} Round;

/* An edit of more tets is not made. */
enum { MAX_EDIT = 192 };

typedef struct {
    int32_t witness, tet;
} Handover;

/* A node that has a tet outside the patch is frozen, so every other has all its tets here. */
typedef struct {
    const LeanDraft *draft;
    const Round *round;
    LeanNodeList nodes;
    LeanTetList tets;
    LIST(IndexList) stars; /* By node: its tets. */
    LIST(Handover) handovers;
    bool is_starved; /* Of memory. It is then of no further use. */
} Patch;

/* Tets to replace by others that fill the same space. Each new one takes the place of the old one with its
 * index, if there is one. */
typedef struct {
    int32_t old_count, new_count;
    int32_t old[MAX_EDIT];
    LeanTet made[MAX_EDIT];
} Edit;

/* Lists the stars. */
void patch_open(Patch *patch);
void patch_close(Patch *patch);

/* Returns -1 if memory is short. */
int32_t patch_add_node(Patch *patch, LeanNode node);

static inline bool patch_may_change(const Patch *patch, int32_t node) {
    const int32_t tets = patch->stars.items[node].count;
    return !patch->nodes.items[node].is_frozen && tets > 0 && tets <= MAX_EDIT / 2;
}

/* The other tet that has this face, or -1. Its first node must not be frozen. */
int32_t patch_tet_across(const Patch *patch, int32_t tet, const int32_t face[3]);

/* Begins an edit that leaves the node's tets as they are. */
void edit_of_star(const Patch *patch, int32_t node, Edit *edit);

/* The worst of the new tets; or some shape below `least`, if there is one. */
double edit_shape(const Patch *patch, const Edit *edit, double least);

/* Makes the edit, unless an edge at `node` would be too long, or the mesh would stray from the scan. With
 * `reshapes`, the interfaces at `node` have changed. The nodes are in their new places already. */
bool patch_try(Patch *patch, const Edit *edit, int32_t node, bool reshapes);

/* Adds to the volume that the node owes a label. Of too many debts the smallest is forgotten. */
void node_owe(LeanNode *node, uint16_t rank, double volume);
double node_debt(const LeanNode *node, uint16_t rank);

/* Each goes over the patch once. */
void patch_unpinch(Patch *patch);
void patch_collapse(Patch *patch);
void patch_flip(Patch *patch);
void patch_relax(Patch *patch);

/* Cuts the draft into patches, works on them in parallel, and joins them. The cuts depend on `number`, and
 * not on the threads. */
tetmc_status lean_run_round(LeanDraft *draft, const Round *round, int number, tetmc_error *err);

#endif
