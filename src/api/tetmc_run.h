/* Running the transport, and what it gives. */
#ifndef TETMC_RUN_H
#define TETMC_RUN_H

#include "tetmc_mesh.h"

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- The summary of a run (docs/result-file.md) ---- */

typedef struct tetmc_summary tetmc_summary;

tetmc_status tetmc_summary_read(const char *result_path, tetmc_summary **summary, tetmc_error *err);

/* Null when out of memory. */
char *tetmc_summary_json(const tetmc_summary *summary);

/* A number by its dotted name, such as "fractions.absorbed" or "photons"; false if there is none. `error` may
 * be null. It gets 0 for a plain number and NaN where too few photons give no estimate. */
bool tetmc_summary_value(const tetmc_summary *summary, const char *name, double *value, double *error);

void tetmc_summary_free(tetmc_summary *summary);

/* ---- Devices ---- */

/* Processes that share one job, such as MPI ranks. All of them make the same calls; rank 0 writes the files.
 */
typedef struct {
    int rank, size;
    int local_rank; /* Among those on this host; it picks the GPU. */
    /* Replaces each value by its sum over all ranks, modulo 2^64. Returns false on failure. */
    bool (*sum)(void *user, uint64_t *values, size_t count);
    void *user;
} tetmc_team;

/* Zero is the default for every field. The pointers must outlive the engine. */
typedef struct {
    const char *device; /* "auto", "cpu", "cuda", "cuda:0,1" or "cuda:all" */
    int threads;
    const tetmc_team *team;
    tetmc_log log;
    /* Called several times a second with the share done, 0 to 1. Returning false stops the run cleanly. */
    bool (*progress)(void *user, double done);
    void *progress_user;
} tetmc_engine_options;

/* The devices, and the last mesh as they hold it. One thread at a time may use an engine. */
typedef struct tetmc_engine tetmc_engine;

/* Returns at once and starts CUDA in the background, so create the engine before loading the mesh. */
tetmc_status tetmc_engine_create(const tetmc_engine_options *options, tetmc_engine **engine,
                                 tetmc_error *err);
void tetmc_engine_free(tetmc_engine *engine);

/* ---- Runs ---- */

typedef struct {
    const char *output; /* The result file; null for the summary alone. */
    bool resume;        /* Continue from the output's checkpoint, or else from the output, if there is one. */
} tetmc_run_options;

/* A run that `progress` stops still succeeds, with "ended_by": "interrupt"; stopped before its first
 * photon, it fails and writes nothing. Every rank gets the summary. */
tetmc_status tetmc_engine_run(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_config *config,
                              const tetmc_run_options *options, tetmc_summary **summary, tetmc_error *err);

typedef struct {
    const tetmc_config *const *configs;
    size_t count;
    const char *const *outputs; /* A result file for each point, or null. */
    size_t first;               /* Points before this one are done already, and are not reported again. */
    /* Called on every rank for each point in order; the summary is borrowed. A failure ends the call. */
    tetmc_status (*report)(void *user, size_t point, const tetmc_summary *summary, tetmc_error *err);
    void *user;
} tetmc_points;

/* Runs many configs on one mesh, sharing launches and walks where they allow it. Checks all of them first; if
 * one is at fault, `failed_point` (may be null) gets its index. When `progress` stops it, it returns TETMC_OK
 * without reporting the unfinished points. */
tetmc_status tetmc_engine_run_points(tetmc_engine *engine, const tetmc_mesh *mesh, const tetmc_points *points,
                                     size_t *failed_point, tetmc_error *err);

/* Checks a job without running it. `json` gets where each source and detector lands and the memory needed. */
tetmc_status tetmc_job_describe(const tetmc_mesh *mesh, const tetmc_config *config, const tetmc_log *log,
                                char **json, tetmc_error *err);

/* How each region's mua, mus and g change with a key at this value, which turns the run's derivatives by
 * those into one by the key. It may be any key that acts only through them, such as "region.2.so2". `slopes`
 * gets three numbers for each region of the mesh: those of mua by ascending label, then of mus, then of g. */
tetmc_status tetmc_job_slopes(const tetmc_mesh *mesh, const tetmc_config *config, const char *key,
                              double value, double *slopes, tetmc_error *err);

/* Joins independent runs of one problem into `output`. */
tetmc_status tetmc_result_merge(const char *const *paths, size_t count, const char *output,
                                const tetmc_log *log, tetmc_summary **summary, tetmc_error *err);

#ifdef __cplusplus
}
#endif

#endif
