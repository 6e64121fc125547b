/* How far a wide source that is snapped to the surface must stand back to lie wholly outside the body. */
#ifndef TETMC_SCENE_STANDOFF_H
#define TETMC_SCENE_STANDOFF_H

#include "transport/scene_view.h"

/* In mm against the source's axis; 0 for a source without an area. */
double source_standoff(const MeshView *mesh, const Source *source);

#endif
