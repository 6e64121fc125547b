#include "meshing/bounds_tree.h"

#include "base/memory.h"
#include "scene/spatial_order.h"
#include "transport/search.h"

static tetmc_status fill(BoundsTree *tree, const PlacedItem *placed, BoxTree shape,
                         Bounds (*bounds)(const void *user, int32_t item), const void *user,
                         tetmc_error *err) {
    const int32_t leaves = tree->leaf_count = 1 << shape.depth;
    TRY(ALLOCATE(tree->boxes, 2 * (size_t)leaves, err));
    TRY(ALLOCATE(tree->item_at, leaves, err));
    TRY(ALLOCATE(tree->leaf_of, shape.item_count, err));
    for (int32_t leaf = 0; leaf < leaves; leaf++) {
        const Span held = tree_leaf_items(&shape, leaves + leaf);
        tree->boxes[leaves + leaf] = bounds_empty();
        if (held.begin == held.end) continue;
        const int32_t item = tree->item_at[leaf] = placed[held.begin].index;
        tree->leaf_of[item] = leaf;
        tree->boxes[leaves + leaf] = bounds(user, item);
    }
    for (int32_t box = leaves - 1; box > 0; box--)
        tree->boxes[box] = bounds_union(tree->boxes[2 * box], tree->boxes[2 * box + 1]);
    return TETMC_OK;
}

tetmc_status bounds_tree_build(BoundsTree *tree, int32_t count,
                               Bounds (*bounds)(const void *user, int32_t item), const void *user,
                               tetmc_error *err) {
    bounds_tree_free(tree);
    PlacedItem *placed;
    TRY(ALLOCATE(placed, count, err));
    /* Measured from the first item, so that floats can tell apart items far from the origin. */
    const Vector origin = count ? bounds_centre(bounds(user, 0)) : vector(0, 0, 0);
    for (int32_t i = 0; i < count; i++) {
        const Vector centre = vector_sub(bounds_centre(bounds(user, i)), origin);
        placed[i] = (PlacedItem){{(float)centre.x, (float)centre.y, (float)centre.z}, i};
    }
    const tetmc_status status = fill(tree, placed, spatial_order(placed, count, 1), bounds, user, err);
    free(placed);
    return status;
}

void bounds_tree_include(BoundsTree *tree, int32_t item, Vector point) {
    for (int32_t box = tree->leaf_count + tree->leaf_of[item]; box; box /= 2)
        bounds_include(&tree->boxes[box], point);
}

void bounds_tree_free(BoundsTree *tree) {
    free(tree->boxes);
    free(tree->item_at);
    free(tree->leaf_of);
    *tree = (BoundsTree){0};
}

BoundsSearch bounds_search(const BoundsTree *tree, Bounds within) {
    return (BoundsSearch){.tree = tree, .within = within, .next = 1};
}

BoundsSearch bounds_search_along(const BoundsTree *tree, Vector start, Vector step) {
    BoundsSearch search = bounds_search(tree, bounds_of((Vector[]){start, vector_add(start, step)}, 2));
    search.along_segment = true;
    search.start = start;
    search.per_step = vector(1 / step.x, 1 / step.y, 1 / step.z);
    return search;
}

static bool is_met(const BoundsSearch *search, const Bounds *box) {
    if (!bounds_meet(&search->within, box, 0)) return false;
    double enters = 0, leaves = 1;
    for (int k = 0; k < 3 && search->along_segment; k++) {
        const double per_step = search->per_step.axis[k];
        if (isinf(per_step)) continue;
        const double lower = (box->lower.axis[k] - search->start.axis[k]) * per_step,
                     upper = (box->upper.axis[k] - search->start.axis[k]) * per_step;
        const double first = per_step > 0 ? lower : upper, last = per_step > 0 ? upper : lower;
        if (first > enters) enters = first;
        if (last < leaves) leaves = last;
    }
    return enters <= leaves + 1e-12;
}

int32_t bounds_search_next(BoundsSearch *search) {
    const BoundsTree *tree = search->tree;
    while (search->next) {
        const int32_t box = search->next;
        const bool met = is_met(search, &tree->boxes[box]);
        if (met && box < tree->leaf_count) {
            search->next = 2 * box;
            continue;
        }
        /* Up for as long as this is a second child, and then on to the sibling. */
        while (search->next % 2) search->next /= 2;
        if (search->next) search->next++;
        if (met) return tree->item_at[box - tree->leaf_count];
    }
    return -1;
}
