#include "tetmc_run.h"

#include "result/summary.h"
#include "run/job.h"
#include "run/merge.h"
#include "study/points.h"

tetmc_status tetmc_summary_read(const char *result_path, tetmc_summary **summary, tetmc_error *err) {
    Result result;
    const tetmc_status status = result_open_run(&result, result_path, err);
    *summary = result_take_summary(&result);
    return status;
}

char *tetmc_summary_json(const tetmc_summary *summary) { return summary_json(summary); }

bool tetmc_summary_value(const tetmc_summary *summary, const char *name, double *value, double *error) {
    return summary_value(summary, name, value, error);
}

void tetmc_summary_free(tetmc_summary *summary) { summary_free(summary); }

tetmc_status tetmc_engine_create(const tetmc_engine_options *options, tetmc_engine **engine,
                                 tetmc_error *err) {
    return engine_create(options, engine, err);
}

void tetmc_engine_free(tetmc_engine *engine) { engine_free(engine); }

tetmc_status tetmc_engine_run(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_config *config,
                              const tetmc_run_options *options, tetmc_summary **summary, tetmc_error *err) {
    const JobPlan plan = {.output = options ? options->output : NULL, .resume = options && options->resume};
    Result result;
    const tetmc_status status = job_run_config(engine, mesh, config, plan, &result, err);
    if (summary) *summary = result_take_summary(&result);
    result_release(&result);
    return status;
}

tetmc_status tetmc_engine_run_points(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_points *points,
                                     size_t *failed_point, tetmc_error *err) {
    return points_run(engine, mesh, points, failed_point, err);
}

tetmc_status tetmc_job_describe(const tetmc_mesh *mesh, const tetmc_config *config, const tetmc_log *log,
                                char **json, tetmc_error *err) {
    return job_describe(mesh, config, log, json, err);
}

tetmc_status tetmc_result_merge(const char *const *paths, size_t count, const char *output,
                                const tetmc_log *log, tetmc_summary **summary, tetmc_error *err) {
    tetmc_summary *merged = NULL;
    const tetmc_status status = merge_files(paths, count, output, log, &merged, err);
    if (summary)
        *summary = merged;
    else
        summary_free(merged);
    return status;
}
