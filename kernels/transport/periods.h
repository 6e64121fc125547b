/* Periodic sides: the mesh is one cell of a body that repeats. Its centre is the origin, so a point of a
 * periodic side is the same as the one with that coordinate negated. */
#ifndef TETMC_TRANSPORT_PERIODS_H
#define TETMC_TRANSPORT_PERIODS_H

#include "transport/surface.h"

/* Light that passes over this many cells without meeting the body has left it. */
enum { MAX_CELLS_PASSED = 100000 };

TETMC_FN bool repeats_along(const SceneView *scene, int axis) { return scene->periodic_axes >> axis & 1; }

/* Whether an outer triangle lies in the plane of a periodic side. */
TETMC_FN bool is_seam(const SceneView *scene, int32_t triangle) {
    const int side = scene->mesh.sides[triangle], axis = side / 2;
    if (!repeats_along(scene, axis)) return false;
    const Triangle *t = &scene->mesh.triangles[triangle];
    const double outward = side % 2 ? 1 : -1;
    const double least = outward * t->corner.axis[axis] +
                         fmin(0.0, fmin(outward * t->edge1.axis[axis], outward * t->edge2.axis[axis]));
    return least >= scene->half_size.axis[axis] - surface_blur(&scene->mesh);
}

/* The same place in the mesh's own cell. One on a seam is put just inside, as a seam is no surface. */
TETMC_FN Vector place_in_cell(const SceneView *scene, Vector p) {
    for (int axis = 0; axis < 3; axis++) {
        if (!repeats_along(scene, axis)) continue;
        const double half = scene->half_size.axis[axis], most = half - 4 * surface_blur(&scene->mesh);
        p.axis[axis] = fmax(-most, fmin(most, p.axis[axis] - 2 * half * rint(p.axis[axis] / (2 * half))));
    }
    return p;
}

/* As search_ray, through one cell after another. The contact's point is in the mesh's own. */
TETMC_RARE Contact search_ray_through_cells(const SceneView *scene, Vector from, Vec3 direction,
                                            double slack) {
    const Vector u = widen(direction), half = scene->half_size;
    const Contact none = {-1, INFINITY, from};
    double flown = 0, farthest = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        if (repeats_along(scene, axis)) continue;
        const double bound = half.axis[axis] + surface_blur(&scene->mesh),
                     speed = u.axis[axis] == 0 ? 1e-30 : u.axis[axis];
        flown = fmax(flown, (-copysign(bound, speed) - from.axis[axis]) / speed);
        farthest = fmin(farthest, (copysign(bound, speed) - from.axis[axis]) / speed);
    }
    Vector p = flown > 0 ? place_in_cell(scene, vector_step(from, u, flown)) : from;
    for (int cell = 0; cell < MAX_CELLS_PASSED && flown <= farthest; cell++) {
        Contact contact = search_ray(&scene->mesh, p, direction, slack);
        contact.distance += flown;
        if (contact.triangle >= 0) return contact;
        double step = INFINITY;
        int crossed = -1;
        for (int axis = 0; axis < 3; axis++) {
            if (!repeats_along(scene, axis) || u.axis[axis] == 0) continue;
            const double way = (copysign(half.axis[axis], u.axis[axis]) - p.axis[axis]) / u.axis[axis];
            if (way < step) step = way, crossed = axis;
        }
        if (crossed < 0) break;
        p = vector_step(p, u, step);
        p.axis[crossed] = -copysign(half.axis[crossed], u.axis[crossed]);
        flown += step;
    }
    return none;
}

/* Where light outside first meets the body. */
TETMC_FN Contact search_outside(const SceneView *scene, Vector from, Vec3 direction, double slack) {
    return scene->periodic_axes ? search_ray_through_cells(scene, from, direction, slack)
                                : search_ray(&scene->mesh, from, direction, slack);
}

#endif
