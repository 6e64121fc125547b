/* Runs the points of a sweep, a window at a time, and reports them in their order. */
#ifndef TETMC_STUDY_POINTS_H
#define TETMC_STUDY_POINTS_H

#include "mesh/mesh.h"
#include "tetmc_run.h"

/* As tetmc_engine_run_points. */
tetmc_status points_run(tetmc_engine *engine, const Mesh *mesh, const tetmc_points *points,
                        size_t *failed_point, tetmc_error *err);

#endif
