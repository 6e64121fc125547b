/* Fills a skin with tets, one connected piece of a region at a time. TetGen keeps the triangles, so the
 * pieces fit together. Given all at once, it takes a time that grows with the square of the number of thin
 * layers. */
#ifndef TETMC_MESHING_SKIN_FILL_H
#define TETMC_MESHING_SKIN_FILL_H

#include "mesh/mesh.h"
#include "meshing/model.h"
#include "meshing/skin.h"
#include "meshing/tetgen.h"

/* A failure that slightly different facets could avoid. A slow one took TetGen all the time that it was
 * given. */
typedef enum { SETBACK_NONE, SETBACK_QUICK, SETBACK_SLOW } Setback;

/* The skin was made from the model's complex, has its labels, and gets refined. `input` gets all the pieces
 * as one complex. */
tetmc_status skin_fill(const Model *model, Skin *skin, Mesh **mesh, TetgenInput *input, Setback *setback,
                       tetmc_error *err);

#endif
