#include "study/fit_runs.h"

#include "run/team.h"

enum { MOST_WARNINGS = 3 };

typedef struct {
    uint64_t is_last, status;
    RunRequest request;
} Message;

static tetmc_status pass_message(const FitRuns *runs, Message *message, tetmc_error *err) {
    uint64_t words[sizeof *message / sizeof(uint64_t)] = {0};
    if (runs->engine->team.rank == 0) memcpy(words, message, sizeof words);
    TRY(team_sum(&runs->engine->team, words, sizeof words / sizeof *words, err));
    memcpy(message, words, sizeof words);
    return TETMC_OK;
}

tetmc_status fit_runs_settings(const FitRuns *runs, size_t point, const double *values, const tetmc_log *log,
                               Settings *settings, tetmc_error *err) {
    *settings = (Settings){0};
    tetmc_config *config = NULL;
    TRY(config_copy(runs->config, &config, err));
    tetmc_status status = TETMC_OK;
    for (size_t i = 0; i < runs->table->keys.column_count && status == TETMC_OK; i++)
        status = config_override(config, fit_table_keys(runs->table, point)[i].statement, err);
    if (status == TETMC_OK) status = parameters_apply(runs->parameters, values, config, err);
    if (status == TETMC_OK)
        status = settings_for_mesh(config, runs->engine->geometry.mesh, log, settings, err);
    config_free(config);
    return status;
}

static void keep_warning(void *user, const char *message) {
    json_t *warnings = user;
    for (size_t i = 0; i < json_array_size(warnings); i++)
        if (strcmp(json_string_value(json_array_get(warnings, i)), message) == 0) return;
    if (json_array_size(warnings) < MOST_WARNINGS) json_array_append_new(warnings, json_string(message));
}

static tetmc_status run_here(FitRuns *runs, const RunRequest *request, Linearised *readings, Result *result,
                             tetmc_error *err) {
    const uint64_t golden_ratio = 0x9E3779B97F4A7C15; /* Keeps the points of neighbouring seeds apart. */
    Settings settings;
    tetmc_status status = fit_runs_settings(runs, request->point, request->values, NULL, &settings, err);
    RunSettings *run = &settings.run;
    run->seed += (request->point + 1) * golden_ratio;
    run->photons = request->is_check ? 1 : (int64_t)ceil(request->share * (double)run->photons);
    run->derivatives = (unsigned)request->derivatives;
    if (request->is_check) run->importance = NULL;
    /* The early runs have few photons on purpose, so their warnings would mislead. */
    tetmc_log *log = &runs->engine->options.log;
    const tetmc_log host_log = *log;
    *log = (tetmc_log){keep_warning, runs->warnings};
    if (status == TETMC_OK)
        status = job_run(runs->engine, &settings,
                         (JobPlan){.portion = request->portion, .linearised = readings}, result, err);
    *log = host_log;
    settings_free(&settings);
    return status;
}

tetmc_status fit_runs_run(FitRuns *runs, const RunRequest *request, Linearised *readings,
                          tetmc_summary **summary, tetmc_error *err) {
    Result result = {0};
    runs->has_failed = true;
    TRY(pass_message(runs, &(Message){.request = *request}, err));
    TRY(run_here(runs, request, readings, &result, err));
    runs->has_failed = false;
    runs->interrupted = job_was_interrupted(result.summary);
    double photons = 0;
    if (!runs->interrupted && !request->is_check && summary_value(result.summary, "photons", &photons, NULL))
        runs->count++;
    runs->photons += photons;
    if (summary) *summary = result_take_summary(&result);
    result_release(&result);
    return TETMC_OK;
}

tetmc_status fit_runs_dismiss(const FitRuns *runs, tetmc_status status, tetmc_error *err) {
    if (!runs->has_failed) TRY(pass_message(runs, &(Message){.is_last = 1, .status = status}, err));
    return status;
}

tetmc_status fit_runs_serve(FitRuns *runs, tetmc_error *err) {
    for (;;) {
        Message message = {0};
        TRY(pass_message(runs, &message, err));
        if (message.status != TETMC_OK)
            error_set(err, NOWHERE, "see its message", "rank 0 could not complete the fit");
        if (message.is_last) return (tetmc_status)message.status;
        Result result = {0};
        TRY(run_here(runs, &message.request, NULL, &result, err));
        result_release(&result);
    }
}
