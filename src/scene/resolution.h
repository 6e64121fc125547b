/* What single precision can resolve in a job, and what is done where it cannot. */
#ifndef TETMC_SCENE_RESOLUTION_H
#define TETMC_SCENE_RESOLUTION_H

#include "scene/optics.h"
#include "scene/scene.h"

/* Whether a medium in this mesh needs FEATURE_FINE. */
bool resolution_is_dense(const Mesh *mesh, RegionOptics optics);

/* Whether the walk needs FEATURE_FINE. */
bool resolution_needs_fine_walk(const Mesh *mesh, const Settings *settings);

/* Warns of each part of the job that is too small, beside the mesh's size, for floats to place. */
void resolution_warn(const Scene *scene, const tetmc_log *log);

#endif
