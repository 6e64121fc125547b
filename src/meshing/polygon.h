/* Distances to flat convex polygons, and where segments pass through them. */
#ifndef TETMC_MESHING_POLYGON_H
#define TETMC_MESHING_POLYGON_H

#include "meshing/bounds.h"

/* Borrows its nodes and corners. */
typedef struct {
    const Vector *nodes;
    const int32_t *corners;
    int32_t count;
} Polygon;

/* `corner` may be up to twice the count, and wraps around. */
static inline Vector polygon_point(Polygon polygon, int32_t corner) {
    return polygon.nodes[polygon.corners[corner < polygon.count ? corner : corner - polygon.count]];
}

/* The point so many steps from the start. */
static inline double point_distance(Vector a, Vector b) { return vector_length(vector_sub(a, b)); }

/* The normal, as long as the area. */
Vector polygon_area(Polygon polygon);

Bounds polygon_bounds(Polygon polygon);
Vector polygon_centre(Polygon polygon);
double polygon_shortest_edge(Polygon polygon);

/* The share of `step` at which the segment from `start` passes through the polygon, or -1. Both its ends must
 * be more than `clear` from the polygon's plane. */
double polygon_pierced_at(Polygon polygon, Vector start, Vector step, double clear);

Vector polygon_nearest(Polygon polygon, Vector point);

/* A quick test that `other` lies wholly on one side of the polygon's plane, more than `gap` from it. */
bool polygon_is_clear_of(Polygon polygon, Polygon other, double gap);

/* A point on each of two polygons, as near each other as any. */
typedef struct {
    Vector points[2];
    double distance; /* 0 if they cross. */
} Approach;

Approach polygons_approach(Polygon first, Polygon second);

#endif
