#include "picture/view.h"

#include <stdio.h>

enum { MOST_ELONGATION = 10 };

static Vector unit_axis(int k) { return vector(k == 0, k == 1, k == 2); }

/* The part of `a` at right angles to a unit vector, normalised. */
static Vector perpendicular(Vector a, Vector unit) {
    return vector_unit(vector_sub(a, vector_scale(unit, vector_dot(a, unit))));
}

static int dominant_axis(Vector a) {
    int dominant = 0;
    for (int k = 1; k < 3; k++)
        if (fabs(a.axis[k]) > fabs(a.axis[dominant])) dominant = k;
    return dominant;
}

void view_name_direction(Vector direction, char *text, size_t size) {
    const int k = dominant_axis(direction);
    for (int i = 0; i < 3; i++) direction.axis[i] = round(1e9 * direction.axis[i]) / 1e9 + 0.0; /* Not -0. */
    if (direction.axis[k] == 1.0)
        snprintf(text, size, "%c", "xyz"[k]);
    else
        snprintf(text, size, "(%.3g, %.3g, %.3g)·r", direction.x, direction.y, direction.z);
}

/* As near to y as the beam allows, or to another axis if that is nearer. A probe's channel lies in the plane.
 * One layer of voxels is seen face on.
 */
static Vector default_normal(const Subject *subject) {
    for (int k = 2; k >= 0 && !subject->tets; k--)
        if (subject->lattice.size[k] == 1) return vector_unit(lattice_gradient(&subject->lattice, k));
    const Vector beam = subject->beam;
    if (vector_length(beam) == 0.0) return unit_axis(1);
    const Vector across = vector_cross(beam, subject->way);
    if (vector_length(across) > 1e-3 * vector_length(subject->way)) return vector_unit(across);
    int least = 1;
    for (int k = 0; k < 3; k += 2)
        if (fabs(beam.axis[k]) < fabs(beam.axis[least]) - 1e-9) least = k;
    return perpendicular(unit_axis(least), vector_unit(beam));
}

static void find_extent(const Subject *subject, Vector direction, double extent[2]) {
    extent[0] = INFINITY, extent[1] = -INFINITY;
    /* A mesh may have nodes that no tet uses. */
    const size_t count = subject->tets ? 4 * subject->cell_count : subject->node_count;
    for (size_t i = 0; i < count; i++) {
        const size_t node = subject->tets ? (size_t)subject->tets[i / 4][i % 4] : i;
        const double coordinate = vector_dot(subject->nodes[node], direction);
        if (coordinate < extent[0]) extent[0] = coordinate;
        if (coordinate > extent[1]) extent[1] = coordinate;
    }
}

static Vector brightest_voxel(const Subject *subject) {
    size_t best = 0;
    for (size_t i = 0; i < subject->cell_count * (size_t)subject->frame_count; i++)
        if (subject->values[i] > subject->values[best] || isnan(subject->values[best])) best = i;
    const size_t width = (size_t)subject->lattice.size[0], height = (size_t)subject->lattice.size[1];
    const size_t row = best % subject->cell_count / width, plane = row / height;
    return lattice_position(&subject->lattice,
                            vector((double)(best % width), (double)(row % height), (double)plane));
}

static bool meets_data(const View *view, double offset) {
    const double slack = 1e-6 * (view->depth[1] - view->depth[0]);
    return offset >= view->depth[0] - slack && offset <= view->depth[1] + slack;
}

static double default_offset(const Subject *subject, const View *view) {
    if (subject->has_source && meets_data(view, vector_dot(subject->source, view->normal)))
        return vector_dot(subject->source, view->normal);
    if (subject->is_tally && !subject->tets) return vector_dot(brightest_voxel(subject), view->normal);
    return 0.5 * (view->depth[0] + view->depth[1]);
}

static tetmc_status place_plane(const char *path, const Subject *subject, const tetmc_slice_options *options,
                                View *view, tetmc_error *err) {
    const double *normal = options->normal, *through = options->through;
    view->normal = normal ? vector_unit(vector(normal[0], normal[1], normal[2])) : default_normal(subject);
    if (!(fabs(vector_length(view->normal) - 1.0) < 1e-9))
        return BAD_INPUT(err, NOWHERE, "give a direction, such as 0,1,0",
                         "the plane's normal has no direction");
    const int k = dominant_axis(view->normal);
    if (view->normal.axis[k] < 0.0) view->normal = vector_scale(view->normal, -1.0);
    view->axis[1] = perpendicular(unit_axis(k == 2 ? 1 : 2), view->normal);
    view->axis[0] = vector_scale(vector_cross(view->axis[1], view->normal), k == 1 ? -1.0 : 1.0);

    find_extent(subject, view->normal, view->depth);
    view->offset = through ? vector_dot(vector(through[0], through[1], through[2]), view->normal)
                           : default_offset(subject, view);
    if (meets_data(view, view->offset)) return TETMC_OK;
    char name[64];
    view_name_direction(view->normal, name, sizeof name);
    return BAD_INPUT(err, IN_FILE(path), "choose a plane in that range",
                     "the plane %s = %g mm is outside the data, which span %g to %g mm", name, view->offset,
                     view->depth[0], view->depth[1]);
}

tetmc_status view_check_limits(const char *path, const double limits[2], const double extent[2],
                               const char *unit, tetmc_error *err) {
    const double length = limits[1] - limits[0];
    if (!(length > 1e-9 * fmax(fabs(limits[0]), fabs(limits[1])) && length > 1e-30 && length < 1e30))
        return BAD_INPUT(err, IN_FILE(path), "give the lower limit of each axis, then a higher one",
                         "a view from %g to %g%s cannot be drawn", limits[0], limits[1], unit);
    if (limits[1] <= extent[0] || limits[0] >= extent[1])
        return BAD_INPUT(err, IN_FILE(path), "choose limits in that range",
                         "the view from %g to %g%s is outside the data, which span %g to %g%s", limits[0],
                         limits[1], unit, extent[0], extent[1], unit);
    return TETMC_OK;
}

tetmc_status view_choose(const char *path, const Subject *subject, const tetmc_slice_options *options,
                         View *view, tetmc_error *err) {
    *view = (View){0};
    TRY(place_plane(path, subject, options, view, err));
    double length[2];
    for (int k = 0; k < 2; k++) {
        double extent[2];
        find_extent(subject, view->axis[k], extent);
        const double *limits = options->view ? options->view + 2 * k : extent;
        length[k] = limits[1] - limits[0];
        TRY(view_check_limits(path, limits, extent, " mm", err));
        const bool falls = k == 1 && vector_dot(subject->beam, view->axis[1]) < 1e-6;
        view->from[k] = limits[falls];
        view->to[k] = limits[!falls];
    }
    const int size = options->size ? options->size : DEFAULT_VIEW_SIZE;
    for (int k = 0; k < 2; k++) {
        const double share = length[k] / fmax(length[0], length[1]);
        const bool too_thin = share * MOST_ELONGATION < 1.0 - 1e-9;
        view->pixels[k] = (int)lround(size * (too_thin ? 0.4 : share));
        view->stretched |= too_thin;
    }
    return TETMC_OK;
}
