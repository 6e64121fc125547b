/* The plane of a picture, and the part of it that the pixels cover. */
#ifndef TETMC_PICTURE_VIEW_H
#define TETMC_PICTURE_VIEW_H

#include "picture/subject.h"

enum { LEAST_VIEW_SIZE = 100, DEFAULT_VIEW_SIZE = 800, MOST_VIEW_SIZE = 8000 }; /* Pixels. */

typedef struct {
    Vector axis[2], normal; /* Orthonormal; a point's coordinates are its dot products with them. */
    double from[2], to[2];  /* Coordinates of the left and top edges, and of the right and bottom ones. */
    int pixels[2];
    bool stretched;  /* A very thin view is not drawn to scale. */
    double depth[2]; /* The subject's extent along the normal. */
    double offset;   /* The plane's coordinate along the normal. */
} View;

/* By default the plane holds the source and its beam, and the light comes from the top. */
tetmc_status view_choose(const char *path, const Subject *subject, const tetmc_slice_options *options,
                         View *view, tetmc_error *err);

/* Refuses limits of an axis that are in the wrong order, or miss the data's extent. */
tetmc_status view_check_limits(const char *path, const double limits[2], const double extent[2],
                               const char *unit, tetmc_error *err);

/* Such as "z", or "(0.6, 0, 0.8)·r" for an oblique direction. */
void view_name_direction(Vector direction, char *text, size_t size);

#endif
