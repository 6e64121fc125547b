#include "meshing/solid.h"

tetmc_status solid_make_box(Solid *solid, Bounds box, tetmc_error *err) {
    static const int32_t faces[6][4] = {{0, 2, 6, 4}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                        {2, 3, 7, 6}, {0, 1, 3, 2}, {4, 5, 7, 6}};
    solid->is_box = true;
    for (int corner = 0; corner < 8; corner++)
        TRY(APPEND(solid->surface.nodes, bounds_corner(box, corner), err));
    for (int face = 0; face < 6; face++)
        TRY(plc_add_face(&solid->surface, faces[face], 4, solid->origin, err));
    return solid_index(solid, err);
}

static Bounds face_bounds(const void *surface, int32_t face) {
    return polygon_bounds(plc_polygon(surface, face));
}

tetmc_status solid_index(Solid *solid, tetmc_error *err) {
    solid->bounds = plc_bounds(&solid->surface);
    if (solid->form.kind) solid->bounds = bounds_union(solid->bounds, form_bounds(&solid->form));
    return bounds_tree_build(&solid->faces, solid->surface.polygons.count, face_bounds, &solid->surface, err);
}

static Bounds solid_bounds(const void *solids, int32_t index) {
    return ((const Solid *)solids)[index].bounds;
}

tetmc_status solids_index(const SolidList *solids, BoundsTree *tree, tetmc_error *err) {
    return bounds_tree_build(tree, solids->count, solid_bounds, solids->items, err);
}

bool solid_contains(const Solid *solid, Vector point) {
    if (!bounds_meet(&solid->bounds, &(Bounds){point, point}, 0)) return false;
    /* A direction that no regular shape lines up with, so that the ray misses every edge. */
    const Vector ray =
        vector_scale(vector(0.5772156649, 0.3183098862, 0.7520598013), 2 * bounds_diagonal(solid->bounds));
    BoundsSearch search = bounds_search_along(&solid->faces, point, ray);
    bool inside = false;
    for (int32_t face; (face = bounds_search_next(&search)) >= 0;)
        inside ^= polygon_pierced_at(plc_polygon(&solid->surface, face), point, ray, 0) >= 0;
    return inside;
}

Bounds solids_extent(const SolidList *solids) {
    Bounds extent = solids->items[0].bounds;
    for (int32_t i = 1; i < solids->count; i++)
        if (solids->items[i].reach == REACH_ANYWHERE) extent = bounds_union(extent, solids->items[i].bounds);
    return extent;
}

void solids_free(SolidList *solids) {
    for (int32_t i = 0; i < solids->count; i++) {
        plc_free(&solids->items[i].surface);
        bounds_tree_free(&solids->items[i].faces);
    }
    free(solids->items);
    *solids = (SolidList){0};
}
