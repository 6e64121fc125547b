/* Fits: the values of region keys that explain a measurement (docs/fitting.md). */
#ifndef TETMC_FIT_H
#define TETMC_FIT_H

#include "tetmc_run.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A CSV table. It is `text` if that is not null, and `name` then serves the messages; else the file `name`.
 */
typedef struct {
    const char *name, *text;
} tetmc_csv;

/* Start from TETMC_FIT_OPTIONS. Later releases add members, and tell by `size` which a caller has. Only
 * `data` and `vary` are needed. */
typedef struct {
    size_t size;
    tetmc_csv data;
    const char *const *vary; /* Such as "region.2.mua=0.001:1". The list ends with null. */
    const char *const *use;  /* The columns of readings to fit, ending with null; by default all. */
    const char *error;       /* Of data that have none: "1%" of each value, or a number in their unit. */
    tetmc_csv response;      /* Of the instrument, with which time-of-flight curves are convolved. */
    const char *output;      /* Gets the fitted config, if the fit converges; with `each_row`, the table. */
    const char *residuals;   /* Gets a CSV table of the data and their fitted values. */
    /* Called on rank 0 after each iteration with the report so far, which is borrowed. */
    void (*on_iteration)(void *user, const tetmc_summary *report);
    void *user;
    int max_iterations; /* By default 30. */
    bool free_scale;    /* The data are in arbitrary units. */
    bool each_row;      /* A fit for each combination of the data's keys. The report has them as `rows`. */
} tetmc_fit_options;

#define TETMC_FIT_OPTIONS                                                                                    \
    {                                                                                                        \
        sizeof(tetmc_fit_options), {NULL, NULL}, NULL, NULL, NULL, {NULL, NULL}, NULL, NULL, NULL, NULL, 0,  \
            0, 0                                                                                             \
    }

/* Checks all input, and then fits. Every rank gets the report, and the config with the fitted values; either
 * pointer may be null. A fit that does not converge, or that the engine's `progress` stops, still succeeds:
 * see "ended_by" in the report. The config is null with `each_row`, and after a stop in the first iteration.
 */
tetmc_status tetmc_engine_fit(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_config *config,
                              const tetmc_fit_options *options, tetmc_summary **report, tetmc_config **fitted,
                              tetmc_error *err);

#ifdef __cplusplus
}
#endif

#endif
