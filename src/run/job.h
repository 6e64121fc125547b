/* One run from its settings to its result: resuming, stopping rules, checkpoints and the file. */
#ifndef TETMC_RUN_JOB_H
#define TETMC_RUN_JOB_H

#include "result/linearised.h"
#include "result/result.h"
#include "run/tracer.h"

typedef struct {
    const char *output; /* May be null. */
    bool resume;
    bool keeps_arrays; /* The result gets them, published; else it has only its summary. */
    Portion portion;
    double load_seconds; /* That have gone into the job already. */
    /* If not null, gets the readings and the curves on rank 0, with or without arrays. */
    Linearised *linearised;
    unsigned moments; /* MOMENTS_ON_TETS or MOMENTS_ON_VOXELS, for a job without arrays. */
    /* If not null, is shown on rank 0 what a run has found, once it has its summary. */
    tetmc_status (*inspect)(void *user, const Outcome *outcome, tetmc_error *err);
    void *user;
    /* One of a probe's many short runs. It gives no warnings, and as it is never resumed, it checks its
     * precision only where that is likely to be reached. */
    bool is_leg;
    bool discards_stopped; /* An interrupt leaves no result, so the run ends at once. */
} JobPlan;

/* On the engine's mesh. A failure leaves the result empty. So does a stop before the first photon, which
 * writes no file. */
tetmc_status job_run(tetmc_engine *engine, const Settings *settings, JobPlan plan, Result *result,
                     tetmc_error *err);

/* The same from a config, as the whole of a call. Here such a stop is a failure. */
tetmc_status job_run_config(tetmc_engine *engine, const Mesh *mesh, const tetmc_config *config, JobPlan plan,
                            Result *result, tetmc_error *err);

/* As tetmc_job_describe. */
tetmc_status job_describe(const Mesh *mesh, const tetmc_config *config, const tetmc_log *log, char **json,
                          tetmc_error *err);

#define JOB_INTERRUPT "interrupt"

bool job_ended_by(const tetmc_summary *summary, const char *reason);

/* Whether the summary is of a run that its progress callback stopped. */
bool job_was_interrupted(const tetmc_summary *summary);

#endif
