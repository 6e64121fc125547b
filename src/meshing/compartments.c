#include "meshing/compartments.h"

/* The radius of the largest ball in a tet. */
static double inradius(const Vector corners[4]) {
    double twice_area = 0;
    for (int k = 0; k < 4; k++)
        twice_area += vector_length(vector_cross(vector_sub(corners[(k + 1) % 4], corners[k]),
                                                 vector_sub(corners[(k + 2) % 4], corners[k])));
    return 6 * fabs(corners_volume(corners)) / twice_area;
}

tetmc_status compartments_find(TetSoup *rough, Compartments *compartments, tetmc_error *err) {
    for (int32_t tet = 0; tet < rough->tet_count; tet++) {
        const int32_t number = rough->labels[tet];
        if (number < 0 || number > rough->tet_count)
            return FAILURE(err, NOWHERE, "use TetGen 1.5 or later", "TetGen did not number the regions");
        if (number > compartments->count) compartments->count = number;
    }
    for (int32_t tet = 0; tet < rough->tet_count; tet++)
        if (!rough->labels[tet]) rough->labels[tet] = ++compartments->count;
    TRY(ALLOCATE(compartments->items, compartments->count, err));
    for (int32_t tet = 0; tet < rough->tet_count; tet++) {
        Compartment *compartment = &compartments->items[rough->labels[tet] - 1];
        Vector corners[4];
        tet_soup_corners(rough, tet, corners);
        compartment->volume += fabs(corners_volume(corners));
        const double depth = inradius(corners);
        if (depth < compartment->depth) continue;
        compartment->depth = depth;
        compartment->seed.point = corners_centre(corners);
    }
    return TETMC_OK;
}

static bool tet_holds(const TetSoup *soup, int32_t tet, Vector point) {
    Vector corners[4];
    tet_soup_corners(soup, tet, corners);
    const double whole = corners_volume(corners);
    for (int k = 0; k < 4; k++) {
        const Vector corner = corners[k];
        corners[k] = point;
        if (!(corners_volume(corners) / whole >= -1e-9)) return false;
        corners[k] = corner;
    }
    return true;
}

static tetmc_status plant(Compartments *compartments, const TetSoup *rough, const Seed *seed,
                          const char *path, tetmc_error *err) {
    const Location at = {path, seed->line};
    Compartment *home = NULL;
    for (int32_t tet = 0; tet < rough->tet_count; tet++) {
        if (!tet_holds(rough, tet, seed->point)) continue;
        Compartment *found = &compartments->items[rough->labels[tet] - 1];
        if (home && home != found)
            return BAD_INPUT(err, at, "move it into one of them",
                             "this seed lies on a facet between two regions");
        home = found;
    }
    if (!home && seed->hollow) return TETMC_OK;
    if (!home)
        return BAD_INPUT(err, at, "move it inside, or add the facet that is missing around the region",
                         "the seed of region %d lies in no closed space", seed->label);
    if (home->labelled && (home->seed.hollow != seed->hollow || home->seed.label != seed->label))
        return BAD_INPUT(err, at, "move one of them, or add the facet that is missing between them",
                         "this seed and that on line %ld lie in the same closed space", home->seed.line);
    const Vector well_inside = home->seed.point;
    home->seed = *seed;
    home->seed.point = well_inside;
    home->labelled = true;
    return TETMC_OK;
}

tetmc_status compartments_label_by_seeds(Compartments *compartments, const TetSoup *rough, const Model *model,
                                         const tetmc_log *log, tetmc_error *err) {
    int32_t highest = 0;
    for (int32_t i = 0; i < model->seeds.count; i++) {
        const Seed *seed = &model->seeds.items[i];
        TRY(plant(compartments, rough, seed, model->path, err));
        if (seed->label > highest) highest = seed->label;
    }
    for (int32_t i = 0; i < compartments->count; i++) {
        Compartment *compartment = &compartments->items[i];
        if (compartment->labelled) continue;
        const Vector point = compartment->seed.point;
        compartment->seed.label = ++highest;
        if (compartments->count > 1)
            log_warn(log,
                     "the closed space of %g mm³ around (%g, %g, %g) has no region seed, and gets label %d",
                     compartment->volume, point.x, point.y, point.z, highest);
    }
    return TETMC_OK;
}
