/* Gives the curved solids their facets. Solids that are nearly the same, such as a core and its coat, are a
 * family and take their facets from one pattern, so that the facets lie side by side however thin the coat.
 */
#ifndef TETMC_MESHING_FACETING_H
#define TETMC_MESHING_FACETING_H

#include "meshing/pattern.h"
#include "meshing/solid.h"

/* What a curved solid adds to its family's pattern. */
typedef struct {
    int32_t head;    /* The first solid of its family, which holds the pattern. */
    Pattern pattern; /* Only the head's is used. */
    double *shifts;  /* By node of the pattern: added to its radius, to keep clear of another surface. */
    double thinnest; /* The least mismatch with another of its family, other than an exact copy; at most 1. */
    bool outdated;   /* The solid's surface is to be made again. */
} Faceted;

typedef struct {
    SolidList *solids;
    Faceted *items; /* By solid. */
    Bounds extent;  /* Nothing beyond it is meshed. */
} Faceting;

/* Groups the solids and makes their surfaces. Each `twist`, from 0 to 1, turns the facets differently.
 * Release the faceting whatever the status. */
tetmc_status faceting_begin(Faceting *faceting, SolidList *solids, double twist, tetmc_error *err);

/* By what share of their radius two solids of one family differ; 0 for copies, and 1 for any other two. */
double faceting_mismatch(const Faceting *faceting, int32_t first, int32_t second);

static inline Pattern *faceting_pattern(const Faceting *faceting, int32_t solid) {
    return &faceting->items[faceting->items[solid].head].pattern;
}

/* The cell of the pattern that a face with a sag comes from. */
static inline int32_t faceting_cell(const Faceting *faceting, int32_t solid, int32_t face) {
    return face % pattern_cell_count(faceting_pattern(faceting, solid));
}

/* Splits the patterns' chosen cells, which undoes their shifts, and makes the outdated surfaces again.
 * `changed` says whether there were any. */
tetmc_status faceting_update(Faceting *faceting, bool *changed, tetmc_error *err);

void faceting_free(Faceting *faceting);

#endif
