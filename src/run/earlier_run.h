/* Taking up a stored run, to resume it or to merge it. */
#ifndef TETMC_RUN_EARLIER_RUN_H
#define TETMC_RUN_EARLIER_RUN_H

#include "result/state.h"

typedef enum { EARLIER_TO_RESUME, EARLIER_TO_MERGE } EarlierUse;

/* The settings that a result file was run with. They must be freed after a failure too. */
tetmc_status earlier_run_settings(ArraySet *file, const Mesh *mesh, Settings *settings, tetmc_error *err);

/* Refuses a run of another problem than the outcome's, naming the difference. */
tetmc_status earlier_run_check(ArraySet *file, const State *state, const Outcome *outcome, EarlierUse use,
                               tetmc_error *err);

/* Reads the state too, and refuses a merged result. */
tetmc_status earlier_run_check_resumable(ArraySet *file, State *state, const Outcome *outcome,
                                         tetmc_error *err);

#endif
