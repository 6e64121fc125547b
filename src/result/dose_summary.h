/* Each region's D90 and share above its dose, which a summary gets from the maps. */
#ifndef TETMC_RESULT_DOSE_SUMMARY_H
#define TETMC_RESULT_DOSE_SUMMARY_H

#include "result/summary.h"

#define D90_SHARE 0.9

/* Does nothing without an exposure, or without maps. `merged` has the arrays of a merge, with the summary of
 * its first run; it is null for a run. */
tetmc_status dose_summarise(const Outcome *outcome, Result *merged, tetmc_summary *summary, tetmc_error *err);

#endif
