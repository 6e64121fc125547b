/* Names the shapes at a place where meshing failed. */
#ifndef TETMC_MESHING_BLAME_H
#define TETMC_MESHING_BLAME_H

#include "meshing/model.h"

typedef struct {
    Location origin;
    char text[288]; /* "at (1, 2, 3) on [vessel.a] beside [vessel.b]" */
} Blame;

/* Names the solid that a triangle came from, by its `origin`, and the other solid that is nearest to it. */
Blame blame_at(const Model *model, Polygon triangle, Location origin);

#endif
