/* Sweeps: one config, run for every combination of some values (docs/sweeps.md). */
#ifndef TETMC_SWEEP_H
#define TETMC_SWEEP_H

#include "tetmc_run.h"

typedef struct tetmc_sweep tetmc_sweep;

/* Starts with one point: a copy of `config`. */
tetmc_status tetmc_sweep_create(const tetmc_config *config, tetmc_sweep **sweep, tetmc_error *err);
void tetmc_sweep_free(tetmc_sweep *sweep);

/* Each of these multiplies the points, and the axis added last varies fastest. `values` is a list of values
 * and ranges, such as "0.01,0.02", "10:40:7" or "1e-3:1:4:log". The table is a CSV file with a row for each
 * point. */
tetmc_status tetmc_sweep_add_axis(tetmc_sweep *sweep, const char *key, const char *values, tetmc_error *err);
tetmc_status tetmc_sweep_add_table(tetmc_sweep *sweep, const char *path, const tetmc_log *log,
                                   tetmc_error *err);

size_t tetmc_sweep_size(const tetmc_sweep *sweep);

/* The config of a point, counted from 0, for tetmc_config_free. */
tetmc_status tetmc_sweep_config(const tetmc_sweep *sweep, size_t point, tetmc_config **config,
                                tetmc_error *err);

/* Zero is the default for every field. A callback's failure ends the sweep. */
typedef struct {
    /* Gets each line of the table, with its newline, in order. Only rank 0 of a team does. */
    tetmc_status (*write_csv)(void *user, const char *line, tetmc_error *err);
    /* Gets each point's summary, borrowed, on every rank; but not of points that were resumed from a journal.
     */
    tetmc_status (*report)(void *user, size_t point, const tetmc_summary *summary, tetmc_error *err);
    void *user;
    const char *csv_file;     /* Gets the whole table once the last point is done. */
    const char *result_stem;  /* Each point gets a result file, STEM.N.hdf, with N counted from 1. */
    const char *journal_stem; /* Finished rows are kept in STEM.XXXXXX.sweep until the last point is done. */
    bool resume;              /* Take the finished rows from that journal, if there is one. */
    const tetmc_team *team;   /* The engine's. */
    tetmc_log log;
} tetmc_sweep_options;

/* Checks all points, then runs them. `points_done` (may be null) is short of the sweep's size when the
 * engine's `progress` has stopped it, which is no failure. */
tetmc_status tetmc_sweep_run(const tetmc_sweep *sweep, tetmc_engine *engine, const tetmc_mesh *mesh,
                             const tetmc_sweep_options *options, size_t *points_done, tetmc_error *err);

#endif
