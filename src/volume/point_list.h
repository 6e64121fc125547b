/* The centres of crop windows. */
#ifndef TETMC_VOLUME_POINT_LIST_H
#define TETMC_VOLUME_POINT_LIST_H

#include "base/error.h"
#include "transport/vector.h"

#include <stdbool.h>

enum { MOST_POINTS = 1000000, POINT_NAME_SIZE = 128 };

typedef struct {
    Vector position;
    bool is_index;              /* The position counts voxels, not mm. */
    Location at;                /* Where it was given. */
    char name[POINT_NAME_SIZE]; /* May be empty. */
} ListedPoint;

typedef struct {
    ListedPoint *points; /* Release with free(). */
    size_t count, capacity;
} PointList;

tetmc_status point_list_add(PointList *list, ListedPoint point, const char *name, tetmc_error *err);

/* Adds the rows of a CSV table with the columns x, y, z (unless `axes` is 2) and perhaps name. */
tetmc_status point_list_read(PointList *list, const char *path, int axes, bool is_index, tetmc_error *err);

#endif
