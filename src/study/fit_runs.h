/* The runs of a fit. Rank 0 decides what is run, and the other ranks serve it until it dismisses them. */
#ifndef TETMC_STUDY_FIT_RUNS_H
#define TETMC_STUDY_FIT_RUNS_H

#include "run/job.h"
#include "study/fit_keys.h"
#include "study/fit_table.h"

typedef struct {
    tetmc_engine *engine;
    const tetmc_config *config;
    const FitTable *table;
    const Parameters *parameters;
    double most_photons;    /* The largest run.photons of the points. */
    size_t count;           /* Of the runs so far. */
    double photons;         /* Of them all. */
    json_t *warnings;       /* The first few that the runs have given since it was last cleared. */
    bool lacks_derivatives; /* The job cannot have run.derivatives. */
    bool interrupted;
    bool has_failed; /* The other ranks may then be waiting for anything. */
} FitRuns;

/* It travels between the ranks as whole words. */
typedef struct {
    uint64_t point;
    uint64_t derivatives; /* DerivativeFlags */
    uint64_t is_check;    /* A single photon, which shows that the job is sound and what readings it has. */
    double share;         /* Of the point's run.photons. */
    double values[MAX_PARAMETERS];
    Portion portion;
} RunRequest;

/* The job of a point, with values for the parameters as parameters_apply takes them. Free the settings after
 * a failure too. */
tetmc_status fit_runs_settings(const FitRuns *runs, size_t point, const double *values, const tetmc_log *log,
                               Settings *settings, tetmc_error *err);

/* For rank 0. Each point has a seed of its own, so that the noise averages over the points, and keeps it, so
 * that the noise changes little from run to run. `summary` may be null. */
tetmc_status fit_runs_run(FitRuns *runs, const RunRequest *request, Linearised *readings,
                          tetmc_summary **summary, tetmc_error *err);

/* For rank 0 when it has come to an end, of which it returns the status. */
tetmc_status fit_runs_dismiss(const FitRuns *runs, tetmc_status status, tetmc_error *err);

/* For the other ranks. */
tetmc_status fit_runs_serve(FitRuns *runs, tetmc_error *err);

#endif
