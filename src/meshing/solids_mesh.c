#include "meshing/solids_mesh.h"

#include "meshing/outline.h"
#include "meshing/skin_fill.h"

enum { ATTEMPTS = 6, SLOW_ATTEMPTS = 2 };

static void warn_of_grazes(const Model *model, const GrazeList *grazes, const tetmc_log *log) {
    const Graze *told = NULL;
    for (const Graze *graze = grazes->items; graze < grazes->items + grazes->count; graze++) {
        if (graze->approach.distance > 0 || graze->solids_cross) continue;
        /* The grazes of two solids are listed together. */
        if (told && told->solids[0] + told->solids[1] == graze->solids[0] + graze->solids[1] &&
            abs(told->solids[0] - told->solids[1]) == abs(graze->solids[0] - graze->solids[1]))
            continue;
        const Vector at = (told = graze)->approach.points[0];
        log_warn(log,
                 "the facets of %s and %s cut into each other by up to %.2g mm near (%g, %g, %g), though the "
                 "shapes do not; leave a wider gap between them",
                 model->solids.items[graze->solids[0]].title, model->solids.items[graze->solids[1]].title,
                 graze->clearance, at.x, at.y, at.z);
    }
}

static tetmc_status attempt_shapes(Model *model, Outline *outline, double twist, Mesh **mesh,
                                   TetgenInput *input, Setback *setback, tetmc_error *err) {
    *setback = SETBACK_NONE;
    TRY(outline_shapes(outline, model, twist, err));
    const tetmc_status status = outline_check(outline, model, err);
    if (status == TETMC_BAD_INPUT) *setback = SETBACK_QUICK;
    TRY(status);
    TRY(fates_check(&model->solids, outline->fates, NULL, err));
    return skin_fill(model, &outline->skin, mesh, input, setback, err);
}

tetmc_status solids_mesh_shapes(Model *model, const tetmc_log *log, Mesh **mesh, TetgenInput *input,
                                tetmc_error *err) {
    bool any_curved = false;
    for (int32_t i = 0; i < model->solids.count; i++)
        any_curved |= model->solids.items[i].form.kind != FORM_NONE;
    Outline outline = {0};
    tetmc_status status = TETMC_OK;
    for (int attempt = 0, slow = 0; attempt < ATTEMPTS && slow < SLOW_ATTEMPTS; attempt++) {
        Setback setback;
        /* Steps of the golden ratio never repeat a twist. */
        status = attempt_shapes(model, &outline, fmod(0.618034 * attempt, 1), mesh, input, &setback, err);
        if (setback == SETBACK_NONE || !any_curved) break;
        slow += setback == SETBACK_SLOW;
    }
    if (status == TETMC_OK) {
        warn_of_grazes(model, &outline.grazes, log);
        status = fates_check(&model->solids, outline.fates, log, err);
    }
    outline_free(&outline);
    return status;
}

tetmc_status solids_mesh_shells(Model *model, const tetmc_log *log, Mesh **mesh, TetgenInput *input,
                                tetmc_error *err) {
    Outline outline = {0};
    Setback setback;
    tetmc_status status = outline_shells(&outline, model, err);
    if (status == TETMC_OK) status = fates_check(&model->solids, outline.fates, log, err);
    if (status == TETMC_OK) status = skin_fill(model, &outline.skin, mesh, input, &setback, err);
    outline_free(&outline);
    return status;
}
