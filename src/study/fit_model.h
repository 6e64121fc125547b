/* The model of the data at one set of values, to first order in the parameters and in the runs' noise. */
#ifndef TETMC_STUDY_FIT_MODEL_H
#define TETMC_STUDY_FIT_MODEL_H

#include "study/fit_data.h"
#include "study/fit_runs.h"

/* Of one datum, without its free scale. */
typedef struct {
    bool is_fed; /* By some photon. If not, it has no part in the fit. */
    double value, variance;
    double noise[SUMMARY_BATCHES]; /* As in LinearReading. */
    double slopes[MAX_PARAMETERS]; /* By the parameters' positions. */
    double slope_covariance[MAX_PARAMETERS][MAX_PARAMETERS];
} Prediction;

/* Where the model is taken, and how. */
typedef struct {
    double values[MAX_PARAMETERS];
    Spacing spacings[MAX_PARAMETERS];
    /* Its slopes come from two more runs and not from run.derivatives, which are noisy after many scatters.
     */
    bool is_differenced[MAX_PARAMETERS];
    bool keeps_slopes; /* Those in the predictions still serve, so that only the values need runs. */
    double photons, difference_photons; /* For a point that has the most. */
} Trial;

/* Gives a prediction for each datum, unless the runs are interrupted. It marks as differenced the parameters
 * for which a run has no derivatives. */
tetmc_status fit_model_predict(FitRuns *runs, const FitData *data, Trial *trial, Prediction *predictions,
                               tetmc_error *err);

#endif
