#include "run/engine.h"

#include "base/memory.h"

#include <unistd.h>

static void *open_backend(void *user) {
    tetmc_engine *engine = user;
    engine->open_status =
        backend_open(engine->choice, &engine->backend, &engine->passed_over, &engine->open_error);
    return NULL;
}

tetmc_status engine_create(const tetmc_engine_options *options, tetmc_engine **engine, tetmc_error *err) {
    const tetmc_engine_options given = options ? *options : (tetmc_engine_options){0};
    *engine = NULL;
    DeviceChoice choice;
    TRY(device_choice_parse(given.device, given.threads, &choice, err));
    const tetmc_team *team = given.team;
    if (team && (team->rank < 0 || team->rank >= team->size || team->local_rank < 0 ||
                 (team->size > 1 && !team->sum)))
        return BAD_INPUT(err, NOWHERE, "give it a `size`, ranks from 0 and a `sum`",
                         "the team is incomplete");
    if (team && team->size > 1) choice.local_rank = team->local_rank;
    tetmc_engine *created = NULL;
    TRY(ALLOCATE(created, 1, err));
    created->options = given;
    created->team = given.team ? *given.team : (tetmc_team){.size = 1};
    created->choice = choice;
    created->process = getpid();
    created->opening =
        choice.kind != DEVICE_CPU && pthread_create(&created->opener, NULL, open_backend, created) == 0;
    if (!created->opening) open_backend(created);
    *engine = created;
    return TETMC_OK;
}

/* A child that was forked meanwhile has no opener, and cannot tell how far it had come. */
static void join_opener(tetmc_engine *engine) {
    if (engine->opening && engine->process == getpid())
        pthread_join(engine->opener, NULL);
    else if (engine->opening)
        open_backend(engine);
    engine->opening = false;
}

tetmc_status engine_wait(tetmc_engine *engine, tetmc_error *err) {
    join_opener(engine);
    device_warn(&engine->passed_over, &engine->options.log);
    engine->passed_over = (PassedOver){0};
    if (engine->open_status != TETMC_OK) *err = engine->open_error;
    return engine->open_status;
}

void engine_free(tetmc_engine *engine) {
    if (!engine) return;
    join_opener(engine);
    if (engine->open_status == TETMC_OK) engine->backend->close(engine->backend);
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
