/* What outlives a job: the devices, the team, and the last mesh in its flattened form. */
#ifndef TETMC_RUN_ENGINE_H
#define TETMC_RUN_ENGINE_H

#include "backend/backend.h"
#include "tetmc_run.h"

#include <pthread.h>

struct tetmc_engine {
    tetmc_engine_options options;
    tetmc_team team; /* Of one outside MPI. */
    DeviceChoice choice;
    pid_t process;    /* In which the opener runs. */
    pthread_t opener; /* Until it is joined, it owns the next four. */
    Backend *backend;
    PassedOver passed_over;
    tetmc_status open_status;
    tetmc_error open_error;
    bool opening;
    Geometry geometry;
    uint64_t geometry_digest;
    bool has_geometry;
};

/* As tetmc_engine_create and tetmc_engine_free. */
tetmc_status engine_create(const tetmc_engine_options *options, tetmc_engine **engine, tetmc_error *err);
void engine_free(tetmc_engine *engine);

/* Flattens the mesh, unless it equals the last one. */
tetmc_status engine_use_mesh(tetmc_engine *engine, const Mesh *mesh, tetmc_error *err);

/* Waits for the devices to open. */
tetmc_status engine_wait(tetmc_engine *engine, tetmc_error *err);

/* settings_resolve, with the regions of a mesh. */
tetmc_status settings_for_mesh(const tetmc_config *config, const Mesh *mesh, const tetmc_log *log,
                               Settings *settings, tetmc_error *err);

#endif
