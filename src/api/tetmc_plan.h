/* Plans: the sources' powers that give some regions a dose and spare others (docs/planning.md). */
#ifndef TETMC_PLAN_H
#define TETMC_PLAN_H

#include "tetmc_run.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Start from TETMC_PLAN_OPTIONS. Later releases add members, and tell by `size` which a caller has. Each list
 * ends with null, and only `cover` is needed. */
typedef struct {
    size_t size;
    const char *const *cover;     /* Such as "tumour=50 J/cm2", or "tumour=50 J/cm2@95%". */
    const char *const *spare;     /* Likewise. */
    const char *const *max_power; /* Such as "400 mW/cm" for every source, or "left=0.5 W" for one. */
    const char *output;           /* Gets the planned config, if it meets the goals. */
} tetmc_plan_options;

#define TETMC_PLAN_OPTIONS                                                                                   \
    { sizeof(tetmc_plan_options), NULL, NULL, NULL, NULL }

/* Checks all input, runs the config once with its sources apart, and chooses their powers. Every rank gets
 * the report, and the config with those powers; either pointer may be null. A plan that cannot meet its goals
 * still succeeds, with the powers that come nearest: see "met" and "miss" in the report. */
tetmc_status tetmc_engine_plan(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_config *config,
                               const tetmc_plan_options *options, tetmc_summary **report,
                               tetmc_config **planned, tetmc_error *err);

#ifdef __cplusplus
}
#endif

#endif
