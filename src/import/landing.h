/* Where a point or a ray meets the outer surface, in mm. Other programs start light that stands on the
 * surface inside it, where here it would be outside. */
#ifndef TETMC_IMPORT_LANDING_H
#define TETMC_IMPORT_LANDING_H

#include "mesh/checks.h"

void surface_corners(const Mesh *mesh, int32_t triangle, Vector corners[3]);
double surface_distance(const Mesh *mesh, int32_t triangle, Vector point);

/* How far under the surface a source must be for single precision to tell: a power of ten. */
double landing_depth(const Mesh *mesh);

/* A triangle that the point lies on, or -1. */
int32_t landing_triangle(const Mesh *mesh, Vector point);

/* The point that is landing_depth under it, along `direction` if that is steep enough. */
Vector landing_under(const Mesh *mesh, int32_t triangle, Vector point, Vector direction);

/* The first triangle that a ray meets, or -1. `direction` has length 1. */
int32_t landing_of_ray(const Mesh *mesh, Vector from, Vector direction, double *distance);

#endif
