#include "tetmc_sweep.h"

#include "base/guest.h"
#include "run/engine.h"
#include "study/sweep.h"

tetmc_status tetmc_sweep_create(const tetmc_config *config, tetmc_sweep **sweep, tetmc_error *err) {
    GUEST_CALL(err);
    if (sweep) *sweep = NULL;
    REQUIRE_ARGUMENTS(err, config, sweep);
    return sweep_create(config, sweep, err);
}

void tetmc_sweep_free(tetmc_sweep *sweep) { sweep_free(sweep); }

tetmc_status tetmc_sweep_add_axis(tetmc_sweep *sweep, const char *key, const char *values, tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, sweep, key, values);
    return sweep_add_axis(sweep, key, values, err);
}

tetmc_status tetmc_sweep_add_table(tetmc_sweep *sweep, const char *path, const tetmc_log *log,
                                   tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, sweep, path);
    TRY(file_list_add(&sweep->base->files, path, err));
    return sweep_add_table(sweep, path, log, err);
}

size_t tetmc_sweep_size(const tetmc_sweep *sweep) { return sweep ? sweep->size : 0; }

tetmc_status tetmc_sweep_config(const tetmc_sweep *sweep, size_t point, tetmc_config **config,
                                tetmc_error *err) {
    GUEST_CALL(err);
    if (config) *config = NULL;
    REQUIRE_ARGUMENTS(err, sweep, config);
    return sweep_config(sweep, point, config, err);
}

tetmc_status tetmc_sweep_run(const tetmc_sweep *sweep, tetmc_engine *engine, const tetmc_mesh *mesh,
                             const tetmc_sweep_options *options, size_t *points_done, tetmc_error *err) {
    GUEST_CALL_ON_THREADS(err, engine ? engine->choice.threads : 0);
    if (points_done) *points_done = 0;
    REQUIRE_ARGUMENTS(err, sweep, engine, mesh);
    if (options && options->team && options->team->size > 1) REQUIRE_ARGUMENTS(err, options->team->sum);
    return sweep_run(sweep, engine, mesh, options ? options : &(tetmc_sweep_options){0}, points_done, err);
}
