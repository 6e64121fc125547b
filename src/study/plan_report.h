/* The report of a plan, as the JSON of docs/planning.md. */
#ifndef TETMC_STUDY_PLAN_REPORT_H
#define TETMC_STUDY_PLAN_REPORT_H

#include "result/outcome.h"
#include "study/plan_goals.h"

/* What these powers, in W, give in a run that had its sources apart. Free it after a failure too. */
tetmc_status plan_report_create(const Outcome *outcome, const Goals *goals, const double *powers,
                                tetmc_summary **report, tetmc_error *err);

#endif
