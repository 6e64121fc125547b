/* A curved shape as the user gave it, which facets only come close to. */
#ifndef TETMC_MESHING_FORM_H
#define TETMC_MESHING_FORM_H

#include "meshing/bounds.h"

typedef enum { FORM_NONE, FORM_ELLIPSOID, FORM_CYLINDER } FormKind;

/* In its own coordinates, an ellipsoid is the unit ball, and a cylinder has radius 1 and runs along x from -1
 * to 1. */
typedef struct {
    FormKind kind;
    Vector centre, axes[3]; /* The axes are square to each other and of unit length. */
    Vector half;            /* mm from the centre to the surface along each axis. */
} Form;

Form form_ellipsoid(Vector centre, Vector radii);
Form form_cylinder(Vector start, Vector end, double radius);

/* From mm to the form's own coordinates, and back. */
Vector form_own(const Form *form, Vector point);
Vector form_place(const Form *form, Vector own);

/* How far the form reaches from its centre along a direction of unit length. */
double form_reach(const Form *form, Vector direction);

Bounds form_bounds(const Form *form);
double form_volume(const Form *form);

/* The largest radius of the curved surface. */
double form_radius(const Form *form);

/* The curved surface near a point, as if a cylinder had no ends. */
typedef struct {
    double height; /* Of the point, mm; exact in sign, and in size to first order. */
    Vector normal; /* Outwards, of unit length. */
} Tangent;

Tangent form_tangent(const Form *form, Vector point);

/* The same height, but with a cylinder's ends. */
double form_height(const Form *form, Vector point);

/* Whether the line meets the form; if so, it enters and leaves at so many `step`s from `start`. */
bool form_chord(const Form *form, Vector start, Vector step, double ends[2]);

#endif
