/* Faults that would keep a skin from being filled: triangles in each other's way, and leaks. */
#include "meshing/skin.h"

static bool has_corner(Polygon triangle, int32_t node) {
    return triangle.corners[0] == node || triangle.corners[1] == node || triangle.corners[2] == node;
}

/* Only an edge that shares no node with the other triangle can pass through it. */
static bool pierces(Polygon triangle, Polygon other) {
    for (int k = 0; k < 3; k++) {
        if (has_corner(other, triangle.corners[k]) || has_corner(other, triangle.corners[(k + 1) % 3]))
            continue;
        const Vector start = polygon_point(triangle, k),
                     edge = vector_sub(polygon_point(triangle, k + 1), start);
        /* An edge in the other's plane is off it by rounding alone. */
        const double clear = 1e-10 * vector_length(edge) + 1e-14 * vector_length(start);
        if (polygon_pierced_at(other, start, edge, clear) >= 0) return true;
    }
    return false;
}

bool triangles_clash(Polygon first, Polygon second, double gap) {
    int shared = 0;
    for (int k = 0; k < 3; k++) shared += has_corner(second, first.corners[k]);
    if (shared > 1) return shared == 3;
    if (pierces(first, second) || pierces(second, first)) return true;
    if (shared || gap == 0 || polygon_is_clear_of(first, second, gap) ||
        polygon_is_clear_of(second, first, gap))
        return false;
    /* Triangles in one plane may be as near as they like: there is no space between them to fill. */
    const Vector across = vector_cross(vector_unit(polygon_area(first)), vector_unit(polygon_area(second)));
    const double height = vector_dot(vector_unit(polygon_area(first)),
                                     vector_sub(polygon_point(second, 0), polygon_point(first, 0)));
    if (vector_length(across) < 1e-9 && fabs(height) < 1e-6 * gap) return false;
    return polygons_approach(first, second).distance < gap;
}

tetmc_status skin_find_crossing(const Skin *skin, int32_t triangles[2], tetmc_error *err) {
    triangles[0] = triangles[1] = -1;
    BoundsTree tree = {0};
    const tetmc_status status = skin_index(skin, &tree, err);
    for (int32_t i = 0; status == TETMC_OK && i < skin->triangles.count && triangles[0] < 0; i++) {
        BoundsSearch search = bounds_search(&tree, polygon_bounds(skin_polygon(skin, i)));
        for (int32_t other; (other = bounds_search_next(&search)) >= 0;)
            if (other > i && triangles_clash(skin_polygon(skin, i), skin_polygon(skin, other), 0))
                triangles[0] = i, triangles[1] = other;
    }
    bounds_tree_free(&tree);
    return status;
}

static int32_t flank_label(const Skin *skin, const Side *sides, int32_t flank) {
    return skin->patches.items[skin->triangles.items[sides[flank / 2].triangle].patch]
        .flanks[flank % 2]
        .label;
}

/* Each wedge of space at an edge lies between two flanks, so each label is there an even number of times. */
static bool leaks_at(const Skin *skin, const Side *sides, int32_t count) {
    for (int32_t flank = 0; flank < 2 * count; flank++) {
        int32_t alike = 0;
        for (int32_t other = 0; other < 2 * count; other++)
            alike += flank_label(skin, sides, other) == flank_label(skin, sides, flank);
        if (alike % 2) return true;
    }
    return false;
}

tetmc_status skin_find_leak(const Skin *skin, int32_t *triangle, tetmc_error *err) {
    *triangle = -1;
    Sides sides = {0};
    const tetmc_status status = skin_list_sides(skin, &sides, err);
    for (int32_t first = 0, count; status == TETMC_OK && first < sides.count; first += count) {
        count = sides_at_edge(&sides, first);
        if (leaks_at(skin, &sides.items[first], count)) *triangle = sides.items[first].triangle;
    }
    free(sides.items);
    return status;
}
