#include "cli/fit_view.h"
#include "cli/summary_view.h"
#include "cli/workbench.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const Command command_fit;

enum { DATA = CHANGE_OWN, VARY, USE, ERROR, RESPONSE, FREE_SCALE, EACH_ROW, RESIDUALS, ITERATIONS };
enum { MOST_ITERATIONS = 1000 };

static const struct option flags[] = {{"data", required_argument, NULL, DATA},
                                      {"vary", required_argument, NULL, VARY},
                                      {"use", required_argument, NULL, USE},
                                      {"error", required_argument, NULL, ERROR},
                                      {"response", required_argument, NULL, RESPONSE},
                                      {"free-scale", no_argument, NULL, FREE_SCALE},
                                      {"each-row", no_argument, NULL, EACH_ROW},
                                      {"residuals", required_argument, NULL, RESIDUALS},
                                      {"max-iterations", required_argument, NULL, ITERATIONS},
                                      {0}};

/* `vary` and `use` each have room for all arguments. */
static int take_flags(const RunArguments *arguments, const char **vary, const char **use,
                      tetmc_fit_options *options) {
    options->vary = vary;
    options->use = use;
    for (const Change *flag = arguments->changes; flag < arguments->changes + arguments->change_count;
         flag++) {
        if (flag->kind == DATA && options->data.name)
            return cli_bad_usage(&command_fit, "--data is given twice; put all data in one table");
        if (flag->kind == DATA) options->data.name = flag->text;
        if (flag->kind == VARY) *vary++ = flag->text;
        if (flag->kind == USE) *use++ = flag->text;
        if (flag->kind == ERROR) options->error = flag->text;
        if (flag->kind == RESPONSE) options->response.name = flag->text;
        if (flag->kind == FREE_SCALE) options->free_scale = true;
        if (flag->kind == EACH_ROW) options->each_row = true;
        if (flag->kind == RESIDUALS) options->residuals = flag->text;
        if (flag->kind != ITERATIONS) continue;
        char *end = NULL;
        const long iterations = strtol(flag->text, &end, 10);
        if (*end || iterations < 1 || iterations > MOST_ITERATIONS)
            return cli_bad_usage(&command_fit, "--max-iterations takes a whole number from 1 to %d, not `%s`",
                                 MOST_ITERATIONS, flag->text);
        options->max_iterations = (int)iterations;
    }
    if (!options->data.name) return cli_bad_usage(&command_fit, "name the measurements with --data");
    if (!options->each_row && run_arguments_output_is_csv(arguments))
        return cli_bad_usage(&command_fit, "-o names the fitted config; --residuals writes a table");
    return *options->vary ? 0 : cli_bad_usage(&command_fit, "name a key to fit with --vary");
}

static void print_iteration(void *user, const tetmc_summary *report) {
    monitor_clear(user);
    fit_view_print_iteration(report);
}

static bool has_converged(const tetmc_summary *report) {
    char *text = tetmc_summary_json(report);
    json_t *tree = text ? json_loads(text, 0, NULL) : NULL;
    const bool converged = json_is_true(json_object_get(tree, "converged"));
    json_decref(tree);
    free(text);
    return converged;
}

static tetmc_status fit(Workbench *bench, tetmc_fit_options options, bool *converged, tetmc_error *err) {
    const RunArguments *arguments = &bench->arguments;
    tetmc_status status = workbench_read(bench, err);
    if (status == TETMC_OK) status = workbench_load(bench, err);
    if (status != TETMC_OK) return status;
    char default_output[sizeof arguments->stem + 8];
    snprintf(default_output, sizeof default_output, "%s.fit.%s", arguments->stem,
             options.each_row ? "csv" : "ini");
    options.output = arguments->no_output ? NULL : arguments->output ? arguments->output : default_output;
    const bool for_people = !arguments->json && !arguments->quiet;
    if (for_people && !options.each_row) options.on_iteration = print_iteration;
    options.user = &bench->monitor;
    tetmc_summary *report = NULL;
    status = tetmc_engine_fit(bench->engine, bench->mesh, bench->config, &options, &report, NULL, err);
    monitor_clear(&bench->monitor);
    if (status == TETMC_OK && bench->launcher.team.rank == 0) {
        *converged = has_converged(report);
        if (arguments->json) status = summary_view_print(report, true, err);
        if (for_people) status = fit_view_print(report, err);
        if (for_people && options.output && (*converged || (options.each_row && !monitor_signal())))
            printf("\nWrote %s\n", options.output);
    }
    tetmc_summary_free(report);
    return status;
}

static int fit_main(int argc, char **argv) {
    Workbench bench = {0};
    tetmc_fit_options options = TETMC_FIT_OPTIONS;
    tetmc_error err = {.cause = "the host ran out of memory"};
    const char **lists = (const char **)calloc(2 * (size_t)argc, sizeof(char *));
    if (!lists) return cli_finish(TETMC_FAILED, &err);
    bool converged = true;
    int status = run_arguments_parse_for(&command_fit, flags, argc, argv, &bench.arguments);
    if (status == 0) status = take_flags(&bench.arguments, lists, lists + argc, &options);
    if (status == 0) status = launcher_finish(&bench.launcher, fit(&bench, options, &converged, &err), &err);
    free((void *)lists);
    status = workbench_close(&bench, status);
    return status || converged ? status : TETMC_FAILED;
}

const Command command_fit = {
    "fit", "CONFIG.ini --data FILE.csv --vary KEY=LOW:HIGH... [OPTION]...",
    "Find the values of region keys that explain a measurement.",
    "  --data FILE          a CSV table, headed as a sweep's is: keys, readings and their errors\n"
    "  --vary KEY=LOW:HIGH  fit this key within bounds, as in region.2.mua=0.001:1. Keys with\n"
    "                       commas between them share one value\n"
    "  --use COLUMN         fit only this column of readings; may be repeated\n"
    "  --error E            the error of data that have none: 2% of each, or a number\n"
    "  --free-scale         the data are in arbitrary units\n"
    "  --response FILE      the instrument's response in time, as CSV: `time` and a level\n"
    "  --each-row           fit each wavelength, or other set of keys in the data, by itself\n"
    "  --max-iterations N   give up after so many; by default 30\n"
    "  -o, --output FILE    the fitted config; by default the config's stem plus .fit.ini. With\n"
    "                       --each-row, a table of the values, by default STEM.fit.csv\n"
    "  --no-output          do not write it\n"
    "  --residuals FILE     write the data and their fitted values as CSV\n"
    "  -n, --photons N      the most photons of one run\n"
    "  --json               print the report as JSON\n"
    "  --set, --seed, --device, --threads, --no-mpi, -q   as for `tetmc run`\n",
    fit_main};
