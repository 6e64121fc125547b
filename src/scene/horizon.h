/* How high the rest of the body rises above each outer triangle. Light that leaves more steeply cannot meet
 * the body again, which spares nearly all searches on a body that is nearly convex. */
#ifndef TETMC_SCENE_HORIZON_H
#define TETMC_SCENE_HORIZON_H

#include "transport/scene_view.h"

/* No horizon is taken to be lower. It leaves room for rounding, and ends most searches early. */
#define LOWEST_HORIZON 0.03f

/* An upper bound on the sine of the elevation of any ray from the triangle that meets another from outside.
 */
float triangle_horizon(const MeshView *mesh, uint32_t triangle);

#endif
