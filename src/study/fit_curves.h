/* A value anywhere on a curve as a weighted sum of the curve's bins, blurred by an instrument or not. */
#ifndef TETMC_STUDY_FIT_CURVES_H
#define TETMC_STUDY_FIT_CURVES_H

#include "study/fit_kinds.h"
#include "tetmc_fit.h"

/* What an instrument records of an instant pulse, as a histogram. A zeroed one is none. */
typedef struct {
    size_t count;
    double *edges;  /* ns; count + 1 of them. */
    double *before; /* The share of the whole that lies before each edge. */
} Response;

/* From a column `time` and one of levels. Free it after a failure too. */
tetmc_status response_read(tetmc_csv csv, const tetmc_log *log, Response *response, tetmc_error *err);
void response_free(Response *response);

typedef struct {
    const ReadingKind *kind;
    const DetectorSettings *detector;
    size_t bin_count;
    const Response *response;
} Curve;

/* Fills in a weight for each bin. The sum is what a bin of the same width would hold, if centred at `place`.
 * `at` is the datum's. */
tetmc_status curve_weights(const Curve *curve, double place, Location at, double *weights, tetmc_error *err);

#endif
