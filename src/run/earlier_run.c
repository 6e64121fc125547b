#include "run/earlier_run.h"

#include "base/memory.h"
#include "config/config.h"
#include "run/engine.h"

#include <string.h>

static NumberTable kept_table(void *file, const char *region, const char *key) {
    const ArrayPath path = array_path("/inputs/region.%s.%s", region, key);
    if (!arrays_find(file, path.text)) return (NumberTable){0};
    const size_t rows = (size_t)arrays_shape(file, path.text).size[0];
    return (NumberTable){rows, 2, rows ? arrays_data(file, path.text, TETMC_FLOAT64, 2 * rows) : NULL};
}

tetmc_status earlier_run_settings(ArraySet *file, const Mesh *mesh, Settings *settings, tetmc_error *err) {
    *settings = (Settings){0};
    const char *text = arrays_data(file, "/config", TETMC_TEXT, 1);
    TRY(arrays_status(file, err));
    tetmc_config *config = NULL;
    tetmc_status status = config_parse(text, file->file.file.path, &config, err);
    if (status == TETMC_OK) status = config_restore_tables(config, kept_table, file, err);
    if (status == TETMC_OK) status = arrays_status(file, err);
    if (status == TETMC_OK) status = settings_for_mesh(config, mesh, NULL, settings, err);
    config_free(config);
    return status;
}

typedef struct {
    EarlierUse use;
    Location at;
    const char *remedy;
    tetmc_status status;
    tetmc_error *err;
} Comparison;

static bool is_among(const char *key, const char *const *keys, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(key, keys[i]) == 0) return true;
    return false;
}

static bool refuse_difference(void *user, const char *key, const char *before, const char *now) {
    /* These say when to stop and what to keep. The mesh and the other files are compared by their content. */
    static const char *const harmless[] = {"run.photons",
                                           "run.precision",
                                           "run.precision_of",
                                           "run.precision_share",
                                           "run.time_limit",
                                           "run.checkpoint",
                                           "run.keep_batches",
                                           "dose.exposure",
                                           "mesh.file",
                                           "mesh.unit",
                                           "mesh.weld",
                                           "mesh.labels",
                                           "dose.threshold",
                                           "probe.file",
                                           "probe.unit",
                                           "probe.transform",
                                           "probe.max_snap",
                                           "per_tet.mua_array",
                                           "per_tet.mus_array",
                                           "per_tet.dye_array",
                                           "per_tet.emission_mua_array",
                                           "per_tet.emission_mus_array"};
    static const char *const paths[] = {".phase_function", ".image",     ".like",
                                        ".absorber",       ".absorber2", ".absorber3",
                                        ".density",        ".profile",   ".axial_profile"};
    static const char *const maps[] = {"per_tet.mua",          "per_tet.mus",          "per_tet.musp",
                                       "per_tet.dye_mua",      "per_tet.emission_mua", "per_tet.emission_mus",
                                       "per_tet.emission_musp"};
    static const char *const per_run[] = {"run.seed", "run.batches"};
    Comparison *comparison = user;
    const char *dot = strrchr(key, '.');
    const bool is_file =
        is_among(key, maps, COUNT_OF(maps)) || (dot && is_among(dot, paths, COUNT_OF(paths)));
    if (is_among(key, harmless, COUNT_OF(harmless)) || (dot && strcmp(dot, ".dose_threshold") == 0) ||
        (is_file && *before && *now) ||
        (comparison->use == EARLIER_TO_MERGE && is_among(key, per_run, COUNT_OF(per_run))))
        return true;
    comparison->status =
        BAD_INPUT(comparison->err, comparison->at, comparison->remedy, "this run had %s = %s, and %s has %s",
                  key, *before ? before : "(none)",
                  comparison->use == EARLIER_TO_MERGE ? "the first" : "the config now", *now ? now : "none");
    return false;
}

tetmc_status earlier_run_check(ArraySet *file, const State *state, const Outcome *outcome, EarlierUse use,
                               tetmc_error *err) {
    const Mesh *mesh = outcome->mesh;
    Comparison comparison = {use, IN_FILE(file->file.file.path),
                             use == EARLIER_TO_MERGE ? "merge only runs of one problem, with different seeds"
                                                     : "restore it, or start afresh without --resume",
                             TETMC_OK, err};
    if (state->mesh_digest != mesh->digest)
        return BAD_INPUT(err, comparison.at, comparison.remedy,
                         "this run had a different mesh: its nodes, tets, regions or unit differ");
    Settings before;
    comparison.status = earlier_run_settings(file, mesh, &before, err);
    if (comparison.status == TETMC_OK)
        settings_compare(&before, outcome->harvest->settings, refuse_difference, &comparison);
    settings_free(&before);
    TRY(comparison.status);
    if (state->scene_digest == outcome->scene_digest) return TETMC_OK;
    return BAD_INPUT(err, comparison.at, comparison.remedy,
                     "the file of a `phase_function`, an `image`, a `density`, a `profile`, `grid.like` or "
                     "[per_tet] has changed since this run");
}

tetmc_status earlier_run_check_resumable(ArraySet *file, State *state, const Outcome *outcome,
                                         tetmc_error *err) {
    TRY(state_read(file, state, err));
    if (state->stream_count > 1)
        return BAD_INPUT(err, IN_FILE(file->file.file.path), "run with another seed, and merge that too",
                         "a merged result cannot be resumed");
    return earlier_run_check(file, state, outcome, EARLIER_TO_RESUME, err);
}
