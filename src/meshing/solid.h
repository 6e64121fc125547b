/* The space within a closed surface, and the region that it is given to. */
#ifndef TETMC_MESHING_SOLID_H
#define TETMC_MESHING_SOLID_H

#include "meshing/bounds_tree.h"
#include "meshing/form.h"
#include "meshing/plc.h"

enum { MAX_SOLIDS = 1000, MAX_FACETS = 5000000 };

typedef enum {
    REACH_ANYWHERE,   /* It adds to the body. */
    REACH_CUT,        /* It ends at the surface of the first solid. */
    REACH_CUT_WARNING /* The same, but the user may not expect it. */
} Reach;

typedef struct {
    Plc surface;      /* Each facet is one convex polygon. They need not wind alike. */
    BoundsTree faces; /* Of the surface. */
    Bounds bounds;    /* Of the surface and the form. */
    Form form;        /* What a curved surface stands for. */
    bool is_box;
    int segments;    /* The least number of facets around the form. */
    double tet_size; /* About the edge of its tets, mm. */
    int32_t label;   /* 0 hollows it out. */
    Reach reach;
    bool may_vanish; /* Later solids are meant to cover it. */
    char title[96];  /* What messages call it. */
    Location origin;
} Solid;

typedef LIST(Solid) SolidList;

/* Gives a box its six faces. */
tetmc_status solid_make_box(Solid *solid, Bounds box, tetmc_error *err);

/* Sets `faces` and `bounds`. Call it whenever the surface has changed. */
tetmc_status solid_index(Solid *solid, tetmc_error *err);

/* Indexes the solids by their bounds. */
tetmc_status solids_index(const SolidList *solids, BoundsTree *tree, tetmc_error *err);

/* By the facets, for a point that is not close to them. */
bool solid_contains(const Solid *solid, Vector point);

/* The bounds of the space that the solids give to regions or holes. */
Bounds solids_extent(const SolidList *solids);

void solids_free(SolidList *solids);

#endif
