#include "result/estimate.h"

/* Of the photons numbered below `end`. */
static uint64_t photons_in_batch(uint64_t end, uint32_t batch, uint32_t batches) {
    return end / batches + (batch < end % batches);
}

static Batches batches_of(const Stream *streams, size_t stream_count, uint64_t first, uint32_t count) {
    Batches batches = {.count = count};
    for (uint32_t batch = 0; batch < count; batch++) {
        uint64_t photons = 0;
        for (size_t i = 0; i < stream_count; i++)
            photons += photons_in_batch(streams[i].photons, batch, count);
        photons -= photons_in_batch(first, batch, count);
        batches.photons[batch] = (double)photons;
        batches.per_photon[batch] = photons ? 1.0 / (double)photons : 0;
        batches.total += (double)photons;
        batches.used += photons > 0;
    }
    return batches;
}

Batches summary_batches(const Outcome *outcome) {
    return batches_of(outcome->streams, outcome->stream_count, 0, SUMMARY_BATCHES);
}

Batches map_batches(const Outcome *outcome) {
    return batches_of(outcome->streams, 1, outcome->first_mapped,
                      outcome->table->layout.stores[STORE_MAPS].batches);
}

/* A batch of n photons has n times the variance of one, so the squared residuals over n estimate that. */
void estimate_means(const Batches *batches, const double *restrict sums, size_t count, double *restrict means,
                    double *restrict errors) {
    for (size_t i = 0; i < count; i++) means[i] = errors[i] = 0;
    for (uint32_t batch = 0; batch < batches->count; batch++)
        for (size_t i = 0; i < count; i++) means[i] += sums[batch * count + i];
    for (size_t i = 0; i < count; i++) means[i] /= batches->total;
    for (uint32_t batch = 0; batch < batches->count; batch++)
        for (size_t i = 0; i < count; i++) {
            const double residual = sums[batch * count + i] - batches->photons[batch] * means[i];
            errors[i] += residual * residual * batches->per_photon[batch];
        }
    const double scale = batches->used > 1 ? 1 / ((batches->used - 1) * batches->total) : NAN;
    for (size_t i = 0; i < count; i++) errors[i] = sqrt(errors[i] * scale);
}

Estimate estimate_mean(const Batches *batches, const double *sums) {
    Estimate estimate;
    estimate_means(batches, sums, 1, &estimate.value, &estimate.error);
    return estimate;
}

Series series_of_tally(const Outcome *outcome, const Settings *settings, Rows rows, const Tally *tally,
                       uint64_t cell, double factor) {
    const Store *store = &outcome->harvest->stores[STORE_SUMMARY];
    const double unit = tally_cell_unit(tally, settings, cell);
    const bool is_plain_count =
        tally->scale == SCALE_COUNT && tally != job_tally(outcome->table, TALLY_LAUNCHES);
    Series series = {0};
    for (uint32_t batch = 0; batch < SUMMARY_BATCHES; batch++)
        for (uint32_t row = rows.first; row < rows.first + rows.count; row++)
            store_read(store, store_row_start(&store->layout, batch, row) + tally->first + cell, 1,
                       factor * unit * (is_plain_count ? 1 : outcome_row_weight(outcome, row)),
                       &series.sums[batch]);
    return series;
}

Series series_combine(const Series *a, double factor_a, const Series *b, double factor_b) {
    Series series;
    for (int batch = 0; batch < SUMMARY_BATCHES; batch++)
        series.sums[batch] = a->sums[batch] * factor_a + b->sums[batch] * factor_b;
    return series;
}

Estimate estimate_ratio(const Batches *batches, const Series *numerator, const Series *denominator) {
    const double below = estimate_mean(batches, denominator->sums).value;
    if (below == 0) return (Estimate){NAN, NAN};
    const double ratio = estimate_mean(batches, numerator->sums).value / below;
    const Series residuals = series_combine(numerator, 1 / below, denominator, -ratio / below);
    return (Estimate){ratio, estimate_mean(batches, residuals.sums).error};
}
