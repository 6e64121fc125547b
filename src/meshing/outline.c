#include "meshing/outline.h"

#include "meshing/blame.h"
#include "meshing/imprint.h"

/* Facets are made smaller around a region until its volume is within this share of the true one. */
static const double volume_aim = 0.01;
/* The most sag of a shape larger than the whole model, as a share of the model's diagonal. */
static const double giant_sag = 1e-4;

/* No facets are made smaller for the sake of a volume once there are so many. */
enum { MOST_ROUNDS = 8, MANY_FACETS = 100000 };

/* A region should have what its solids truly keep. Where the rays cannot tell that from what the facets hold,
 * the facets are the better figure: they are exact for a whole shape. */
static void set_region_volumes(const Outline *outline, Model *model) {
    for (int32_t i = 0; i < model->regions.count; i++) model->regions.items[i].volume = 0;
    for (int32_t i = 0; i < model->solids.count; i++) {
        Region *region = model_region(model, model->solids.items[i].label);
        const TrueVolume truth = outline->volumes ? outline->volumes[i] : (TrueVolume){0};
        const double faceted = outline->fates[i].kept;
        const bool differs =
            truth.measured && fabs(truth.volume - faceted) > fmin(4 * truth.error, volume_aim * truth.volume);
        if (region) region->volume += differs ? truth.volume : faceted;
    }
}

static tetmc_status label_skin(Outline *outline, Model *model, tetmc_error *err) {
    if (!outline->fates) TRY(ALLOCATE(outline->fates, model->solids.count, err));
    TRY(skin_find_patches(&outline->skin, err));
    TRY(fates_decide(&model->solids, &outline->skin, outline->fates, err));
    set_region_volumes(outline, model);
    return TETMC_OK;
}

static tetmc_status make_skin(Outline *outline, Model *model, tetmc_error *err) {
    plc_free(&model->plc);
    skin_free(&outline->skin);
    TRY(imprint_solids(&model->solids, &model->plc, err));
    TRY(skin_from_plc(&model->plc, &outline->skin, err));
    TRY(label_skin(outline, model, err));
    TRY(skin_tidy(&outline->skin, &model->plc, err));
    return skin_find_patches(&outline->skin, err);
}

/* Chooses the cells of a solid's faces within `zone` that have at least this sag. Returns the largest sag. */
static double choose_cells(const Faceting *faceting, int32_t index, Bounds zone, double least_sag) {
    const Solid *solid = &faceting->solids->items[index];
    double largest = 0;
    if (!bounds_meet(&solid->bounds, &zone, 0)) return largest;
    for (int32_t face = 0; solid->form.kind && face < solid->surface.facets.count; face++) {
        /* The true surface may be in the zone though the face is not. */
        const double sag = solid->surface.facets.items[face].fit.sag;
        const Bounds own = polygon_bounds(plc_polygon(&solid->surface, face));
        if (!bounds_meet(&own, &zone, sag)) continue;
        largest = fmax(largest, sag);
        if (sag > least_sag)
            faceting_pattern(faceting, index)->chosen[faceting_cell(faceting, index, face)] = true;
    }
    return largest;
}

/* The model may see only a few facets of a far larger shape, such as the head under a patch of skin. */
static tetmc_status refine_giants(Faceting *faceting, tetmc_error *err) {
    const double diagonal = bounds_diagonal(faceting->extent);
    for (bool changed = true; changed;) {
        for (int32_t i = 0; i < faceting->solids->count; i++) {
            const Solid *solid = &faceting->solids->items[i];
            if (solid->form.kind && form_radius(&solid->form) > diagonal)
                choose_cells(faceting, i, faceting->extent, giant_sag * diagonal);
        }
        TRY(faceting_update(faceting, &changed, err));
    }
    return TETMC_OK;
}

static bool is_off(const Outline *outline, const Model *model, int32_t label) {
    const double asked = model_region(model, label)->volume;
    double made = 0;
    for (int32_t i = 0; i < 2 * outline->skin.patches.count; i++) {
        const Flank *flank = &outline->skin.patches.items[i / 2].flanks[i % 2];
        if (flank->label == label) made += flank->volume;
    }
    return fabs(made - asked) > volume_aim * asked;
}

