/* A run's whole result in memory: its summary and its named arrays (docs/library.md). */
#ifndef TETMC_RESULT_H
#define TETMC_RESULT_H

#include "tetmc_run.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tetmc_result tetmc_result;

/* Start from TETMC_SIMULATE_OPTIONS. Later releases add members, and tell by `size` which a caller has. */
typedef struct {
    size_t size;
    const char *output; /* Also write this file, and keep checkpoints beside it. */
    int resume;         /* Continue from the output's checkpoint, or else from the output, if there is one. */
    int summary_only;   /* Tally no arrays, which is quicker. Not with an `output`. */
    /* If `progress` stops a run that has no `output`, fail at once instead of making a result of its photons.
     */
    int discard_stopped;
} tetmc_simulate_options;

#define TETMC_SIMULATE_OPTIONS                                                                               \
    { sizeof(tetmc_simulate_options), NULL, 0, 0, 0 }

/* As tetmc_engine_run, but gives the whole result. `options` may be null. In a team only rank 0 gets the
 * arrays. */
tetmc_status tetmc_engine_simulate(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_config *config,
                                   const tetmc_simulate_options *options, tetmc_result **result,
                                   tetmc_error *err);

tetmc_status tetmc_result_load(const char *path, tetmc_result **result, tetmc_error *err);
tetmc_status tetmc_result_save(const tetmc_result *result, const char *path, tetmc_error *err);
void tetmc_result_free(tetmc_result *result);

/* The same in memory, to send a result to another process; it may have only a summary. `bytes` goes to
 * free(). */
tetmc_status tetmc_result_pack(const tetmc_result *result, void **bytes, size_t *size, tetmc_error *err);
tetmc_status tetmc_result_unpack(const void *bytes, size_t size, tetmc_result **result, tetmc_error *err);

/* It lasts as long as the result. */
const tetmc_summary *tetmc_result_summary(const tetmc_result *result);

/* The config that repeats the run, with the tables that the result holds. For tetmc_config_free. */
tetmc_status tetmc_result_config(const tetmc_result *result, tetmc_config **config, tetmc_error *err);

/* The mesh that it was run on, for tetmc_mesh_free. */
tetmc_status tetmc_result_mesh(const tetmc_result *result, tetmc_mesh **mesh, tetmc_error *err);

/* Copies at most `room` numbers of an attribute that places something, such as "Origin" of "/grid". Returns
 * how many it has, or 0 if there is none. */
size_t tetmc_result_attribute(const tetmc_result *result, const char *path, const char *name, double *values,
                              size_t room);

/* ---- Arrays. They and all that they give last as long as their result. ---- */

typedef struct tetmc_array tetmc_array;

typedef enum {
    TETMC_FLOAT32 = 1,
    TETMC_FLOAT64,
    TETMC_INT32,
    TETMC_INT64,
    TETMC_UINT8,
    TETMC_UINT32,
    TETMC_UINT64,
    TETMC_TEXT /* Ends with a null. */
} tetmc_type;

/* By its name, such as "fluence" or "detectors/probe/image", or by its path in the file; null if there is
 * none. */
const tetmc_array *tetmc_result_array(const tetmc_result *result, const char *name);

/* Lists the arrays, for index 0, 1, ... until it returns null. */
const tetmc_array *tetmc_result_array_at(const tetmc_result *result, size_t index);

const char *tetmc_array_name(const tetmc_array *array);
const char *tetmc_array_units(const tetmc_array *array);
tetmc_type tetmc_array_type(const tetmc_array *array);
int tetmc_array_rank(const tetmc_array *array);
size_t tetmc_array_extent(const tetmc_array *array, int axis);
size_t tetmc_array_count(const tetmc_array *array);

/* The last axis varies fastest. */
const void *tetmc_array_values(const tetmc_array *array);

/* Each value's standard error over its magnitude, in the same type and shape; null for an array without. */
const void *tetmc_array_relative_errors(const tetmc_array *array);

#ifdef __cplusplus
}
#endif

#endif
