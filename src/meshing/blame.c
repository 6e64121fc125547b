#include "meshing/blame.h"

/* The solids of a file of surfaces have no line of their own. */
static const Solid *solid_from(const SolidList *solids, Location origin) {
    for (const Solid *solid = solids->items; solid < solids->items + solids->count; solid++)
        if (solid->origin.file == origin.file && (!solid->origin.line || solid->origin.line == origin.line))
            return solid;
    return solids->items;
}

Blame blame_at(const Model *model, Polygon triangle, Location origin) {
    const SolidList *solids = &model->solids;
    const Solid *own = solid_from(solids, origin), *beside = NULL;
    Approach nearest = {.points = {polygon_centre(triangle)}, .distance = INFINITY};
    for (const Solid *solid = solids->items; solid < solids->items + solids->count; solid++)
        for (int32_t face = 0; solid != own && face < solid->surface.polygons.count; face++) {
            const Approach approach = polygons_approach(triangle, plc_polygon(&solid->surface, face));
            if (approach.distance < nearest.distance) nearest = approach, beside = solid;
        }
    Blame blame = {.origin = origin};
    const Vector at = nearest.points[0];
    snprintf(blame.text, sizeof blame.text, "at (%g, %g, %g) on %s%s%s", at.x, at.y, at.z, own->title,
             beside ? " beside " : "", beside ? beside->title : "");
    return blame;
}
