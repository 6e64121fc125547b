#include "result/oct_findings.h"

#include "base/memory.h"
#include "result/readings.h"
#include "scene/oct_parts.h"

const OctPart oct_parts[OCT_PARTS] = {{"single_scatter", DETECTED_SINGLE_SCATTER},
                                      {"class_1", DETECTED_CLASS_1},
                                      {"class_2", DETECTED_CLASS_2}};

static int by_size(const void *a, const void *b) {
    const float first = *(const float *)a, second = *(const float *)b;
    return (first > second) - (first < second);
}

/* Of those that light came to, which have an error above 0; infinite if there are none. It reorders them. */
static double median_error(float *errors, size_t count) {
    size_t lit = 0;
    for (size_t i = 0; i < count; i++)
        if (errors[i] > 0) errors[lit++] = errors[i];
    qsort(errors, lit, sizeof *errors, by_size);
    return lit ? errors[lit / 2] : INFINITY;
}

/* NaN when out of memory. */
static double a_scan_error(const Outcome *outcome, const Settings *settings, Rows rows, int detector) {
    const Tally *tally = detector_tally(outcome->table, detector, DETECTED_A_SCAN);
    const Batches batches = summary_batches(outcome);
    float *errors = memory_zeroed(tally->length, sizeof *errors);
    if (!errors) return NAN;
    for (uint64_t bin = 0; bin < tally->length; bin++) {
        const Series series = series_of_tally(outcome, settings, rows, tally, bin, 1);
        errors[bin] = (float)relative_error(estimate_mean(&batches, series.sums));
    }
    const double median = median_error(errors, tally->length);
    free(errors);
    return median;
}

static Estimate whole_curve(const Outcome *outcome, const Settings *settings, Rows rows, const Tally *tally) {
    const Batches batches = summary_batches(outcome);
    Series sum = {0};
    for (uint64_t bin = 0; bin < tally->length; bin++) {
        const Series series = series_of_tally(outcome, settings, rows, tally, bin, settings_power(settings));
        sum = series_combine(&sum, 1, &series, 1);
    }
    return estimate_mean(&batches, sum.sums);
}

void oct_summarise(const Outcome *outcome, const Settings *settings, Rows rows, int detector, json_t **json) {
    const Estimate power = estimate_of_json(json_object_get(*json, "power"));
    json_object_del(*json, "mean_path");
    for (size_t i = 0; i < OCT_PARTS; i++) {
        Estimate part =
            whole_curve(outcome, settings, rows, detector_tally(outcome->table, detector, oct_parts[i].id));
        /* A part that no light fed is known no better than the whole. */
        if (part.value == 0) part.error = power.error;
        set_or_drop(json, oct_parts[i].name, json_estimate(part));
    }
    set_or_drop(json, "median_error", json_measured(a_scan_error(outcome, settings, rows, detector)));
}

void oct_add_scan(const DetectorSettings *given, const DetectorPlace *place, ArraySet *set) {
    const size_t lines = (size_t)given->scan_lines;
    const ArrayPath group = array_path("/detectors/%s", given->section.name);
    Vector *positions = arrays_add(set, array_path("%s/scan_positions", group.text).text, TETMC_FLOAT64,
                                   h5_table(lines, 3), "mm");
    for (uint32_t i = 0; positions && i < lines; i++)
        positions[i] = vector_add(place->position, oct_line_shift(given, i));
    const double step = vector_length(oct_line_shift(given, 1));
    arrays_put_note(set, group.text, "column_axis", "along the scan (mm)");
    /* The whole round trip would draw all things twice as deep as they are wide. */
    arrays_put_note(set, group.text, "row_axis", "optical depth, half the path (mm)");
    arrays_put_note(set, group.text, "scale", "log");
    arrays_put_attribute(set, group.text, "column_range", TETMC_FLOAT64, h5_list(2),
                         (const double[]){-0.5 * step, ((double)lines - 0.5) * step});
    arrays_put_attribute(set, group.text, "row_range", TETMC_FLOAT64, h5_list(2),
                         (const double[]){0.5 * given->path_start, 0.5 * given->path_stop});
}

static tetmc_status b_scan_error(const Outcome *outcome, const Reading *reading, ArraySet *maps,
                                 double *median, tetmc_error *err) {
    const size_t count = h5_element_count(reading->shape);
    const ArrayPath path = errors_path(reading->path.text);
    ArraySet own = {0};
    if (maps)
        arrays_copy(&own, path.text, maps, path.text);
    else
        map_add(outcome, reading, &own);
    float *errors = arrays_data(&own, path.text, TETMC_FLOAT32, count);
    const tetmc_status status = arrays_status(&own, err);
    if (errors) *median = median_error(errors, count);
    arrays_free(&own);
    return status;
}

tetmc_status oct_precision(const Outcome *outcome, ArraySet *maps, double *reached, tetmc_error *err) {
    const Settings *settings = outcome->harvest->settings;
    *reached = 0;
    for (int i = 0; i < settings->detector_count; i++) {
        if (settings->detectors[i].type != DETECTOR_OCT) continue;
        double median = NAN;
        Reading reading;
        if (reading_at(outcome, detector_tally(outcome->table, i, DETECTED_B_SCAN), 0, &reading))
            TRY(b_scan_error(outcome, &reading, maps, &median, err));
        else
            median = a_scan_error(outcome, settings, (Rows){0, outcome->table->lights}, i);
        if (isnan(median)) return OUT_OF_MEMORY(err);
        *reached = fmax(*reached, median);
    }
    return TETMC_OK;
}
