/* The stopping rule of run.precision. */
#ifndef TETMC_RUN_PRECISION_H
#define TETMC_RUN_PRECISION_H

#include "result/outcome.h"

bool precision_needs_maps(const Settings *settings);

/* The first count of at least `photons` at which the precision is checked. The counts are fixed, so that
 * where a run stops does not depend on its speed or its interruptions. */
uint64_t precision_next_check(const Settings *settings, uint64_t photons);

/* The relative error of run.precision_of; infinite while there is too little light to trust it. */
tetmc_status precision_reached(const Outcome *outcome, double *reached, tetmc_error *err);

#endif
