/* Nested closed surfaces. Regions are numbered in the order of the files, and within a file from the largest.
 */
#include "base/disjoint_sets.h"
#include "meshing/model_readers.h"

#include <stdio.h>

typedef struct {
    Plc surface;
    int32_t *pieces;   /* Sets of nodes that triangles connect. */
    int32_t *solid_of; /* For the node that names a piece: 1 + its solid's index. */
} ShellFile;

/* A surface that encloses another has the larger box; equal boxes keep their order. */
static int by_falling_size(const void *left, const void *right) {
    const Solid *a = left, *b = right;
    const double first = bounds_diagonal(plc_bounds(&a->surface)),
                 second = bounds_diagonal(plc_bounds(&b->surface));
    return first != second ? (first < second) - (first > second) : a->label - b->label;
}

static tetmc_status copy_triangle(const Plc *from, int32_t triangle, Plc *to, tetmc_error *err) {
    const int32_t first = to->nodes.count;
    for (int k = 0; k < 3; k++) TRY(APPEND(to->nodes, plc_point(from, triangle, k), err));
    return plc_add_face(to, (int32_t[]){first, first + 1, first + 2}, 3, from->facets.items[triangle].origin,
                        err);
}

static tetmc_status split_into_solids(ShellFile *file, const char *path, SolidList *solids,
                                      tetmc_error *err) {
    const Plc *surface = &file->surface;
    TRY(sets_create(&file->pieces, surface->nodes.count, err));
    TRY(ALLOCATE(file->solid_of, surface->nodes.count, err));
    for (int32_t i = 0; i < surface->facets.count; i++)
        for (int k = 1; k < 3; k++) sets_join(file->pieces, plc_node(surface, i, 0), plc_node(surface, i, k));
    for (int32_t i = 0; i < surface->facets.count; i++) {
        int32_t *solid = &file->solid_of[sets_find(file->pieces, plc_node(surface, i, 0))];
        if (!*solid) {
            if (solids->count == MAX_SOLIDS)
                return BAD_INPUT(err, IN_FILE(path), "make them one region, as a [surface] of a shapes file",
                                 "there are more than %d separate surfaces", MAX_SOLIDS);
            TRY(APPEND(*solids, ((Solid){.label = solids->count + 1, .origin = IN_FILE(path)}), err));
            *solid = solids->count;
        }
        TRY(copy_triangle(surface, i, &solids->items[*solid - 1].surface, err));
    }
    return TETMC_OK;
}

static tetmc_status add_file(ShellFile *file, const char *path, double scale, Model *model,
                             tetmc_error *err) {
    SolidList *solids = &model->solids;
    const int32_t first = solids->count;
    TRY(surface_read(path, scale, &file->surface, err));
    TRY(split_into_solids(file, path, solids, err));
    qsort(solids->items + first, solids->count - first, sizeof(Solid), by_falling_size);
    char name[64];
    surface_name(path, name, sizeof name);
    for (int32_t i = first; i < solids->count; i++) {
        Solid *solid = &solids->items[i];
        solid->label = i + 1;
        snprintf(solid->title, sizeof solid->title, "surface %d (%s)", solid->label, name);
        TRY(model_add_region(model, solid->label, name, err));
    }
    return TETMC_OK;
}

tetmc_status shells_read(const char *const *paths, int count, double scale, Model *model, tetmc_error *err) {
    for (int i = 0; i < count; i++) {
        ShellFile file = {0};
        const tetmc_status status = add_file(&file, paths[i], scale, model, err);
        plc_free(&file.surface);
        free(file.pieces);
        free(file.solid_of);
        TRY(status);
    }
    qsort(model->solids.items, model->solids.count, sizeof(Solid), by_falling_size);
    const Plc *parts[MAX_SOLIDS];
    for (int32_t i = 0; i < model->solids.count; i++) parts[i] = &model->solids.items[i].surface;
    return plc_weld(parts, model->solids.count, &model->plc, err);
}
