/* Every reading of a run to first order, in its noise and in the regions' properties. Fits work from this. */
#ifndef TETMC_RESULT_LINEARISED_H
#define TETMC_RESULT_LINEARISED_H

#include "result/estimate.h"

typedef struct {
    /* As in a sweep's table, such as "escaped_by_side.zmin" or "detectors.probe.frequencies.0.phase". A bin
     * of a curve is "detectors.NAME.time_of_flight.I" or "detectors.NAME.reflectance.I", counted from 0. */
    char *name;
    char *path; /* The same with slashes, which tell its parts from the dots within a detector's name. */
    Estimate estimate;
    /* The covariance of two readings of one run is the sum of the products of these. */
    double noise[SUMMARY_BATCHES];
    /* [property][region], each with the other two fixed; 0 for those that run.derivatives leaves out. */
    Estimate *derivatives;
} LinearReading;

/* A zeroed one is empty. */
typedef struct {
    LinearReading *readings;
    size_t count, capacity;
    int region_count;
} Linearised;

/* Of the sweep's `point`, which is 0 for a plain run. It must be freed after a failure too. */
tetmc_status linearised_create(const Outcome *outcome, const Settings *settings, uint32_t point,
                               bool with_curves, Linearised *linearised, tetmc_error *err);

/* Null if there is none. */
const LinearReading *linearised_find(const Linearised *linearised, const char *name);

void linearised_free(Linearised *linearised);

#endif
