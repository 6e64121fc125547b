#include "meshing/polygon.h"

Vector polygon_area(Polygon polygon) {
    const Vector apex = polygon_point(polygon, 0);
    Vector twice = vector(0, 0, 0);
    for (int32_t k = 2; k < polygon.count; k++)
        twice = vector_add(twice, vector_cross(vector_sub(polygon_point(polygon, k - 1), apex),
                                               vector_sub(polygon_point(polygon, k), apex)));
    return vector_scale(twice, 0.5);
}

Bounds polygon_bounds(Polygon polygon) {
    Bounds bounds = bounds_empty();
    for (int32_t k = 0; k < polygon.count; k++) bounds_include(&bounds, polygon_point(polygon, k));
    return bounds;
}

Vector polygon_centre(Polygon polygon) {
    Vector sum = vector(0, 0, 0);
    for (int32_t k = 0; k < polygon.count; k++) sum = vector_add(sum, polygon_point(polygon, k));
    return vector_scale(sum, 1.0 / polygon.count);
}

static Vector edge_from(Polygon polygon, int32_t corner) {
    return vector_sub(polygon_point(polygon, corner + 1), polygon_point(polygon, corner));
}

double polygon_shortest_edge(Polygon polygon) {
    double shortest = INFINITY;
    for (int32_t k = 0; k < polygon.count; k++)
        shortest = fmin(shortest, vector_length(edge_from(polygon, k)));
    return shortest;
}

/* Whether the point is over the polygon, as seen along its normal `area`. */
static bool is_over(Polygon polygon, Vector area, Vector point) {
    for (int32_t k = 0; k < polygon.count; k++) {
        const Vector offset = vector_sub(point, polygon_point(polygon, k));
        if (!(vector_dot(vector_cross(edge_from(polygon, k), offset), area) >= 0)) return false;
    }
    return true;
}

double polygon_pierced_at(Polygon polygon, Vector start, Vector step, double clear) {
    const Vector area = polygon_area(polygon);
    const double before = vector_dot(area, vector_sub(start, polygon_point(polygon, 0)));
    const double after = before + vector_dot(area, step);
    if ((before > 0) == (after > 0) || fmin(fabs(before), fabs(after)) <= clear * vector_length(area))
        return -1;
    const double share = before / (before - after);
    return is_over(polygon, area, vector_step(start, step, share)) ? share : -1;
}

/* NaN, as from an edge of no length, gives 0. */
static double within_edge(double share) { return share > 1 ? 1 : share > 0 ? share : 0; }

static Vector nearest_on_edge(Vector start, Vector edge, Vector point) {
    const double share = vector_dot(vector_sub(point, start), edge) / vector_dot(edge, edge);
    return vector_step(start, edge, within_edge(share));
}

Vector polygon_nearest(Polygon polygon, Vector point) {
    const Vector normal = vector_unit(polygon_area(polygon));
    Vector nearest = polygon_point(polygon, 0);
    if (is_over(polygon, normal, point))
        return vector_step(point, normal, vector_dot(normal, vector_sub(nearest, point)));
    for (int32_t k = 0; k < polygon.count; k++) {
        const Vector found = nearest_on_edge(polygon_point(polygon, k), edge_from(polygon, k), point);
        if (point_distance(found, point) < point_distance(nearest, point)) nearest = found;
    }
    return nearest;
}

bool polygon_is_clear_of(Polygon polygon, Polygon other, double gap) {
    const Vector normal = vector_unit(polygon_area(polygon));
    int32_t above = 0, below = 0;
    for (int32_t k = 0; k < other.count; k++) {
        const double height =
            vector_dot(normal, vector_sub(polygon_point(other, k), polygon_point(polygon, 0)));
        above += height > gap;
        below += height < -gap;
    }
    return above == other.count || below == other.count;
}

/* `own` lies on polygon number `which`. */
static void offer(Approach *best, int which, Vector own, Vector others) {
    const double distance = point_distance(own, others);
    if (!(distance < best->distance)) return;
    best->distance = distance;
    best->points[which] = own;
    best->points[!which] = others;
}

/* Two edges may be nearest at points between their ends. The ends themselves are offered as corners. */
static void offer_edges(Approach *best, Vector start, Vector edge, Vector other_start, Vector other_edge) {
    const Vector across = vector_cross(edge, other_edge);
    const double share = vector_dot(vector_cross(vector_sub(other_start, start), other_edge), across) /
                         vector_dot(across, across);
    if (!(share > 0 && share < 1)) return;
    const Vector point = vector_step(start, edge, share);
    offer(best, 0, point, nearest_on_edge(other_start, other_edge, point));
}

Approach polygons_approach(Polygon first, Polygon second) {
    Approach best = {.distance = INFINITY};
    for (int which = 0; which < 2; which++) {
        const Polygon own = which ? second : first, other = which ? first : second;
        for (int32_t k = 0; k < own.count; k++) {
            const Vector corner = polygon_point(own, k), edge = edge_from(own, k);
            const double share = polygon_pierced_at(other, corner, edge, 0);
            const Vector crossing = vector_step(corner, edge, share);
            if (share >= 0) return (Approach){{crossing, crossing}, 0};
            offer(&best, which, corner, polygon_nearest(other, corner));
        }
    }
    for (int32_t i = 0; i < first.count; i++)
        for (int32_t k = 0; k < second.count; k++)
            offer_edges(&best, polygon_point(first, i), edge_from(first, i), polygon_point(second, k),
                        edge_from(second, k));
    return best;
}
