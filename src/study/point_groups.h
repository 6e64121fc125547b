/* Decides which points of a sweep share a walk, and which walks share a launch. */
#ifndef TETMC_STUDY_POINT_GROUPS_H
#define TETMC_STUDY_POINT_GROUPS_H

#include "config/settings.h"
#include "mesh/mesh.h"

typedef struct {
    int first, count; /* In `points` and in `walk_sizes`. */
    int first_walk, walk_count;
    bool alone; /* Its one point needs a run of its own. */
} Launch;

/* Launches are in the order of their first points, and cover only the walks with a point from `first_wanted`
 * on. The walks depend on the points alone, so a resumed sweep has the same ones. */
typedef struct {
    int *points, *walk_sizes;
    Launch *launches;
    int launch_count;
} PointGroups;

/* A launch is closed once it has `launch_photons`. The groups must be freed after a failure too. */
tetmc_status point_groups_create(const Mesh *mesh, const Settings *settings, int count, int first_wanted,
                                 bool all_alone, double launch_photons, PointGroups *groups,
                                 tetmc_error *err);
void point_groups_free(PointGroups *groups);

#endif
