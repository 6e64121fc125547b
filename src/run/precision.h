/* The stopping rule of run.precision. */
#ifndef TETMC_RUN_PRECISION_H
#define TETMC_RUN_PRECISION_H

#include "result/outcome.h"

bool precision_needs_maps(const Settings *settings);

/* The first count of at least `photons` at which the precision is checked. The counts are fixed, so that
 * where a run stops does not depend on its speed or its interruptions. */
uint64_t precision_next_check(const Settings *settings, uint64_t photons);

/* Fewer checks, for a run that is never resumed: the first, and the one after a check at `photons` that found
 * `needed` to be likely. Each costs a GPU as much as some 10⁵ photons. */
uint64_t precision_first_leap(bool is_on_gpus);
uint64_t precision_leap(uint64_t photons, double needed);

/* The relative error of run.precision_of; infinite while there is too little light to trust it. `maps` are
 * the outcome's if they have been made, and else null. */
tetmc_status precision_reached(const Outcome *outcome, ArraySet *maps, double *reached, tetmc_error *err);

#endif
