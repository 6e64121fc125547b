/* Parallel rays cross the solid, and the length that it keeps of each is exact, however thin the region.
 * Several evenly spread sets of rays give a mean and its error. */
#include "meshing/true_volume.h"

enum { SETS = 8, FEWEST_RAYS = 512, USUAL_RAYS = 4096, MOST_RAYS = 131072 };

/* Relative errors: that which is aimed for, and that which is worth more than the usual rays. */
static const double fine_error = 2e-4, rough_error = 1.5e-3;

/* Where a ray enters or leaves a solid. */
typedef struct {
    double at;
    int32_t solid;
} Passage;

typedef struct {
    const SolidList *solids;
    BoundsTree tree;
    bool *inside; /* By solid. All false between rays. */
    LIST(Passage) passages;
    Vector corner, edges[3]; /* A box around all that the solid in hand can keep. */
} Measurer;

static tetmc_status add_passages(Measurer *measurer, int32_t index, Vector start, Vector step,
                                 tetmc_error *err) {
    const Solid *solid = &measurer->solids->items[index];
    double ends[2];
    if (solid->form.kind) {
        for (int k = form_chord(&solid->form, start, step, ends) ? 0 : 2; k < 2; k++)
            TRY(APPEND(measurer->passages, ((Passage){ends[k], index}), err));
        return TETMC_OK;
    }
    /* The ray is lengthened until both its ends are outside the solid. */
    const double more = 1 + bounds_diagonal(solid->bounds) / vector_length(step);
    const Vector far_start = vector_step(start, step, -more), far_step = vector_scale(step, 2 * more + 1);
    const int32_t before = measurer->passages.count;
    BoundsSearch search = bounds_search_along(&solid->faces, far_start, far_step);
    for (int32_t face; (face = bounds_search_next(&search)) >= 0;) {
        const double share = polygon_pierced_at(plc_polygon(&solid->surface, face), far_start, far_step, 0);
        if (share >= 0)
            TRY(APPEND(measurer->passages, ((Passage){share * (2 * more + 1) - more, index}), err));
    }
    /* Rounding may count a ray through an edge twice, or not at all. */
    if ((measurer->passages.count - before) % 2) measurer->passages.count = before;
    return TETMC_OK;
}

static int by_place(const void *left, const void *right) {
    const Passage *a = left, *b = right;
    return (a->at > b->at) - (a->at < b->at);
}

/* Adds to `kept` the share of the step that solid `own` keeps, and widens `bounds` to hold it. */
static tetmc_status trace(Measurer *measurer, int32_t own, Vector start, Vector step, double *kept,
                          Bounds *bounds, tetmc_error *err) {
    const Solid *solids = measurer->solids->items;
    measurer->passages.count = 0;
    TRY(add_passages(measurer, own, start, step, err));
    if (!measurer->passages.count) return TETMC_OK;
    BoundsSearch search = bounds_search_along(&measurer->tree, start, step);
    for (int32_t other; (other = bounds_search_next(&search)) >= 0;)
        if (other > own || (other == 0 && own != 0)) TRY(add_passages(measurer, other, start, step, err));
    Passage *passages = measurer->passages.items;
    qsort(passages, measurer->passages.count, sizeof *passages, by_place);
    int32_t covers[2] = {0, 0}; /* Later solids here: those that the body cuts, and those that it does not. */
    for (int32_t i = 0; i < measurer->passages.count; i++) {
        const bool in_body = measurer->inside[0];
        if (measurer->inside[own] && !covers[1] &&
            (in_body ? !covers[0] : solids[own].reach == REACH_ANYWHERE) &&
            passages[i].at > passages[i - 1].at + 1e-12) {
            *kept += passages[i].at - passages[i - 1].at;
            bounds_include(bounds, vector_step(start, step, passages[i - 1].at));
            bounds_include(bounds, vector_step(start, step, passages[i].at));
        }
        const int32_t solid = passages[i].solid;
        measurer->inside[solid] ^= true;
        if (solid > own) covers[solids[solid].reach == REACH_ANYWHERE] += measurer->inside[solid] ? 1 : -1;
    }
    return TETMC_OK;
}

