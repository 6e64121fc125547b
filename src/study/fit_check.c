#include "study/fit_check.h"

#include "config/oct_settings.h"
#include "config/section.h"
#include "scene/optics.h"

enum { FEWEST_PHOTONS = 1000 };

static bool is_same_key(const Settings *settings, const KeyPath *a, const KeyPath *b) {
    return a != b && a->kind == b->kind && a->option == b->option &&
           settings_find_region(settings, a->name) == settings_find_region(settings, b->name);
}

static tetmc_status check_key(const FitRuns *runs, const Settings *settings, const KeyPath *key,
                              tetmc_error *err) {
    const FitTable *table = runs->table;
    for (size_t i = 0; i < table->keys.column_count; i++)
        if (is_same_key(settings, key, &table->keys.columns[i].path))
            return BAD_INPUT(err, ((Location){table->name, table->heading_line}),
                             "remove the column, or do not vary the key",
                             "`%s` is both varied and given by the data", table->keys.columns[i].title);
    for (int k = 0; k < runs->parameters->count; k++) {
        const Parameter *other = &runs->parameters->items[k];
        for (int i = 0; i < other->key_count; i++)
            if (is_same_key(settings, key, &other->keys[i]))
                return BAD_INPUT(err, NOWHERE, "vary it once", "`%s` of region %s is varied twice",
                                 section_spec(key->kind)->options[key->option].key, key->name);
    }
    return TETMC_OK;
}

/* NaN if the config leaves it to the fit. The scattering may be given in either of its two ways. */
static double value_in_config(const FitRuns *runs, int k, const double *starts) {
    const Parameter *parameter = &runs->parameters->items[k];
    double values[MAX_PARAMETERS], value = NAN;
    memcpy(values, starts, sizeof values);
    values[k] = NAN;
    Settings settings;
    const bool is_whole = fit_runs_settings(runs, 0, values, NULL, &settings, &(tetmc_error){0}) == TETMC_OK;
    const int index = is_whole ? settings_find_region(&settings, parameter->keys->name) : -1;
    if (index >= 0) {
        const RegionSettings *region = &settings.regions[index];
        const RegionOptics optics = region_optics(region);
        const char *key = parameter->option->key;
        if (strcmp(key, "mus") == 0) value = optics.mus;
        if (strcmp(key, "musp") == 0) value = optics.mus * (1 - optics.g);
        const Statement *given = region->section.origins->given[parameter->keys->option];
        if (given) value = given->value[0];
    }
    settings_free(&settings);
    return value;
}

/* A coefficient of 0 is no start: nothing depends on how its region scatters, or on its blood's oxygen. */
static void find_starts(const FitRuns *runs, Parameters *parameters, double *starts) {
    for (int k = 0; k < parameters->count; k++) starts[k] = parameters->items[k].start;
    for (int k = 0; k < parameters->count; k++) {
        Parameter *parameter = &parameters->items[k];
        const double value = value_in_config(runs, k, starts);
        if (!isnan(value) && (value != 0 || parameter->low < 0))
            parameter->start = fmin(parameter->high, fmax(parameter->low, value));
        starts[k] = parameter->start;
    }
}

static tetmc_status check_corner(const FitRuns *runs, size_t point, bool is_upper, tetmc_error *err) {
    double values[MAX_PARAMETERS];
    for (int k = 0; k < runs->parameters->count; k++)
        values[k] = is_upper ? runs->parameters->items[k].high : runs->parameters->items[k].low;
    Settings settings;
    const tetmc_status status = fit_runs_settings(runs, point, values, NULL, &settings, err);
    settings_free(&settings);
    if (status == TETMC_BAD_INPUT)
        error_set(err, (Location){err->file, err->line}, "narrow the bounds",
                  "%s, with the varied keys at their %s bounds", err->cause, is_upper ? "upper" : "lower");
    return status;
}

static tetmc_status check_point(FitRuns *runs, size_t point, const Settings *settings, tetmc_error *err) {
    const RunSettings *run = &settings->run;
    for (int k = 0; point == 0 && k < runs->parameters->count; k++)
        for (int i = 0; i < runs->parameters->items[k].key_count; i++)
            TRY(check_key(runs, settings, &runs->parameters->items[k].keys[i], err));
    if (run->photons < FEWEST_PHOTONS)
        return BAD_INPUT(err,
                         section_place(&run->section,
                                       section_has(&run->section, "only_photon") ? "only_photon" : "photons"),
                         "allow more", "a fit needs at least %d photons a run", FEWEST_PHOTONS);
    runs->most_photons = fmax(runs->most_photons, (double)run->photons);
    runs->lacks_derivatives |= settings_vary_by_tet(settings) || settings_have_fluorescence(settings) ||
                               settings_first_oct(settings) || settings->region_count > MOST_DERIVED_REGIONS;
    TRY(settings_note_inputs(settings, err));
    TRY(check_corner(runs, point, false, err));
    return check_corner(runs, point, true, err);
}

tetmc_status fit_check_jobs(FitRuns *runs, Parameters *parameters, tetmc_error *err) {
    double starts[MAX_PARAMETERS] = {0};
    find_starts(runs, parameters, starts);
    for (size_t point = 0; point < runs->table->point_count; point++) {
        Settings settings;
        tetmc_status status =
            fit_runs_settings(runs, point, starts, point ? NULL : &runs->engine->options.log, &settings, err);
        if (status == TETMC_OK) status = check_point(runs, point, &settings, err);
        settings_free(&settings);
        TRY(status);
    }
    return TETMC_OK;
}
