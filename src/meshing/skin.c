#include "meshing/skin.h"

/* A counting sort by the lower end, and then an insertion among the few sides that share it. */
static void sort_sides(const Skin *skin, int32_t *starts, Side *sides) {
    for (int pass = 0; pass < 2; pass++) {
        for (int32_t i = 0; i < skin->triangles.count; i++)
            for (int k = 0; k < 3; k++) {
                const int32_t *nodes = skin->triangles.items[i].nodes;
                const Side side = {segment_ascending(nodes[(k + 1) % 3], nodes[(k + 2) % 3]), i, k};
                if (pass == 0)
                    starts[side.ends.from + 1]++;
                else
                    sides[starts[side.ends.from]++] = side;
            }
        for (int32_t node = 0; node < skin->nodes.count && pass == 0; node++)
            starts[node + 1] += starts[node];
    }
    for (int32_t i = 1; i < 3 * skin->triangles.count; i++) {
        const Side side = sides[i];
        int32_t place = i;
        for (;
             place && sides[place - 1].ends.from == side.ends.from && sides[place - 1].ends.to > side.ends.to;
             place--)
            sides[place] = sides[place - 1];
        sides[place] = side;
    }
}

tetmc_status skin_list_sides(const Skin *skin, Sides *sides, tetmc_error *err) {
    free(sides->items);
    sides->count = 3 * skin->triangles.count;
    TRY(ALLOCATE(sides->items, sides->count, err));
    int32_t *starts;
    TRY(ALLOCATE(starts, skin->nodes.count + 1, err));
    sort_sides(skin, starts, sides->items);
    free(starts);
    return TETMC_OK;
}

int32_t sides_at_edge(const Sides *sides, int32_t first) {
    const Segment edge = sides->items[first].ends;
    int32_t end = first + 1;
    while (end < sides->count && sides->items[end].ends.to == edge.to &&
           sides->items[end].ends.from == edge.from)
        end++;
    return end - first;
}

void skin_compact(Skin *skin) {
    int32_t kept = 0;
    for (int32_t i = 0; i < skin->triangles.count; i++)
        if (skin->triangles.items[i].patch != SKIN_DROPPED)
            skin->triangles.items[kept++] = skin->triangles.items[i];
    skin->triangles.count = kept;
}

static void drop_repeats(Skin *skin, const Sides *sides) {
    for (int32_t first = 0, count; first < sides->count; first += count) {
        count = sides_at_edge(sides, first);
        for (int32_t i = first + 1; i < first + count; i++)
            for (int32_t earlier = first; earlier < i; earlier++)
                if (skin_apex(skin, sides->items[i]) == skin_apex(skin, sides->items[earlier]))
                    skin->triangles.items[sides->items[i].triangle].patch = SKIN_DROPPED;
    }
    skin_compact(skin);
}

tetmc_status skin_from_plc(const Plc *plc, Skin *skin, tetmc_error *err) {
    for (int32_t i = 0; i < plc->nodes.count; i++) TRY(APPEND(skin->nodes, plc->nodes.items[i], err));
    for (int32_t i = 0; i < plc->facets.count; i++) {
        const int32_t a = plc_node(plc, i, 0), b = plc_node(plc, i, 1), c = plc_node(plc, i, 2);
        if (a != b && b != c && c != a)
            TRY(APPEND(skin->triangles, ((SkinTriangle){.nodes = {a, b, c}, .facet = i}), err));
    }
    Sides sides = {0};
    const tetmc_status status = skin_list_sides(skin, &sides, err);
    if (status == TETMC_OK) drop_repeats(skin, &sides);
    free(sides.items);
    return status;
}

static Bounds triangle_bounds(const void *skin, int32_t triangle) {
    return polygon_bounds(skin_polygon(skin, triangle));
}

tetmc_status skin_index(const Skin *skin, BoundsTree *tree, tetmc_error *err) {
    return bounds_tree_build(tree, skin->triangles.count, triangle_bounds, skin, err);
}

void skin_free(Skin *skin) {
    free(skin->nodes.items);
    free(skin->triangles.items);
    free(skin->patches.items);
    *skin = (Skin){0};
}
