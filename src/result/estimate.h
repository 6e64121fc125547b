/* Means per photon and their standard errors, from independent batches that may differ in size. */
#ifndef TETMC_RESULT_ESTIMATE_H
#define TETMC_RESULT_ESTIMATE_H

#include "result/outcome.h"

typedef struct {
    double value, error; /* The error is NaN when there is a single photon. */
} Estimate;

typedef struct {
    uint32_t count, used; /* Batches, and those with photons. */
    double photons[SUMMARY_BATCHES], per_photon[SUMMARY_BATCHES], total;
} Batches;

Batches summary_batches(const Outcome *outcome);
Batches map_batches(const Outcome *outcome);

/* From each batch's sum. */
Estimate estimate_mean(const Batches *batches, const double *sums);

/* The same for `count` quantities, from sums[batch][quantity]. */
void estimate_means(const Batches *batches, const double *sums, size_t count, double *means, double *errors);

/* A quantity's sum in each batch of the summary. */
typedef struct {
    double sums[SUMMARY_BATCHES];
} Series;

/* A cell of one of the summary's tallies, in its unit and times `factor`. `settings` are those of the rows'
 * point. */
Series series_of_tally(const Outcome *outcome, const Settings *settings, Rows rows, const Tally *tally,
                       uint64_t cell, double factor);

/* a * factor_a + b * factor_b */
Series series_combine(const Series *a, double factor_a, const Series *b, double factor_b);

/* The ratio of two means, with its error to first order; NaN if the denominator is 0. */
Estimate estimate_ratio(const Batches *batches, const Series *numerator, const Series *denominator);

#define DEGREES_PER_RADIAN (180 / TETMC_PI)

/* The phase of a wave with these parts of cosine and sine, from 0 to 360. */
static inline double degrees_of_delay(double cosine, double sine) {
    return fmod(atan2(sine, cosine) * DEGREES_PER_RADIAN + 360, 360);
}

static inline double relative_error(Estimate estimate) {
    return estimate.value == 0 ? 0 : estimate.error / fabs(estimate.value);
}

/* In degrees, from a wave's amplitude and its error across it. The light of one photon has no spread of
 * phases, so that of fewer than about two gets at least a quarter turn. */
static inline double phase_error(Estimate amplitude, double across) {
    const double error = across / amplitude.value * DEGREES_PER_RADIAN;
    return relative_error(amplitude) > 0.7 ? fmax(error, 90) : error;
}

#endif
