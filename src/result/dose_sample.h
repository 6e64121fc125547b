/* The doses in a region's tets, and what a dose-volume histogram reads from them, with errors. */
#ifndef TETMC_RESULT_DOSE_SAMPLE_H
#define TETMC_RESULT_DOSE_SAMPLE_H

#include "result/estimate.h"

/* The maps' batches are folded into at most this many groups. */
enum { MOST_DOSE_GROUPS = 16 };

/* Doses are in J/mm². It has either `groups` or `errors`. */
typedef struct {
    size_t count;
    float *volumes; /* Each tet's share of the region. */
    float *doses;
    float *errors;
    float *groups; /* [group][tet]: each one's part of `doses`. */
    uint32_t group_count;
    double group_shares[MOST_DOSE_GROUPS]; /* Of the photons. */
    double volume, mua;                    /* mm³ and 1/mm, of the region; 0 if mua varies. */
    double photon_energy;                  /* J */
} DoseSample;

/* From the batches of a run's maps. `powers` may be null; else the sources were tallied apart, and the doses
 * are those that these powers would give, in W. A sample must be freed after a failure too. */
tetmc_status dose_sample_of_batches(const Outcome *outcome, int region, const double *powers,
                                    DoseSample *sample, tetmc_error *err);

/* From a result's fluence and its relative errors, where the batches are gone. */
tetmc_status dose_sample_of_map(const Outcome *outcome, int region, ArraySet *maps, DoseSample *sample,
                                tetmc_error *err);

void dose_sample_free(DoseSample *sample);

/* The highest dose that at least `share` of the volume gets; D90 for 0.9. With 0, the highest of all. */
double dose_quantile(const float *doses, const float *volumes, size_t count, double share);

typedef struct {
    Estimate share_above;     /* Of the volume that gets the threshold or more. */
    Estimate dose_at_share;   /* As dose_quantile. */
    double least_share_error; /* What the tets' own errors give, as if they were independent. */
} DoseReadings;

tetmc_status dose_readings(const DoseSample *sample, double threshold, double share, DoseReadings *readings,
                           tetmc_error *err);

#endif
