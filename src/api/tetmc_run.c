#include "tetmc_run.h"

#include "base/guest.h"
#include "result/summary.h"
#include "run/job.h"
#include "run/merge.h"
#include "run/slopes.h"
#include "study/points.h"

tetmc_status tetmc_summary_read(const char *result_path, tetmc_summary **summary, tetmc_error *err) {
    GUEST_CALL(err);
    if (summary) *summary = NULL;
    REQUIRE_ARGUMENTS(err, result_path, summary);
    Result result;
    const tetmc_status status = result_open_run(&result, result_path, err);
    *summary = result_take_summary(&result);
    return status;
}

char *tetmc_summary_json(const tetmc_summary *summary) {
    GUEST_SCOPE();
    return summary ? summary_json(summary) : NULL;
}

bool tetmc_summary_value(const tetmc_summary *summary, const char *name, double *value, double *error) {
    return summary && name && summary_value(summary, name, value ? value : &(double){0}, error);
}

void tetmc_summary_free(tetmc_summary *summary) { summary_free(summary); }

tetmc_status tetmc_engine_create(const tetmc_engine_options *options, tetmc_engine **engine,
                                 tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, engine);
    return engine_create(options, engine, err);
}

void tetmc_engine_free(tetmc_engine *engine) { engine_free(engine); }

tetmc_status tetmc_engine_run(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_config *config,
                              const tetmc_run_options *options, tetmc_summary **summary, tetmc_error *err) {
    GUEST_CALL_ON_THREADS(err, engine ? engine->choice.threads : 0);
    if (summary) *summary = NULL;
    REQUIRE_ARGUMENTS(err, engine, mesh, config);
    const JobPlan plan = {.output = options ? options->output : NULL, .resume = options && options->resume};
    Result result;
    const tetmc_status status = job_run_config(engine, mesh, config, plan, &result, err);
    if (summary) *summary = result_take_summary(&result);
    result_release(&result);
    return status;
}

tetmc_status tetmc_engine_run_points(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_points *points,
                                     size_t *failed_point, tetmc_error *err) {
    GUEST_CALL_ON_THREADS(err, engine ? engine->choice.threads : 0);
    REQUIRE_ARGUMENTS(err, engine, mesh, points);
    for (size_t i = 0; i < points->count; i++) {
        REQUIRE_ARGUMENTS(err, points->configs);
        REQUIRE_ARGUMENTS(err, points->configs[i]);
        if (points->outputs) REQUIRE_ARGUMENTS(err, points->outputs[i]);
    }
    return points_run(engine, mesh, points, failed_point, err);
}

tetmc_status tetmc_job_describe(const tetmc_mesh *mesh, const tetmc_config *config, const tetmc_log *log,
                                char **json, tetmc_error *err) {
    GUEST_CALL(err);
    if (json) *json = NULL;
    REQUIRE_ARGUMENTS(err, mesh, config, json);
    return job_describe(mesh, config, log, json, err);
}

tetmc_status tetmc_job_slopes(const tetmc_mesh *mesh, const tetmc_config *config, const char *key,
                              double value, double *slopes, tetmc_error *err) {
    GUEST_CALL(err);
    REQUIRE_ARGUMENTS(err, mesh, config, key, slopes);
    return slopes_find(mesh, config, key, value, slopes, err);
}

tetmc_status tetmc_result_merge(const char *const *paths, size_t count, const char *output,
                                const tetmc_log *log, tetmc_summary **summary, tetmc_error *err) {
    GUEST_CALL(err);
    if (summary) *summary = NULL;
    REQUIRE_ARGUMENTS(err, paths, output);
    for (size_t i = 0; i < count; i++) REQUIRE_ARGUMENTS(err, paths[i]);
    tetmc_summary *merged = NULL;
    const tetmc_status status = merge_files(paths, count, output, log, &merged, err);
    if (summary)
        *summary = merged;
    else
        summary_free(merged);
    return status;
}
