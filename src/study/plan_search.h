/* The choice of the powers. */
#ifndef TETMC_STUDY_PLAN_SEARCH_H
#define TETMC_STUDY_PLAN_SEARCH_H

#include "result/outcome.h"
#include "study/plan_goals.h"

/* A plan keeps this many standard errors inside its goals, where they leave it the room. */
#define MARGIN_ERRORS 3.0

/* From a run with the sources apart, finds the least total power that meets the goals. If none does, finds
 * the powers whose worst miss is the smallest factor. `powers` gets them, in W. */
tetmc_status plan_search(const Outcome *outcome, const Goals *goals, double *powers, tetmc_error *err);

#endif
