#include "meshing/form.h"

#include "meshing/polygon.h"

Form form_ellipsoid(Vector centre, Vector radii) {
    return (Form){FORM_ELLIPSOID, centre, {vector(1, 0, 0), vector(0, 1, 0), vector(0, 0, 1)}, radii};
}

Form form_cylinder(Vector start, Vector end, double radius) {
    const Vector along = vector_unit(vector_sub(end, start));
    const Vector across =
        vector_unit(vector_cross(along, fabs(along.z) < 0.9 ? vector(0, 0, 1) : vector(0, 1, 0)));
    return (Form){FORM_CYLINDER,
                  vector_scale(vector_add(start, end), 0.5),
                  {along, across, vector_cross(along, across)},
                  vector(point_distance(start, end) / 2, radius, radius)};
}

static Vector own_step(const Form *form, Vector step) {
    Vector own;
    for (int k = 0; k < 3; k++) own.axis[k] = vector_dot(step, form->axes[k]) / form->half.axis[k];
    return own;
}

Vector form_own(const Form *form, Vector point) { return own_step(form, vector_sub(point, form->centre)); }

Vector form_place(const Form *form, Vector own) {
    Vector point = form->centre;
    for (int k = 0; k < 3; k++) point = vector_step(point, form->axes[k], own.axis[k] * form->half.axis[k]);
    return point;
}

/* The part of a vector of the form's own that its curvature depends on. */
static Vector curved_part(const Form *form, Vector own) {
    return vector(form->kind == FORM_CYLINDER ? 0 : own.x, own.y, own.z);
}

double form_reach(const Form *form, Vector direction) {
    Vector parts;
    for (int k = 0; k < 3; k++) parts.axis[k] = vector_dot(direction, form->axes[k]) * form->half.axis[k];
    return vector_length(curved_part(form, parts)) + (form->kind == FORM_CYLINDER ? fabs(parts.x) : 0);
}

Bounds form_bounds(const Form *form) {
    const Vector reach = vector(form_reach(form, vector(1, 0, 0)), form_reach(form, vector(0, 1, 0)),
                                form_reach(form, vector(0, 0, 1)));
    return (Bounds){vector_sub(form->centre, reach), vector_add(form->centre, reach)};
}

double form_volume(const Form *form) {
    return (form->kind == FORM_CYLINDER ? 2 : 4.0 / 3) * M_PI * form->half.x * form->half.y * form->half.z;
}

double form_radius(const Form *form) {
    const Vector radii = curved_part(form, form->half);
    return fmax(radii.x, fmax(radii.y, radii.z));
}

Tangent form_tangent(const Form *form, Vector point) {
    const Vector own = curved_part(form, form_own(form, point));
    const double radius = vector_length(own);
    if (radius == 0) return (Tangent){-form->half.z, form->axes[2]};
    Vector slope = vector(0, 0, 0);
    for (int k = 0; k < 3; k++)
        slope = vector_step(slope, form->axes[k], own.axis[k] / radius / form->half.axis[k]);
    return (Tangent){(radius - 1) / vector_length(slope), vector_unit(slope)};
}

double form_height(const Form *form, Vector point) {
    const double height = form_tangent(form, point).height;
    if (form->kind != FORM_CYLINDER) return height;
    return fmax(height, (fabs(form_own(form, point).x) - 1) * form->half.x);
}

bool form_chord(const Form *form, Vector start, Vector step, double ends[2]) {
    const Vector from = form_own(form, start), along = own_step(form, step);
    const Vector offset = curved_part(form, from), across = curved_part(form, along);
    const double square = vector_dot(across, across);
    /* Measured from the point nearest the centre, so that no digits cancel. */
    const double middle = square > 0 ? -vector_dot(offset, across) / square : 0;
    const Vector nearest = vector_step(offset, across, middle);
    if (vector_dot(nearest, nearest) >= 1) return false;
    const double half = sqrt((1 - vector_dot(nearest, nearest)) / square);
    ends[0] = middle - half, ends[1] = middle + half;
    if (form->kind == FORM_CYLINDER) {
        const double first = (-1 - from.x) / along.x, second = (1 - from.x) / along.x;
        ends[0] = fmax(ends[0], fmin(first, second));
        ends[1] = fmin(ends[1], fmax(first, second));
    }
    return ends[0] < ends[1];
}
