/* Counts evenly spread points in a box around each solid. */
#include "meshing/inlay.h"

#include <stdio.h>

enum { POINTS_IN_ALL = 1 << 21, FEWEST_POINTS = 1 << 14, MOST_POINTS = 1 << 17 };

/* A solid that has less of itself outside the body may only follow its surface. */
static const double notable_share = 0.01;

static bool is_within(const Solid *solid, Vector point) {
    return solid->form.kind ? form_height(&solid->form, point) < 0 : solid_contains(solid, point);
}

/* `offset` is in cells. */
static bool is_in_body(const Scan *scan, Vector point, Vector offset) {
    const Lattice *lattice = &scan->cells.lattice;
    Index at;
    for (int k = 0; k < 3; k++) {
        const double place = vector_dot(lattice_gradient(lattice, k), vector_sub(point, lattice->origin)) +
                             0.5 + offset.axis[k];
        if (!(place >= 0 && place < scan->extent.axis[k])) return false;
        at.axis[k] = (int32_t)fmin(place, lattice->size[k] - 1);
    }
    return label_is_meshed(labels_at(&scan->cells, at));
}

/* Within half a cell of the body's surface. */
static bool is_at_skin(const Scan *scan, Vector point, bool in_body) {
    for (int side = 0; side < 6; side++) {
        Vector offset = vector(0, 0, 0);
        offset.axis[side / 2] = side % 2 - 0.5;
        if (is_in_body(scan, point, offset) != in_body) return true;
    }
    return false;
}

static bool is_covered(const SolidList *solids, const BoundsTree *tree, int32_t own, Vector point) {
    BoundsSearch search = bounds_search(tree, (Bounds){point, point});
    for (int32_t other; (other = bounds_search_next(&search)) >= 0;)
        if (other > own && is_within(&solids->items[other], point)) return true;
    return false;
}

static Form box_of(Bounds bounds) {
    return form_ellipsoid(bounds_centre(bounds), vector_scale(bounds_size(bounds), 0.5));
}

static double box_volume(const Form *box) { return 8 * box->half.x * box->half.y * box->half.z; }

/* Of the part of solid `own` that lies in the box around a form. */
static InlayVolumes measure_in(const Scan *scan, const SolidList *solids, const BoundsTree *tree, int32_t own,
                               const Form *box) {
    /* Of Roberts' sequence. */
    static const double strides[3] = {0.8191725133961645, 0.6710436067037893, 0.5497004779019703};
    const int32_t count =
        (int32_t)fmin(fmax((double)POINTS_IN_ALL / solids->count, FEWEST_POINTS), MOST_POINTS);
    const double each = box_volume(box) / count;
    InlayVolumes found = {0};
    for (int32_t i = 0; i < count; i++) {
        Vector point;
        for (int k = 0; k < 3; k++) point.axis[k] = 2 * fmod(0.5 + i * strides[k], 1) - 1;
        point = form_place(box, point);
        if (!is_within(&solids->items[own], point)) continue;
        const bool in_body = is_in_body(scan, point, vector(0, 0, 0));
        found.whole += each;
        found.in_body += in_body * each;
        if (is_covered(solids, tree, own, point)) continue;
        found.kept += in_body * each;
        found.at_skin += is_at_skin(scan, point, in_body) * each;
    }
    return found;
}

static InlayVolumes measure(const Scan *scan, const SolidList *solids, const BoundsTree *tree, int32_t own) {
    const Solid *solid = &solids->items[own];
    const Form own_box = solid->form.kind ? solid->form : box_of(solid->bounds),
               scan_box = box_of(scan_bounds(scan));
    const InlayVolumes found = measure_in(scan, solids, tree, own, &own_box);
    if (box_volume(&own_box) <= box_volume(&scan_box)) return found;
    /* Few of those points were in the scan. */
    InlayVolumes closer = measure_in(scan, solids, tree, own, &scan_box);
    closer.whole = found.whole;
    return closer;
}

static tetmc_status check(const Scan *scan, const Solid *solid, InlayVolumes found, const tetmc_log *log,
                          tetmc_error *err) {
    const Bounds box = scan_bounds(scan);
    if (found.in_body == 0)
        return BAD_INPUT(
            err, solid->origin, "place it on labels other than 0, in the scan's world coordinates and in mm",
            "%s lies outside the body; the scan reaches from (%g, %g, %g) to (%g, %g, %g)", solid->title,
            box.lower.x, box.lower.y, box.lower.z, box.upper.x, box.upper.y, box.upper.z);
    if (found.kept == 0)
        log_warn(log, "%s is covered by later shapes; put it after them", solid->title);
    else if (solid->reach == REACH_CUT_WARNING && found.in_body < (1 - notable_share) * found.whole)
        log_warn(log, "%.3g%% of %s lies outside the body, and is cut; say `outside = cut` if that is meant",
                 100 * (1 - found.in_body / found.whole), solid->title);
    return TETMC_OK;
}

/* Cutting finds out only when the memory is full, which takes minutes. These counts are on the low side. */
static tetmc_status check_room(const Model *model, const Solid *solid, InlayVolumes found, tetmc_error *err) {
    if (found.kept == 0) return TETMC_OK;
    const double size = solid->label ? model_element_size(model, solid->label) : 0;
    const double within = size > 0 ? 3 * found.in_body / max_volume_for_edge(size) : 0;
    const double whole = fmax(found.whole, found.in_body);
    const double at_surface = inlay_tets_at_surface(solid, whole) * found.in_body / whole;
    const tetmc_status status = model_check_room(model, within + at_surface, err);
    if (status != TETMC_OK)
        snprintf(err->remedy, sizeof err->remedy, "give %s %s, or check the units", solid->title,
                 within > at_surface ? "a larger `element_size` or --size"
                                     : "fewer `segments` or more thickness");
    return status;
}

tetmc_status inlay_measure(const Scan *scan, const Model *model, const tetmc_log *log, InlayVolumes *volumes,
                           tetmc_error *err) {
    BoundsTree tree = {0};
    tetmc_status status = solids_index(&model->solids, &tree, err);
    for (int32_t i = 0; i < model->solids.count && status == TETMC_OK; i++) {
        volumes[i] = measure(scan, &model->solids, &tree, i);
        status = check(scan, &model->solids.items[i], volumes[i], log, err);
        if (status == TETMC_OK) status = check_room(model, &model->solids.items[i], volumes[i], err);
    }
    bounds_tree_free(&tree);
    return status;
}
