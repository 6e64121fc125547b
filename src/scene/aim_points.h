/* Points spread over what a run is aimed at, from which a pilot sends light backwards. */
#ifndef TETMC_SCENE_AIM_POINTS_H
#define TETMC_SCENE_AIM_POINTS_H

#include "scene/scene.h"

typedef struct {
    Vector lower, upper; /* From the mesh's centre. */
} Extent;

static inline Extent extent_overlap(Extent a, Extent b) {
    for (int k = 0; k < 3; k++) {
        a.lower.axis[k] = fmax(a.lower.axis[k], b.lower.axis[k]);
        a.upper.axis[k] = fmin(a.upper.axis[k], b.upper.axis[k]);
    }
    return a;
}

#define EMPTY_EXTENT ((Extent){{{INFINITY, INFINITY, INFINITY}}, {{-INFINITY, -INFINITY, -INFINITY}}})

static inline Extent extent_with(Extent extent, Vector p) {
    for (int k = 0; k < 3; k++) {
        extent.lower.axis[k] = fmin(extent.lower.axis[k], p.axis[k]);
        extent.upper.axis[k] = fmax(extent.upper.axis[k], p.axis[k]);
    }
    return extent;
}

static inline Extent extent_widened(Extent extent, double margin) {
    const Vector all = vector(margin, margin, margin);
    return (Extent){vector_sub(extent.lower, all), vector_add(extent.upper, all)};
}

static inline double distance_to(Extent extent, Vector p) {
    Vector gap;
    for (int k = 0; k < 3; k++)
        gap.axis[k] = fmax(0, fmax(extent.lower.axis[k] - p.axis[k], p.axis[k] - extent.upper.axis[k]));
    return vector_length(gap);
}

/* About where the dye that glows is nearest to the sources. */
Vector aim_nearest_dye(const Scene *scene, Extent sources);

/* Fills `points` with up to `most` that are uniform over the part of a detector's surface, or of a region,
 * that lies within `extent`. `index` counts among the scene's detectors or regions. */
tetmc_status aim_points_sample(const Scene *scene, bool of_region, int index, Extent extent, Emission *points,
                               size_t most, size_t *count, tetmc_error *err);

#endif
