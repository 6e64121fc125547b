/* Finds the items whose bounds meet a box or a segment, without a look at every one. */
#ifndef TETMC_MESHING_BOUNDS_TREE_H
#define TETMC_MESHING_BOUNDS_TREE_H

#include "base/error.h"
#include "meshing/bounds.h"

/* A binary heap: box i bounds boxes 2i and 2i + 1, the root is box 1, and a leaf holds at most one item. */
typedef struct {
    Bounds *boxes;
    int32_t *item_at; /* By leaf, counted from the first. */
    int32_t *leaf_of; /* By item. */
    int32_t leaf_count;
} BoundsTree;

/* Replaces what a zeroed or built tree held. Release the tree whatever the status. */
tetmc_status bounds_tree_build(BoundsTree *tree, int32_t count,
                               Bounds (*bounds)(const void *user, int32_t item), const void *user,
                               tetmc_error *err);

/* For an item that has moved: its bounds now include the point. */
void bounds_tree_include(BoundsTree *tree, int32_t item, Vector point);

void bounds_tree_free(BoundsTree *tree);

typedef struct {
    const BoundsTree *tree;
    Bounds within;
    bool along_segment;
    Vector start, per_step; /* The segment's start, and the reciprocals of its extent. */
    int32_t next;           /* A box, or 0 at the end. */
} BoundsSearch;

BoundsSearch bounds_search(const BoundsTree *tree, Bounds within);
BoundsSearch bounds_search_along(const BoundsTree *tree, Vector start, Vector step);

/* The next item that the search finds, or -1. */
int32_t bounds_search_next(BoundsSearch *search);

#endif
