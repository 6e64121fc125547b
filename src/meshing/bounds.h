/* Boxes along the axes. */
#ifndef TETMC_MESHING_BOUNDS_H
#define TETMC_MESHING_BOUNDS_H

#include "transport/vector.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    Vector lower, upper;
} Bounds;

static inline Bounds bounds_empty(void) {
    return (Bounds){vector(INFINITY, INFINITY, INFINITY), vector(-INFINITY, -INFINITY, -INFINITY)};
}

static inline void bounds_include(Bounds *bounds, Vector point) {
    for (int k = 0; k < 3; k++) {
        bounds->lower.axis[k] = fmin(bounds->lower.axis[k], point.axis[k]);
        bounds->upper.axis[k] = fmax(bounds->upper.axis[k], point.axis[k]);
    }
}

static inline Bounds bounds_of(const Vector *points, int32_t count) {
    Bounds bounds = bounds_empty();
    for (int32_t i = 0; i < count; i++) bounds_include(&bounds, points[i]);
    return bounds;
}

static inline Bounds bounds_union(Bounds a, Bounds b) {
    for (int k = 0; k < 3; k++) {
        a.lower.axis[k] = fmin(a.lower.axis[k], b.lower.axis[k]);
        a.upper.axis[k] = fmax(a.upper.axis[k], b.upper.axis[k]);
    }
    return a;
}

static inline Bounds bounds_widened(Bounds bounds, double margin) {
    const Vector more = vector(margin, margin, margin);
    return (Bounds){vector_sub(bounds.lower, more), vector_add(bounds.upper, more)};
}

static inline Vector bounds_size(Bounds bounds) { return vector_sub(bounds.upper, bounds.lower); }
static inline double bounds_diagonal(Bounds bounds) { return vector_length(bounds_size(bounds)); }

static inline Vector bounds_centre(Bounds bounds) {
    return vector_scale(vector_add(bounds.lower, bounds.upper), 0.5);
}

/* Bit k of `corner` chooses the upper end along axis k. */
static inline Vector bounds_corner(Bounds bounds, int corner) {
    Vector point;
    for (int k = 0; k < 3; k++) point.axis[k] = (corner >> k & 1 ? bounds.upper : bounds.lower).axis[k];
    return point;
}

static inline bool bounds_meet(const Bounds *a, const Bounds *b, double gap) {
    for (int k = 0; k < 3; k++)
        if (a->lower.axis[k] > b->upper.axis[k] + gap || b->lower.axis[k] > a->upper.axis[k] + gap)
            return false;
    return true;
}

#endif
