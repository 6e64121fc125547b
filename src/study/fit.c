#include "study/fit.h"

#include "base/clock.h"
#include "base/guest.h"
#include "base/input_files.h"
#include "base/memory.h"
#include "run/team.h"
#include "study/csv_rows.h"
#include "study/fit_check.h"
#include "study/fit_files.h"
#include "study/fit_report.h"

enum { DEFAULT_ITERATIONS = 30 };

typedef struct {
    tetmc_fit_options options;
    Parameters parameters;
    FitTable table;
    Response response;
    FitRuns runs;
    FitData *problems; /* One, or one for each point. */
    size_t problem_count;
    double starts[MAX_PARAMETERS];
    double began;
    Search search;
} Fit;

static tetmc_status read_input(Fit *fit, const tetmc_log *log, tetmc_error *err) {
    tetmc_fit_options *options = &fit->options;
    if (!options->data.name && options->data.text) options->data.name = "data";
    if (!options->response.name && options->response.text) options->response.name = "response";
    if (!options->data.name)
        return BAD_INPUT(err, NOWHERE, "give a table of measurements", "the fit has no data");
    if (!options->vary || !*options->vary)
        return BAD_INPUT(err, NOWHERE, "give one with its bounds, as in region.2.mua=0.001:1",
                         "the fit varies no key");
    if (options->max_iterations < 0)
        return BAD_INPUT(err, NOWHERE, "allow at least one", "the fit is allowed %d iterations",
                         options->max_iterations);
    for (const char *const *text = options->vary; *text; text++)
        TRY(parameters_add(&fit->parameters, *text, err));
    TRY(fit_table_read(options->data, options->use, fit->runs.config, log, &fit->table, err));
    return options->response.name ? response_read(options->response, log, &fit->response, err) : TETMC_OK;
}

/* A run of one photon tells which readings the point has. */
static tetmc_status bind_point(Fit *fit, size_t point, tetmc_error *err) {
    RunRequest request = {.point = point, .is_check = true};
    memcpy(request.values, fit->starts, sizeof request.values);
    Settings settings;
    Linearised readings = {0};
    tetmc_summary *summary = NULL;
    json_t *printed = NULL;
    tetmc_status status = fit_runs_settings(&fit->runs, point, fit->starts, NULL, &settings, err);
    if (status == TETMC_OK) status = fit_runs_run(&fit->runs, &request, &readings, &summary, err);
    if (status == TETMC_OK && !fit->runs.interrupted) {
        const DataSource source = {&fit->table, &fit->response, fit->options.error, fit->options.free_scale};
        printed = csv_columns(summary_tree(summary));
        status = printed ? fit_data_add_point(&fit->problems[fit->options.each_row ? point : 0], &source,
                                              point, &(Catalogue){&settings, &readings, printed}, err)
                         : OUT_OF_MEMORY(err);
    }
    json_decref(printed);
    summary_free(summary);
    linearised_free(&readings);
    settings_free(&settings);
    return status;
}

static tetmc_status check_problem(const Fit *fit, const FitData *data, tetmc_error *err) {
    const Location at = {fit->table.name, fit->options.each_row && data->count ? data->items->line : 0};
    const int unknowns = fit->parameters.count + data->scale_count;
    bool is_timed = false;
    for (size_t i = 0; i < data->count; i++) is_timed |= data->items[i].kind->is_timed;
    if (data->count < (size_t)unknowns)
        return BAD_INPUT(err, at, "add readings, or vary fewer keys",
                         "there are fewer data (%zu) than unknowns (%d%s)", data->count, unknowns,
                         data->scale_count ? ", with the free scale" : "");
    if (fit->response.count && !is_timed)
        return BAD_INPUT(err, at, "head its column detectors.NAME.time_of_flight",
                         "the data have no time-of-flight curve for the response to blur");
    if (fit->options.free_scale && !data->scale_count)
        return BAD_INPUT(err, at, "leave it out",
                         "a free scale applies to none of the data, as they are no amounts of light");
    return TETMC_OK;
}

