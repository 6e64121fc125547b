#include "run/engine.h"

#include "base/memory.h"

#include <omp.h>

enum { MAX_THREADS = 4096 };

static void *open_backend(void *user) {
    tetmc_engine *engine = user;
    engine->open_status = backend_open(&engine->choice, &engine->backend, &engine->open_error);
    return NULL;
}

tetmc_status engine_create(const tetmc_engine_options *options, tetmc_engine **engine, tetmc_error *err) {
    const tetmc_engine_options given = options ? *options : (tetmc_engine_options){0};
    *engine = NULL;
    if (given.threads < 0 || given.threads > MAX_THREADS)
        return BAD_INPUT(err, NOWHERE, "ask for about one a core", "%d threads is outside 1 to %d",
                         given.threads, MAX_THREADS);
    if (given.threads) omp_set_num_threads(given.threads);
    DeviceChoice choice = {.threads = omp_get_max_threads(),
                           .local_rank = given.team && given.team->size > 1 ? given.team->local_rank : -1};
    TRY(device_choice_parse(given.device ? given.device : "auto", &choice, err));
    tetmc_engine *created = NULL;
    TRY(ALLOCATE(created, 1, err));
    created->options = given;
    created->team = given.team ? *given.team : (tetmc_team){.size = 1};
    created->choice = choice;
    created->opening =
        choice.kind != DEVICE_CPU && pthread_create(&created->opener, NULL, open_backend, created) == 0;
    if (!created->opening) open_backend(created);
    *engine = created;
    return TETMC_OK;
}

tetmc_status engine_wait(tetmc_engine *engine, tetmc_error *err) {
    if (engine->opening) pthread_join(engine->opener, NULL);
    engine->opening = false;
    if (engine->open_status != TETMC_OK) *err = engine->open_error;
    return engine->open_status;
}

void engine_free(tetmc_engine *engine) {
    if (!engine) return;
    tetmc_error ignored;
    if (engine_wait(engine, &ignored) == TETMC_OK) engine->backend->close(engine->backend);
    geometry_free(&engine->geometry);
    free(engine);
}

tetmc_status engine_use_mesh(tetmc_engine *engine, const Mesh *mesh, tetmc_error *err) {
    if (!engine->has_geometry || engine->geometry_digest != mesh->digest) {
        engine->has_geometry = false;
        geometry_free(&engine->geometry);
        TRY(geometry_create(mesh, &engine->geometry, err));
    }
    engine->has_geometry = true;
    engine->geometry_digest = mesh->digest;
    engine->geometry.mesh = mesh;
    return TETMC_OK;
}

tetmc_status settings_for_mesh(const tetmc_config *config, const Mesh *mesh, const tetmc_log *log,
                               Settings *settings, tetmc_error *err) {
    RegionName *names = NULL;
    *settings = (Settings){0};
    TRY(ALLOCATE(names, mesh->region_count, err));
    for (int i = 0; i < mesh->region_count; i++)
        names[i] = (RegionName){mesh->regions[i].label, mesh->regions[i].name};
    const tetmc_status status = settings_resolve(config, names, mesh->region_count, log, settings, err);
    free(names);
    return status;
}
