#include "meshing/plc.h"

#include "meshing/point_set.h"

tetmc_status plc_begin_facet(Plc *plc, Location origin, tetmc_error *err) {
    const Facet facet = {
        .polygons = {plc->polygons.count, 0}, .holes = {plc->facet_holes.count, 0}, .origin = origin};
    return APPEND(plc->facets, facet, err);
}

tetmc_status plc_add_polygon(Plc *plc, const int32_t *corners, int32_t count, tetmc_error *err) {
    const Span span = {plc->corners.count, count};
    for (int32_t i = 0; i < count; i++) TRY(APPEND(plc->corners, corners[i], err));
    plc->facets.items[plc->facets.count - 1].polygons.count++;
    return APPEND(plc->polygons, span, err);
}

tetmc_status plc_add_facet_hole(Plc *plc, Vector point, tetmc_error *err) {
    plc->facets.items[plc->facets.count - 1].holes.count++;
    return APPEND(plc->facet_holes, point, err);
}

tetmc_status plc_add_face(Plc *plc, const int32_t *corners, int32_t count, Location origin,
                          tetmc_error *err) {
    TRY(plc_begin_facet(plc, origin, err));
    return plc_add_polygon(plc, corners, count, err);
}

static tetmc_status copy_facet(const Plc *part, Facet facet, PointSet *nodes, Plc *plc, tetmc_error *err) {
    TRY(plc_begin_facet(plc, facet.origin, err));
    for (int32_t i = 0; i < facet.polygons.count; i++) {
        const Span span = part->polygons.items[facet.polygons.first + i];
        TRY(plc_add_polygon(plc, part->corners.items + span.first, span.count, err));
        for (int32_t k = plc->corners.count - span.count; k < plc->corners.count; k++)
            TRY(point_set_add(nodes, part->nodes.items[plc->corners.items[k]], &plc->corners.items[k], err));
    }
    for (int32_t i = 0; i < facet.holes.count; i++)
        TRY(plc_add_facet_hole(plc, part->facet_holes.items[facet.holes.first + i], err));
    return TETMC_OK;
}

tetmc_status plc_weld(const Plc *const *parts, int32_t part_count, Plc *plc, tetmc_error *err) {
    Bounds bounds = bounds_empty();
    for (int32_t p = 0; p < part_count; p++)
        for (int32_t i = 0; i < parts[p]->corners.count; i++)
            bounds_include(&bounds, parts[p]->nodes.items[parts[p]->corners.items[i]]);
    PointSet nodes = point_set_begin(&plc->nodes, bounds);
    tetmc_status status = TETMC_OK;
    for (int32_t p = 0; p < part_count; p++)
        for (int32_t i = 0; i < parts[p]->facets.count && status == TETMC_OK; i++)
            status = copy_facet(parts[p], parts[p]->facets.items[i], &nodes, plc, err);
    point_set_end(&nodes);
    return status;
}

static void print_point(FILE *stream, int32_t number, Vector point) {
    fprintf(stream, "%d %.17g %.17g %.17g", number, point.x, point.y, point.z);
}

static void print_points(FILE *stream, const VectorList *points, Span span) {
    for (int32_t i = 0; i < span.count; i++) {
        print_point(stream, i + 1, points->items[span.first + i]);
        fputc('\n', stream);
    }
}

static void print_facet(FILE *stream, const Plc *plc, Facet facet) {
    /* TetGen cuts long lines, but reads a polygon's corners from as many lines as it takes. */
    enum { CORNERS_PER_LINE = 32 };
    fprintf(stream, "%d %d\n", facet.polygons.count, facet.holes.count);
    for (int32_t polygon = facet.polygons.first; polygon < facet.polygons.first + facet.polygons.count;
         polygon++) {
        const int32_t count = plc->polygons.items[polygon].count;
        fprintf(stream, "%d", count);
        for (int32_t k = 0; k < count; k++)
            fprintf(stream, "%c%d", k && k % CORNERS_PER_LINE == 0 ? '\n' : ' ',
                    plc_node(plc, polygon, k) + 1);
        fputc('\n', stream);
    }
    print_points(stream, &plc->facet_holes, facet.holes);
}

static void print_seeds(FILE *stream, const SeedList *seeds, bool hollow) {
    int32_t count = 0;
    for (int32_t i = 0; i < seeds->count; i++) count += seeds->items[i].hollow == hollow;
    fprintf(stream, "# %s\n%d\n", hollow ? "holes" : "regions: number, point, label, largest volume", count);
    for (int32_t i = 0, number = 0; i < seeds->count; i++) {
        const Seed *seed = &seeds->items[i];
        if (seed->hollow != hollow) continue;
        print_point(stream, ++number, seed->point);
        if (!hollow) fprintf(stream, " %d %.17g", seed->label, seed->max_volume > 0 ? seed->max_volume : -1);
        fputc('\n', stream);
    }
}

void plc_print(FILE *stream, const Plc *plc, const SeedList *seeds) {
    fprintf(stream, "# nodes, in mm\n%d 3 0 0\n", plc->nodes.count);
    print_points(stream, &plc->nodes, (Span){0, plc->nodes.count});
    fprintf(stream, "# facets\n%d 0\n", plc->facets.count);
    for (int32_t i = 0; i < plc->facets.count; i++) print_facet(stream, plc, plc->facets.items[i]);
    print_seeds(stream, seeds, true);
    print_seeds(stream, seeds, false);
}

void plc_free(Plc *plc) {
    free(plc->nodes.items);
    free(plc->facet_holes.items);
    free(plc->corners.items);
    free(plc->polygons.items);
    free(plc->facets.items);
    *plc = (Plc){0};
}
