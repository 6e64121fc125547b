/* The same two spaces flank every triangle of a patch, so one point on each side tells what they are. */
#include "meshing/skin.h"

#include <string.h>

typedef struct {
    Skin *skin;
    Sides sides;
    BoundsTree tree;
    int32_t (*neighbours)[3]; /* 1 + the only other triangle at an edge, or 0. */
    bool *reached;
    IndexList members; /* Of the patch in hand. */
    Patch *earlier;    /* Null if there were none. */
    Vector centre;
} Patcher;

static void link_neighbours(Patcher *patcher) {
    for (int32_t first = 0, count; first < patcher->sides.count; first += count) {
        const Side *sides = &patcher->sides.items[first];
        count = sides_at_edge(&patcher->sides, first);
        for (int k = 0; k < 2 && count == 2; k++)
            patcher->neighbours[sides[k].triangle][sides[k].corner] = 1 + sides[!k].triangle;
    }
}

/* Neighbours wind alike if they run along their shared edge in opposite senses. */
static void wind_like(const SkinTriangle *model, SkinTriangle *triangle) {
    int32_t *nodes = triangle->nodes;
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 3; k++) {
            if (nodes[k] != model->nodes[i] || nodes[(k + 1) % 3] != model->nodes[(i + 1) % 3]) continue;
            nodes[k] = model->nodes[(i + 1) % 3];
            nodes[(k + 1) % 3] = model->nodes[i];
            return;
        }
}

static tetmc_status gather(Patcher *patcher, int32_t seed, tetmc_error *err) {
    SkinTriangle *triangles = patcher->skin->triangles.items;
    patcher->members.count = 0;
    patcher->reached[seed] = true;
    TRY(APPEND(patcher->members, seed, err));
    for (int32_t i = 0; i < patcher->members.count; i++) {
        const int32_t member = patcher->members.items[i];
        triangles[member].patch = patcher->skin->patches.count;
        for (int k = 0; k < 3; k++) {
            const int32_t other = patcher->neighbours[member][k] - 1;
            if (other < 0 || patcher->reached[other]) continue;
            patcher->reached[other] = true;
            wind_like(&triangles[member], &triangles[other]);
            TRY(APPEND(patcher->members, other, err));
        }
    }
    return TETMC_OK;
}

/* Halfway along `step` from the triangle's centre, or halfway to the first triangle in the way. */
static Vector point_beside(const Patcher *patcher, int32_t triangle, Vector step) {
    const Vector start = polygon_centre(skin_polygon(patcher->skin, triangle));
    double free_share = 1;
    BoundsSearch search = bounds_search_along(&patcher->tree, start, step);
    for (int32_t other; (other = bounds_search_next(&search)) >= 0;) {
        const double share = polygon_pierced_at(skin_polygon(patcher->skin, other), start, step, 0);
        if (other != triangle && share >= 0) free_share = fmin(free_share, share);
    }
    return vector_step(start, step, free_share / 2);
}

static void measure(const Patcher *patcher, Patch *patch) {
    double volume = 0, most_width = -1;
    int32_t widest = patcher->members.items[0];
    for (int32_t i = 0; i < patcher->members.count; i++) {
        const Polygon triangle = skin_polygon(patcher->skin, patcher->members.items[i]);
        const Vector area = polygon_area(triangle);
        volume += vector_dot(area, vector_sub(polygon_point(triangle, 0), patcher->centre)) / 3;
        const double width = vector_length(area) / bounds_diagonal(polygon_bounds(triangle));
        if (width > most_width) most_width = width, widest = patcher->members.items[i];
    }
    /* A little askew, so that the step meets no edge of a regular shape. */
    const Vector normal = vector_add(vector_unit(polygon_area(skin_polygon(patcher->skin, widest))),
                                     vector(0.0057721566, 0.0031830989, 0.0075205980));
    for (int side = 0; side < 2; side++) {
        const double sign = side ? 1 : -1;
        patch->flanks[side].volume = -sign * volume;
        patch->flanks[side].point = point_beside(patcher, widest, vector_scale(normal, sign * most_width));
    }
}

static tetmc_status find_patches(Patcher *patcher, tetmc_error *err) {
    Skin *skin = patcher->skin;
    TRY(skin_list_sides(skin, &patcher->sides, err));
    TRY(skin_index(skin, &patcher->tree, err));
    TRY(ALLOCATE(patcher->neighbours, skin->triangles.count, err));
    TRY(ALLOCATE(patcher->reached, skin->triangles.count, err));
    link_neighbours(patcher);
    patcher->centre = bounds_centre(patcher->tree.boxes[1]);
    for (int32_t seed = 0; seed < skin->triangles.count; seed++) {
        if (patcher->reached[seed]) continue;
        Patch patch = {0};
        if (patcher->earlier) patch = patcher->earlier[skin->triangles.items[seed].patch];
        TRY(gather(patcher, seed, err));
        measure(patcher, &patch);
        TRY(APPEND(skin->patches, patch, err));
    }
    return TETMC_OK;
}

tetmc_status skin_find_patches(Skin *skin, tetmc_error *err) {
    Patcher patcher = {.skin = skin, .earlier = skin->patches.items};
    memset(&skin->patches, 0, sizeof skin->patches);
    const tetmc_status status = find_patches(&patcher, err);
    free(patcher.sides.items);
    bounds_tree_free(&patcher.tree);
    free(patcher.neighbours);
    free(patcher.reached);
    free(patcher.members.items);
    free(patcher.earlier);
    return status;
}