/* Chooses the coarsest cells around each solid whose region has the wrong volume. */
static void choose_for_volumes(const Outline *outline, const Model *model, const Faceting *faceting) {
    const SolidList *solids = &model->solids;
    int32_t facets = 0;
    for (int32_t i = 0; i < solids->count; i++) facets += solids->items[i].surface.facets.count;
    for (int32_t i = 0; i < solids->count && facets < MANY_FACETS; i++) {
        const TrueVolume *kept = &outline->volumes[i];
        if (kept->volume == 0 || !is_off(outline, model, solids->items[i].label)) continue;
        /* No facets can give its volume to a coat that had to be widened. */
        const double coat = faceting->items[i].thinnest * form_radius(&solids->items[i].form);
        if (coat > 0 && coat < LEAST_CLEARANCE * bounds_diagonal(faceting->extent)) continue;
        const Bounds zone = bounds_widened(kept->bounds, 0.1 * bounds_diagonal(kept->bounds));
        double largest = 0;
        for (int32_t k = 0; k < solids->count; k++)
            largest = fmax(largest, choose_cells(faceting, k, zone, INFINITY));
        for (int32_t k = 0; k < solids->count; k++) choose_cells(faceting, k, zone, largest / 8);
    }
}

static tetmc_status facet_and_imprint(Outline *outline, Model *model, Faceting *faceting, tetmc_error *err) {
    TRY(refine_giants(faceting, err));
    bool changed = true;
    for (int round = 1; changed; round++) {
        TRY(grazes_clear(faceting, &outline->grazes, err));
        TRY(make_skin(outline, model, err));
        /* A skin that leaks has no volumes to go by. */
        int32_t leak;
        TRY(skin_find_leak(&outline->skin, &leak, err));
        if (leak < 0 && round < MOST_ROUNDS) choose_for_volumes(outline, model, faceting);
        TRY(faceting_update(faceting, &changed, err));
    }
    return TETMC_OK;
}

tetmc_status outline_shapes(Outline *outline, Model *model, double twist, tetmc_error *err) {
    if (!outline->volumes) {
        TRY(ALLOCATE(outline->volumes, model->solids.count, err));
        TRY(true_volumes_measure(&model->solids, outline->volumes, err));
    }
    Faceting faceting;
    tetmc_status status = faceting_begin(&faceting, &model->solids, twist, err);
    if (status == TETMC_OK) status = facet_and_imprint(outline, model, &faceting, err);
    faceting_free(&faceting);
    return status;
}

static tetmc_status refuse_crossing(const Outline *outline, const Model *model, tetmc_error *err) {
    int32_t found[2];
    TRY(skin_find_crossing(&outline->skin, found, err));
    if (found[0] < 0) return TETMC_OK;
    for (int k = 0; k < 2; k++) found[k] = outline->skin.triangles.items[found[k]].facet;
    return model_refuse_crossing(model, found, err);
}

tetmc_status outline_check(const Outline *outline, const Model *model, tetmc_error *err) {
    const Skin *skin = &outline->skin;
    int32_t found[2];
    TRY(skin_find_leak(skin, &found[0], err));
    if (found[0] < 0) TRY(skin_find_crossing(skin, found, err));
    if (found[0] < 0) return TETMC_OK;
    const Blame blame = blame_at(model, skin_polygon(skin, found[0]),
                                 model->plc.facets.items[skin->triangles.items[found[0]].facet].origin);
    return BAD_INPUT(err, blame.origin,
                     "move apart shapes that almost coincide, and mend a surface that crosses itself",
                     "the facets cross or leave a gap %s", blame.text);
}

tetmc_status outline_shells(Outline *outline, Model *model, tetmc_error *err) {
    for (int32_t i = 0; i < model->solids.count; i++) TRY(solid_index(&model->solids.items[i], err));
    TRY(skin_from_plc(&model->plc, &outline->skin, err));
    TRY(refuse_crossing(outline, model, err));
    TRY(label_skin(outline, model, err));
    return skin_find_patches(&outline->skin, err);
}

void outline_free(Outline *outline) {
    skin_free(&outline->skin);
    free(outline->fates);
    free(outline->volumes);
    free(outline->grazes.items);
    *outline = (Outline){0};
}
