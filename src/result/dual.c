#include "result/dual.h"

#include "base/memory.h"
#include "config/scatterers.h"
#include "scene/optics.h"

#include <string.h>

static Estimate noisy_estimate(const Noisy *number) {
    double variance = 0;
    for (int batch = 0; batch < SUMMARY_BATCHES; batch++)
        variance += number->noise[batch] * number->noise[batch];
    return (Estimate){number->value, sqrt(variance)};
}

const char *property_name(Property property) {
    static const char *const names[PROPERTY_COUNT] = {"mua", "mus", "g"};
    return names[property];
}

/* The derivative by mus compares photons that scattered in a region with those that did not, so a nearly
 * clear region needs some that did. */
static bool has_few_scatters(const DualReader *reader, int region, double mus) {
    const double depth = mus * cbrt(reader->outcome->mesh->regions[region].volume);
    const Series track = series_of_tally(reader->outcome, reader->settings, reader->rows,
                                         job_tally(reader->outcome->table, TALLY_TRACK), (uint64_t)region, 1);
    const double spread = relative_error(estimate_mean(&reader->batches, track.sums));
    const double photons = fmin(reader->batches.total, 1 / (spread * spread));
    return depth < 0.1 && depth * photons < 10;
}

static double factor_of(const DualReader *reader, Property property, int index) {
    const RegionSettings *region = &reader->settings->regions[index];
    if (property == BY_MUA) return UNITS_PER_PHOTON / tally_track_scale(reader->settings, index);
    if (property == BY_MUS) {
        const double mus = region_mus(region);
        return has_few_scatters(reader, index, mus) ? NAN : 1 / (SCORE_SCALE * mus);
    }
    const bool has_g = !region_has_table(region) && fabs(region->g) < 1;
    return has_g ? 1 / (SCORE_SCALE * (1 - region->g * region->g)) : NAN;
}

bool dual_reader_create(const Outcome *outcome, const Settings *settings, Rows rows, DualReader *reader) {
    const TallyLayout *layout = &outcome->table->layout;
    const size_t length = 1 + layout->derivatives;
    *reader = (DualReader){.outcome = outcome,
                           .settings = settings,
                           .rows = rows,
                           .batches = summary_batches(outcome),
                           .variables = memory_zeroed(length, sizeof(Variable)),
                           .sums = memory_zeroed(length * SUMMARY_BATCHES, sizeof(double))};
    bool has_memory = reader->variables && reader->sums;
    for (size_t i = 0; i < COUNT_OF(reader->spare); i++)
        has_memory = (reader->spare[i] = memory_zeroed(length, sizeof(Noisy))) && has_memory;
    for (int region = 0; has_memory && layout->derivatives && region < settings->region_count; region++)
        for (Property property = 0; property < PROPERTY_COUNT; property++)
            if (layout->properties >> property & 1)
                reader->variables[reader->count++] =
                    (Variable){property, region, factor_of(reader, property, region)};
    return has_memory;
}

void dual_reader_free(DualReader *reader) {
    for (size_t i = 0; i < COUNT_OF(reader->spare); i++) free(reader->spare[i]);
    free(reader->variables);
    free(reader->sums);
    *reader = (DualReader){0};
}

/* A single scatter changes a derivative by mus by one photon's part of the reading, over mus. Where the
 * reading's photons scattered seldom or never, their spread does not show that. */
Estimate dual_estimate(const DualReader *reader, const Noisy *dual, int i) {
    Estimate estimate = noisy_estimate(&dual[i]);
    if (!i || reader->variables[i - 1].property != BY_MUS || estimate.value == 0) return estimate;
    const Estimate reading = noisy_estimate(dual);
    const double one_photon =
        fmax(reading.error / sqrt(fmax(dual->photons, 1)), fabs(reading.value) / reader->batches.total);
    const double one_scatter = one_photon * reader->variables[i - 1].factor * SCORE_SCALE;
    if (one_scatter > estimate.error) estimate.error = one_scatter;
    return estimate;
}

static void count_photons(const DualReader *reader, Noisy *sum) {
    sum->photons = fmin(reader->batches.total, pow(relative_error(noisy_estimate(sum)), -2));
}

void dual_clear(const DualReader *reader, Dual dual) {
    memset(dual, 0, (1 + (size_t)reader->count) * sizeof *dual);
}

/* As estimate_means finds an error. */
static void add_mean(const Batches *batches, const double *sums, size_t stride, double factor,
                     Noisy *number) {
    double mean = 0;
    for (uint32_t batch = 0; batch < SUMMARY_BATCHES; batch++) mean += sums[batch * stride];
    mean /= batches->total;
    number->value += factor * mean;
    const double scale = batches->used > 1 ? 1 / ((batches->used - 1) * batches->total) : NAN;
    for (uint32_t batch = 0; batch < SUMMARY_BATCHES; batch++)
        number->noise[batch] += factor * (sums[batch * stride] - batches->photons[batch] * mean) *
                                sqrt(batches->per_photon[batch] * scale);
}

