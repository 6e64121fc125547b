/* The `derivatives` of a summary. */
#ifndef TETMC_RESULT_DERIVATIVES_H
#define TETMC_RESULT_DERIVATIVES_H

#include "result/outcome.h"

/* Adds them to a summary's `tree` that has all its readings, if run.derivatives asks for any. */
tetmc_status derivatives_add(const Outcome *outcome, const Settings *settings, uint32_t point, json_t *tree,
                             tetmc_error *err);

#endif
