/* The arrays of the summary's store: time-of-flight curves and rings. */
#include "result/readings.h"

#include "result/estimate.h"

/* Null for places that are no equal bins. */
static const double *add_edges(const Tally *tally, ArraySet *set) {
    const bool rings = tally->places == PLACES_RINGS;
    if (!rings && tally->places != PLACES_TIME_BINS) return NULL;
    const DetectorSettings *detector = tally->detector;
    const size_t count = tally->shape.size[0];
    const double from = rings ? detector->inner_radius : 0,
                 to = rings ? detector->radius : detector->time_stop;
    double *edges = arrays_add(
        set, array_path("/detectors/%s/%s_edges", detector->section.name, rings ? "ring" : "time").text,
        TETMC_FLOAT64, h5_list(count + 1), rings ? "mm" : "ns");
    for (size_t i = 0; edges && i <= count; i++) edges[i] = from + (to - from) * (double)i / (double)count;
    return edges;
}

static void add_curve(const Outcome *outcome, const Batches *batches, const Reading *reading, ArraySet *set) {
    const Tally *tally = reading->tally;
    const Settings *settings = outcome->harvest->settings;
    const double *edges = add_edges(tally, set);
    double *values = arrays_add(set, reading->path.text, TETMC_FLOAT64, reading->shape, tally->unit);
    double *errors =
        arrays_add(set, errors_path(reading->path.text).text, TETMC_FLOAT64, reading->shape, "1");
    for (uint64_t cell = 0; values && errors && cell < tally->length; cell++) {
        const uint64_t i = cell / (tally->sign == SIGN_COMPLEX ? 2 : 1);
        const double area = edges && tally_is_per_size(tally)
                                ? TETMC_PI * (edges[i + 1] * edges[i + 1] - edges[i] * edges[i])
                                : 1;
        const Series series =
            series_of_tally(outcome, settings, reading->rows, tally, cell, settings_power(settings) / area);
        const Estimate mean = estimate_mean(batches, series.sums);
        values[cell] = mean.value;
        errors[cell] = relative_error(mean);
    }
}

void curves_add(const Outcome *outcome, ArraySet *set) {
    const Batches batches = summary_batches(outcome);
    Reading reading;
    FOR_EACH_READING(outcome, STORE_SUMMARY, reading) add_curve(outcome, &batches, &reading, set);
}