static tetmc_status prepare(Fit *fit, tetmc_error *err) {
    TRY(fit_check_jobs(&fit->runs, &fit->parameters, err));
    TRY(input_files_note_all(&fit->runs.engine->geometry.mesh->files, err));
    TRY(fit_files_probe(&fit->options, err));
    for (int k = 0; k < fit->parameters.count; k++) fit->starts[k] = fit->parameters.items[k].start;
    TRY(ALLOCATE(fit->problems, fit->table.point_count, err));
    fit->problem_count = fit->options.each_row ? fit->table.point_count : 1;
    for (size_t point = 0; point < fit->table.point_count && !fit->runs.interrupted; point++)
        TRY(bind_point(fit, point, err));
    for (size_t i = 0; i < fit->problem_count && !fit->runs.interrupted; i++)
        TRY(check_problem(fit, &fit->problems[i], err));
    return TETMC_OK;
}

/* Takes the report, and adds the work done. */
static json_t *with_totals(const Fit *fit, json_t *report) {
    json_t *totals = json_pack("{s:I, s:I, s:f}", "runs", (json_int_t)fit->runs.count, "photons",
                               (json_int_t)fit->runs.photons, "seconds", clock_seconds() - fit->began);
    if (json_object_update_new(report, totals) == 0) return report;
    json_decref(report);
    return NULL;
}

static tetmc_status tell_progress(const Fit *fit, tetmc_error *err) {
    if (!fit->options.on_iteration || fit->runs.interrupted) return TETMC_OK;
    const tetmc_summary report = {with_totals(fit, fit_report_create(&fit->search))};
    if (!report.tree) return OUT_OF_MEMORY(err);
    {
        HOST_SCOPE();
        fit->options.on_iteration(fit->options.user, &report);
    }
    json_decref(report.tree);
    return TETMC_OK;
}

/* A good fit is where the next row's starts. */
static tetmc_status search_from(Fit *fit, const FitData *data, const double *starts, json_t **report,
                                tetmc_error *err) {
    Search *search = &fit->search;
    const int iterations = fit->options.max_iterations;
    *search = (Search){
        .runs = &fit->runs, .data = data, .max_iterations = iterations ? iterations : DEFAULT_ITERATIONS};
    tetmc_status status = fit_search_start(search, starts, err);
    while (status == TETMC_OK && search->ending == FIT_GOES_ON) {
        status = fit_search_advance(search, err);
        if (status == TETMC_OK) status = tell_progress(fit, err);
    }
    *report = status == TETMC_OK ? fit_report_create(search) : NULL;
    if (*report && !json_array_size(json_object_get(*report, "warnings")))
        memcpy(fit->starts, search->values, sizeof fit->starts);
    fit_search_free(search);
    return status == TETMC_OK && !*report ? OUT_OF_MEMORY(err) : status;
}

/* A fit that does not explain the data may be in a side valley, so it gets a second try from elsewhere. */
static tetmc_status solve(Fit *fit, const FitData *data, json_t **report, tetmc_error *err) {
    double middle[MAX_PARAMETERS] = {0};
    bool is_elsewhere = false;
    for (int k = 0; k < fit->parameters.count; k++) {
        middle[k] = fit->parameters.items[k].middle;
        is_elsewhere |= middle[k] != fit->starts[k];
    }
    TRY(search_from(fit, data, fit->starts, report, err));
    if (fit->search.ending != FIT_CONVERGED || fit_search_explains_data(&fit->search) || !is_elsewhere)
        return TETMC_OK;
    json_t *second = NULL;
    const tetmc_status status = search_from(fit, data, middle, &second, err);
    const bool is_better = fit->search.ending == FIT_CONVERGED && fit_search_explains_data(&fit->search);
    const bool replaces = status != TETMC_OK || is_better || fit->runs.interrupted;
    json_decref(replaces ? *report : second);
    if (replaces) *report = second;
    return status;
}