void dual_add_cell(const DualReader *reader, Dual dual, const Tally *tally, uint64_t cell, double factor) {
    const Outcome *outcome = reader->outcome;
    const Store *store = &outcome->harvest->stores[STORE_SUMMARY];
    const size_t count = (size_t)reader->count, stride = 1 + count;
    memset(reader->sums, 0, stride * SUMMARY_BATCHES * sizeof *reader->sums);
    for (uint32_t batch = 0; batch < SUMMARY_BATCHES; batch++)
        for (uint32_t row = reader->rows.first; row < reader->rows.first + reader->rows.count; row++) {
            const uint64_t start = store_row_start(&store->layout, batch, row);
            double *sums = reader->sums + batch * stride;
            store_read(store, start + tally->first + cell, 1, outcome_row_weight(outcome, row), sums);
            store_read(store, start + tally_first_derivative(outcome->table, tally) + cell * count, count,
                       outcome_row_weight(outcome, row), sums + 1);
        }
    factor *= tally_cell_unit(tally, reader->settings, cell);
    for (size_t i = 0; i < stride; i++)
        add_mean(&reader->batches, reader->sums + i, stride,
                 factor * (i ? reader->variables[i - 1].factor : 1), &dual[i]);
    count_photons(reader, dual);
}

/* a factor_a + b factor_b */
static Noisy combined(const Noisy *a, double factor_a, const Noisy *b, double factor_b) {
    Noisy sum = {.value = a->value * factor_a + b->value * factor_b};
    for (int batch = 0; batch < SUMMARY_BATCHES; batch++)
        sum.noise[batch] = a->noise[batch] * factor_a + b->noise[batch] * factor_b;
    return sum;
}

static Noisy product(const Noisy *a, const Noisy *b) {
    Noisy result = combined(a, b->value, b, a->value);
    result.value = a->value * b->value;
    return result;
}

static Noisy quotient(const Noisy *a, const Noisy *b) {
    const double ratio = b->value == 0 ? NAN : a->value / b->value;
    Noisy result = combined(a, 1 / b->value, b, -ratio / b->value);
    result.value = ratio;
    return result;
}

void dual_add_absorbed(const DualReader *reader, Dual dual, int region) {
    const Tally *absorbed = job_tally(reader->outcome->table, TALLY_ABSORBED);
    if (absorbed->length) {
        dual_add_cell(reader, dual, absorbed, (uint64_t)region, 1);
        return;
    }
    Noisy *track = reader->spare[COUNT_OF(reader->spare) - 1];
    dual_clear(reader, track);
    dual_add_cell(reader, track, job_tally(reader->outcome->table, TALLY_TRACK), (uint64_t)region, 1);
    for (int i = 0; i <= reader->count; i++) {
        dual[i] = combined(&dual[i], 1, &track[i], (float)fabs(reader->settings->regions[region].mua));
        if (i && reader->variables[i - 1].property == BY_MUA && reader->variables[i - 1].region == region)
            dual[i] = combined(&dual[i], 1, track, 1);
    }
    count_photons(reader, dual);
}

void dual_divide(const DualReader *reader, Dual dual, const Noisy *divisor) {
    const double photons = dual->photons;
    dual[0] = quotient(dual, divisor);
    dual->photons = photons;
    for (int i = 1; i <= reader->count; i++) {
        const Noisy taken = product(dual, &divisor[i]), rest = combined(&dual[i], 1, &taken, -1);
        dual[i] = quotient(&rest, divisor);
    }
}

void dual_to_polar(const DualReader *reader, Dual cosine, Dual sine) {
    const Noisy x = *cosine, y = *sine;
    const double length = hypot(x.value, y.value), degrees = DEGREES_PER_RADIAN;
    *cosine = length > 0 ? combined(&x, x.value / length, &y, y.value / length) : x;
    *sine = combined(&x, -y.value * degrees / (length * length), &y, x.value * degrees / (length * length));
    sine->value = length > 0 ? degrees_of_delay(x.value, y.value) : NAN;
    count_photons(reader, cosine);
    sine->photons = cosine->photons;
    const Noisy unit_x = quotient(&x, cosine), unit_y = quotient(&y, cosine);
    for (int i = 1; i <= reader->count; i++) {
        const Noisy xx = product(&unit_x, &cosine[i]), yy = product(&unit_y, &sine[i]);
        const Noisy xy = product(&unit_x, &sine[i]), yx = product(&unit_y, &cosine[i]);
        const Noisy across = combined(&xy, degrees, &yx, -degrees);
        if (length > 0) cosine[i] = combined(&xx, 1, &yy, 1);
        sine[i] = quotient(&across, cosine);
    }
}
