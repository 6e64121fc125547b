/* Where the detectors inside the body lie: isotropic probes, fibres, and disks on a region's surface. */
#ifndef TETMC_SCENE_INNER_PLACES_H
#define TETMC_SCENE_INNER_PLACES_H

#include "scene/aim_points.h"

/* After scene_add_detectors, which has described them as if they lay on the outer surface. It also refuses a
 * detector on a periodic side. */
tetmc_status scene_place_inner_detectors(Scene *scene, const tetmc_log *log, tetmc_error *err);

/* What aim_points_sample gives for such a detector. Each point has the direction in which it looks. */
tetmc_status inner_aim_points(const Scene *scene, int index, Extent extent, Emission *points, size_t most,
                              size_t *count, tetmc_error *err);

#endif