/* Along a cylinder's own axes, so that the rays cross a thin vessel and few miss it. False if it is empty. */
static bool choose_box(Measurer *measurer, const Solid *solid) {
    const Form frame = solid->form.kind ? solid->form
                                        : form_ellipsoid(bounds_centre(solid->bounds),
                                                         vector_scale(bounds_size(solid->bounds), 0.5));
    const Bounds limits = solid->reach == REACH_ANYWHERE ? solid->bounds : measurer->solids->items[0].bounds;
    Bounds own = bounds_empty();
    for (int corner = 0; corner < 8; corner++)
        bounds_include(&own, form_own(&frame, bounds_corner(limits, corner)));
    for (int k = 0; k < 3; k++) {
        own.lower.axis[k] = fmax(own.lower.axis[k], -1);
        const double length = fmin(own.upper.axis[k], 1) - own.lower.axis[k];
        if (!(length > 0)) return false;
        measurer->edges[k] = vector_scale(frame.axes[k], length * frame.half.axis[k]);
    }
    measurer->corner = form_place(&frame, own.lower);
    return true;
}

static tetmc_status measure(Measurer *measurer, int32_t index, TrueVolume *found, tetmc_error *err) {
    /* The rays lean, so that none runs along a thin wall. They start at the points of Roberts' sequence. */
    const double leans[2] = {0.2113, 0.1379}, strides[2] = {0.7548776662466927, 0.5698402909980532};
    *found = (TrueVolume){.measured = true, .bounds = bounds_empty()};
    if (!choose_box(measurer, &measurer->solids->items[index])) return TETMC_OK;
    const Vector *edges = measurer->edges;
    const Vector step = vector_step(vector_step(edges[2], edges[0], leans[0]), edges[1], leans[1]);
    const double swept =
        (1 + leans[0]) * (1 + leans[1]) * fabs(vector_dot(vector_cross(edges[0], edges[1]), edges[2]));
    double kept[SETS] = {0};
    for (int32_t done = 0, rays = FEWEST_RAYS; rays <= MOST_RAYS; done = rays, rays *= 2) {
        double sum = 0, squares = 0;
        for (int set = 0; set < SETS; set++) {
            for (int32_t ray = done; ray < rays; ray++) {
                Vector start = measurer->corner;
                for (int k = 0; k < 2; k++) {
                    const double place = sqrt(2.5 + 7 * set + 61 * k) + ray * strides[k];
                    start = vector_step(start, edges[k], (place - floor(place)) * (1 + leans[k]) - leans[k]);
                }
                TRY(trace(measurer, index, start, step, &kept[set], &found->bounds, err));
            }
            sum += kept[set];
            squares += kept[set] * kept[set];
        }
        found->volume = swept * sum / SETS / rays;
        found->error = swept * sqrt(fmax(0, squares - sum * sum / SETS) / (SETS * (SETS - 1))) / rays;
        if (found->error < fine_error * found->volume ||
            (rays >= USUAL_RAYS && found->error <= rough_error * found->volume))
            break;
    }
    return TETMC_OK;
}

static bool is_near_a_curve(const Measurer *measurer, int32_t index) {
    const Solid *solids = measurer->solids->items;
    BoundsSearch search = bounds_search(&measurer->tree, solids[index].bounds);
    for (int32_t other; (other = bounds_search_next(&search)) >= 0;)
        if (solids[other].form.kind && (other >= index || other == 0)) return true;
    return false;
}

tetmc_status true_volumes_measure(const SolidList *solids, TrueVolume *volumes, tetmc_error *err) {
    Measurer measurer = {.solids = solids};
    tetmc_status status = solids_index(solids, &measurer.tree, err);
    if (status == TETMC_OK) status = ALLOCATE(measurer.inside, solids->count, err);
    for (int32_t i = 0; i < solids->count && status == TETMC_OK; i++) {
        volumes[i] = (TrueVolume){.bounds = solids->items[i].bounds};
        if (solids->items[i].label && is_near_a_curve(&measurer, i))
            status = measure(&measurer, i, &volumes[i], err);
    }
    bounds_tree_free(&measurer.tree);
    free(measurer.inside);
    free(measurer.passages.items);
    return status;
}