static tetmc_status add_row(Fit *fit, size_t point, json_t *report, tetmc_error *err) {
    json_t *row = NULL, *warning = NULL;
    size_t index = 0;
    TRY(solve(fit, &fit->problems[point], &row, err));
    int failed = json_object_set_new(row, "keys", fit_report_keys(&fit->table, point));
    const long line = fit->problems[point].count ? fit->problems[point].items->line : fit->table.heading_line;
    json_array_foreach(json_object_get(row, "warnings"), index, warning) failed |= json_array_append_new(
        json_object_get(report, "warnings"), json_sprintf("line %ld: %s", line, json_string_value(warning)));
    if (!json_is_true(json_object_get(row, "converged")))
        failed |= json_object_set(report, "converged", json_false()) |
                  json_object_set(report, "ended_by", json_object_get(row, "ended_by"));
    failed |= json_array_append_new(json_object_get(report, "rows"), row);
    return failed ? OUT_OF_MEMORY(err) : TETMC_OK;
}

static tetmc_status lead(Fit *fit, json_t **report, tetmc_error *err) {
    TRY(prepare(fit, err));
    if (fit->options.each_row) {
        *report = json_pack("{s:[], s:b, s:s, s:[]}", "rows", "converged", true, "ended_by", "convergence",
                            "warnings");
        for (size_t point = 0; point < fit->problem_count && fit->search.ending != FIT_INTERRUPTED; point++)
            TRY(add_row(fit, point, *report, err));
    } else {
        TRY(solve(fit, fit->problems, report, err));
    }
    *report = with_totals(fit, *report);
    if (!*report) return OUT_OF_MEMORY(err);
    const json_t *warning = NULL;
    size_t index = 0;
    json_array_foreach(json_object_get(*report, "warnings"), index, warning)
        log_warn(&fit->runs.engine->options.log, "%s", json_string_value(warning));
    return fit_files_write(&fit->runs, &fit->options, *report, err);
}

static tetmc_status run_steps(Fit *fit, const Mesh *mesh, tetmc_summary **report, tetmc_config **fitted,
                              tetmc_error *err) {
    tetmc_engine *engine = fit->runs.engine;
    if (!fit->runs.warnings) return OUT_OF_MEMORY(err);
    TRY(read_input(fit, &engine->options.log, err));
    TRY(engine_use_mesh(engine, mesh, err));
    TRY(engine_wait(engine, err));
    if (engine->team.rank == 0) {
        TRY(ALLOCATE(*report, 1, err));
        TRY(fit_runs_dismiss(&fit->runs, lead(fit, &(*report)->tree, err), err));
    } else {
        TRY(fit_runs_serve(&fit->runs, err));
    }
    TRY(team_share_summary(&engine->team, report, err));
    const bool has_values = json_integer_value(json_object_get((*report)->tree, "iterations")) > 0;
    return fitted && has_values ? fit_files_config(&fit->runs, (*report)->tree, fitted, err) : TETMC_OK;
}

tetmc_status fit_run(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_config *config,
                     const tetmc_fit_options *options, tetmc_summary **report, tetmc_config **fitted,
                     tetmc_error *err) {
    Fit *fit = NULL;
    tetmc_summary *made = NULL;
    TRY(ALLOCATE(fit, 1, err));
    fit->options = *options;
    fit->began = clock_seconds();
    fit->runs = (FitRuns){engine, config, &fit->table, &fit->parameters, .warnings = json_array()};
    const tetmc_status status = run_steps(fit, mesh, &made, fitted, err);
    if (status == TETMC_OK && report)
        *report = made;
    else
        summary_free(made);
    for (size_t i = 0; i < fit->problem_count; i++) fit_data_free(&fit->problems[i]);
    free(fit->problems);
    json_decref(fit->runs.warnings);
    response_free(&fit->response);
    fit_table_free(&fit->table);
    free(fit);
    return status;
}
