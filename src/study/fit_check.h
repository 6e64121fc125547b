/* What can be known of a fit's jobs before a photon is traced. */
#ifndef TETMC_STUDY_FIT_CHECK_H
#define TETMC_STUDY_FIT_CHECK_H

#include "study/fit_runs.h"

/* Refuses a key that is varied twice or is a column of the data, and bounds at which a job is not sound.
 * Starts each of the runs' `parameters` at the config's value, if it has one, and finds the runs' most
 * photons. */
tetmc_status fit_check_jobs(FitRuns *runs, Parameters *parameters, tetmc_error *err);

#endif
