/* A plan from its input to its report and its config. The parts, from the bottom up:
 *   plan_goals    what is asked for
 *   plan_doses    a goal's dose as a function of the powers
 *   plan_search   the powers
 *   plan_report   what is said of them */
#ifndef TETMC_STUDY_PLAN_H
#define TETMC_STUDY_PLAN_H

#include "tetmc_plan.h"

typedef struct {
    tetmc_summary *report;
    tetmc_config *config;
} PlanOutput;

/* As tetmc_engine_plan. The output must be freed after a failure too. */
tetmc_status plan_run(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_config *config,
                      const tetmc_plan_options *options, PlanOutput *output, tetmc_error *err);

#endif
