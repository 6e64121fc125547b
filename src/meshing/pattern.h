/* Facets for the unit sphere, or for the unit circle about x, from which ellipsoids and cylinders take
 * theirs. A cell is a triangle on the sphere, or the chord from one node of the circle to the next. */
#ifndef TETMC_MESHING_PATTERN_H
#define TETMC_MESHING_PATTERN_H

#include "meshing/form.h"
#include "meshing/skin.h"

typedef struct {
    FormKind kind;
    int segments;  /* Around a full circle, before any cell is split. */
    Skin skin;     /* Its nodes are directions. A circle has no triangles. */
    double *radii; /* By node: a little over 1, so that each cell holds the volume that it stands for. */
    bool *chosen;  /* By cell: pattern_split is to split it. */
} Pattern;

/* Each `twist`, from 0 to 1, turns the cells differently. Release the pattern whatever the status. */
tetmc_status pattern_make(FormKind kind, int segments, double twist, Pattern *pattern, tetmc_error *err);

int32_t pattern_cell_count(const Pattern *pattern);

/* Returns how many nodes the cell has. */
int pattern_cell_nodes(const Pattern *pattern, int32_t cell, int32_t nodes[3]);

/* How deep the cell would lie under the unit surface if its nodes were on it. */
double pattern_sag(const Pattern *pattern, int32_t cell);

/* About the same, for a pattern of so many segments in which no cell was split. */
static inline double pattern_first_sag(int segments) { return pow(2 * M_PI / segments, 2) / 7; }

/* Halves the edges of the chosen cells, which numbers the cells anew. `changed` says whether any was chosen.
 */
tetmc_status pattern_split(Pattern *pattern, bool *changed, tetmc_error *err);

void pattern_free(Pattern *pattern);

#endif
