/* The uncertainty of a step's unknowns, in their positions, and how far the slopes behind it can be trusted.
 */
#ifndef TETMC_STUDY_FIT_ERRORS_H
#define TETMC_STUDY_FIT_ERRORS_H

#include "study/fit_step.h"

typedef double Matrix[MAX_UNKNOWNS][MAX_UNKNOWNS];

typedef struct {
    Matrix from_data, from_noise; /* Covariances. */
    /* Noise in the slopes passes for information. This is its share of all that the data seem to say about a
     * parameter, and it is near 1 where they say nothing. */
    double false_share[MAX_PARAMETERS];
    double blame[MAX_PARAMETERS][MAX_PARAMETERS]; /* The part of that from each parameter's own slopes. */
    double slope_noise[MAX_PARAMETERS];           /* Of a parameter's slopes, over that of the values. */
    double step_noise;                            /* The variance that it gives the step, over the data's. */
} Uncertainty;

void fit_errors_find(const Step *step, Uncertainty *uncertainty);

static inline double uncertainty_covariance(const Uncertainty *uncertainty, int k, int l) {
    return uncertainty->from_data[k][l] + uncertainty->from_noise[k][l];
}

static inline double uncertainty_error(const Uncertainty *uncertainty, int k) {
    return sqrt(uncertainty_covariance(uncertainty, k, k));
}

static inline double uncertainty_correlation(const Uncertainty *uncertainty, int k, int l) {
    return uncertainty_covariance(uncertainty, k, l) /
           (uncertainty_error(uncertainty, k) * uncertainty_error(uncertainty, l));
}

/* The share by which false information shortens a parameter's step and its error. It does so in as far as
 * there are more data than unknowns. */
static inline double uncertainty_shrinkage(const Uncertainty *uncertainty, const Step *step, int k) {
    return fmax(0, 1 - step->unknown_count / fmax(1, (double)step->fed_count)) *
           fmin(0.5, uncertainty->false_share[k]);
}

/* Whether chance cannot explain the step's chi-squared, for so many degrees of freedom. */
bool fit_errors_is_poor(const Step *step, double freedom);

#endif
