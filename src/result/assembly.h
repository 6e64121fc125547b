/* Puts a whole result together. */
#ifndef TETMC_RESULT_ASSEMBLY_H
#define TETMC_RESULT_ASSEMBLY_H

#include "result/outcome.h"

/* The arrays of a run. They borrow from the outcome's scene and harvest. */
tetmc_status result_assemble(const Outcome *outcome, bool keeps_batches, ArraySet *set, tetmc_error *err);

/* For a set that has its setting, maps and saved photons: adds or renews all the rest. */
tetmc_status result_complete(const Outcome *outcome, bool keeps_batches, ArraySet *set, tetmc_error *err);

#endif
