#include "study/fit_files.h"

#include "base/memory.h"
#include "base/staged_file.h"
#include "base/text.h"
#include "formats/volume.h"
#include "study/csv_rows.h"

static double number_in(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

static bool is_complete(const FitRuns *runs, const tetmc_config *config) {
    Settings settings;
    const tetmc_status status =
        settings_for_mesh(config, runs->engine->geometry.mesh, NULL, &settings, &(tetmc_error){0});
    settings_free(&settings);
    return status == TETMC_OK;
}

tetmc_status fit_files_config(const FitRuns *runs, const json_t *report, tetmc_config **config,
                              tetmc_error *err) {
    double values[MAX_PARAMETERS];
    for (int k = 0; k < runs->parameters->count; k++)
        values[k] = number_in(json_array_get(json_object_get(report, "parameters"), (size_t)k), "value");
    TRY(config_copy(runs->config, config, err));
    tetmc_status status = parameters_apply(runs->parameters, values, *config, err);
    const size_t keys =
        status == TETMC_OK && !is_complete(runs, *config) ? runs->table->keys.column_count : 0;
    for (size_t i = 0; i < keys && status == TETMC_OK; i++)
        status = config_override(*config, fit_table_keys(runs->table, 0)[i].statement, err);
    if (status == TETMC_OK) return status;
    config_free(*config);
    *config = NULL;
    return status;
}

/* The report's gist goes above it, as comments. */
static char *config_text(const Settings *settings, const json_t *report) {
    char *text = NULL, *body = settings_to_text(settings);
    size_t size = 0, index = 0;
    FILE *stream = body ? open_memstream(&text, &size) : NULL;
    const json_t *item = NULL;
    if (stream) {
        fprintf(stream, "; Fitted by tetmc, with a chi-squared of %.4g for %.0f degrees of freedom.\n",
                number_in(report, "chi_squared"), number_in(report, "degrees_of_freedom"));
        json_array_foreach(json_object_get(report, "parameters"), index, item) {
            fprintf(stream, ";   %s = %.5g", json_string_value(json_object_get(item, "key")),
                    number_in(item, "value"));
            if (json_is_true(json_object_get(item, "determined")))
                fprintf(stream, " +- %.2g", number_in(item, "error"));
            fputc('\n', stream);
        }
        json_array_foreach(json_object_get(report, "warnings"), index,
                           item) if (text_is_printable(json_string_value(item)))
            fprintf(stream, "; Warning: %s\n", json_string_value(item));
        fprintf(stream, "\n%s", body);
    }
    free(body);
    return stream ? text_close_stream(stream, &text) : NULL;
}

/* Takes the text, which is null if memory ran out. */
static tetmc_status write_text(const char *path, char *text, tetmc_error *err) {
    const tetmc_status status = text ? staged_file_write(path, text, strlen(text), err) : OUT_OF_MEMORY(err);
    free(text);
    return status;
}

static tetmc_status write_config(const FitRuns *runs, const char *path, const json_t *report,
                                 tetmc_error *err) {
    tetmc_config *config = NULL;
    Settings settings;
    TRY(fit_files_config(runs, report, &config, err));
    tetmc_status status = settings_for_mesh(config, runs->engine->geometry.mesh, NULL, &settings, err);
    if (status == TETMC_OK) status = write_text(path, config_text(&settings, report), err);
    settings_free(&settings);
    config_free(config);
    return status;
}

/* The data's keys, each parameter with its error, and how the fit went. */
static json_t *table_row(const json_t *fit) {
    static const char *const facts[] = {"chi_squared", "degrees_of_freedom", "converged"};
    json_t *row = json_copy(json_object_get(fit, "keys"));
    const json_t *parameter = NULL;
    size_t index = 0;
    bool is_at_bound = false;
    json_array_foreach(json_object_get(fit, "parameters"), index, parameter) {
        char name[sizeof((Parameter *)0)->title + 8];
        const char *key = json_string_value(json_object_get(parameter, "key"));
        snprintf(name, sizeof name, "%s.error", key);
        json_object_set(row, key, json_object_get(parameter, "value"));
        json_object_set(row, name, json_object_get(parameter, "error"));
        is_at_bound |= json_is_true(json_object_get(parameter, "at_bound"));
    }
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        json_object_set(row, facts[i], json_object_get(fit, facts[i]));
    json_object_set_new(row, "at_bound", json_boolean(is_at_bound));
    return row;
}

static tetmc_status write_rows(const tetmc_fit_options *options, const json_t *fits, tetmc_error *err) {
    json_t *rows = json_array(), *residuals = json_array();
    const json_t *fit = NULL;
    size_t index = 0;
    int failed = 0;
    json_array_foreach(fits, index, fit) failed |=
        json_array_append_new(rows, table_row(fit)) |
        json_array_extend(residuals, json_object_get(fit, "residuals"));
    tetmc_status status = failed ? OUT_OF_MEMORY(err) : TETMC_OK;
    if (status == TETMC_OK && options->output)
        status = write_text(options->output, csv_of_objects(rows), err);
    if (status == TETMC_OK && options->residuals)
        status = write_text(options->residuals, csv_of_objects(residuals), err);
    json_decref(rows);
    json_decref(residuals);
    return status;
}

tetmc_status fit_files_probe(const tetmc_fit_options *options, tetmc_error *err) {
    if (options->output && options->residuals && strcmp(options->output, options->residuals) == 0)
        return BAD_INPUT(err, IN_FILE(options->output), "give each its own name",
                         "the residuals would replace the output");
    if (options->output && volume_name_ends_in(options->output, ".hdf"))
        return BAD_INPUT(err, IN_FILE(options->output), "give a name that ends in .ini, or .csv for each row",
                         "a fit writes text, and this is the name of a result");
    if (options->output) TRY(staged_file_probe(options->output, err));
    return options->residuals ? staged_file_probe(options->residuals, err) : TETMC_OK;
}

tetmc_status fit_files_write(const FitRuns *runs, const tetmc_fit_options *options, const json_t *report,
                             tetmc_error *err) {
    if (runs->interrupted) return TETMC_OK;
    if (options->each_row) return write_rows(options, json_object_get(report, "rows"), err);
    if (options->output && json_is_true(json_object_get(report, "converged")))
        TRY(write_config(runs, options->output, report, err));
    return options->residuals
               ? write_text(options->residuals, csv_of_objects(json_object_get(report, "residuals")), err)
               : TETMC_OK;
}
