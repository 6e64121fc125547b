#include "meshing/fates.h"

/* The last solid that holds the flank and reaches there owns it. */
static void label_flank(const SolidList *solids, const BoundsTree *tree, Flank *flank, Fate *fates) {
    int32_t holders[MAX_SOLIDS], count = 0, owner = -1;
    const bool in_body = solid_contains(solids->items, flank->point);
    BoundsSearch search = bounds_search(tree, (Bounds){flank->point, flank->point});
    for (int32_t s; (s = bounds_search_next(&search)) >= 0;) {
        if (!solid_contains(&solids->items[s], flank->point)) continue;
        holders[count++] = s;
        if (s > owner && (in_body || solids->items[s].reach == REACH_ANYWHERE)) owner = s;
    }
    flank->label = owner < 0 ? 0 : solids->items[owner].label;
    for (int32_t i = 0; i < count; i++) {
        Fate *fate = &fates[holders[i]];
        if (owner == holders[i]) {
            fate->kept += flank->volume;
            fate->survives = true;
        } else if (owner > holders[i]) {
            fate->covered += flank->volume;
            fate->cover = &solids->items[owner];
        } else {
            fate->cut_off += flank->volume;
        }
    }
}

tetmc_status fates_decide(const SolidList *solids, Skin *skin, Fate *fates, tetmc_error *err) {
    for (int32_t s = 0; s < solids->count; s++) fates[s] = (Fate){0};
    BoundsTree tree = {0};
    const tetmc_status status = solids_index(solids, &tree, err);
    for (int32_t i = 0; i < 2 * skin->patches.count && status == TETMC_OK; i++)
        label_flank(solids, &tree, &skin->patches.items[i / 2].flanks[i % 2], fates);
    bounds_tree_free(&tree);
    for (int32_t i = 0; i < skin->triangles.count; i++) {
        const Flank *flanks = skin->patches.items[skin->triangles.items[i].patch].flanks;
        if (flanks[0].label == flanks[1].label) skin->triangles.items[i].patch = SKIN_DROPPED;
    }
    skin_compact(skin);
    return status;
}

static tetmc_status check_fate(const Solid *solid, Fate fate, const Solid *body, const tetmc_log *log,
                               tetmc_error *err) {
    if (!fate.survives && fate.cover && !solid->may_vanish)
        return BAD_INPUT(err, solid->origin,
                         "list the outer shape first, since later ones cover earlier ones",
                         "nothing is left of %s: %s covers it", solid->title, fate.cover->title);
    if (!fate.survives && !fate.cover) {
        const Bounds box = body->form.kind ? form_bounds(&body->form) : body->bounds;
        return BAD_INPUT(err, solid->origin, "check its position and units",
                         "%s lies outside the body, %s, which spans x %g to %g, y %g to %g and z %g to %g mm",
                         solid->title, body->title, box.lower.x, box.upper.x, box.lower.y, box.upper.y,
                         box.lower.z, box.upper.z);
    }
    const double share = fate.cut_off / (fate.kept + fate.covered + fate.cut_off);
    if (solid->reach == REACH_CUT_WARNING && share > 0.005)
        log_warn(log,
                 "%.0f%% of %s lies outside the body and is cut off; say `outside = cut` or `outside = keep`",
                 100 * share, solid->title);
    return TETMC_OK;
}

tetmc_status fates_check(const SolidList *solids, const Fate *fates, const tetmc_log *log, tetmc_error *err) {
    for (int32_t s = 0; s < solids->count; s++)
        TRY(check_fate(&solids->items[s], fates[s], solids->items, log, err));
    return TETMC_OK;
}
