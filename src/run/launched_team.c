#include "run/launched_team.h"

#include "base/error.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

/* The first of these variables that is set, as a number; -1 if none is. */
static long number_in(const char *const *names) {
    for (; *names; names++)
        if (getenv(*names)) return strtol(getenv(*names), NULL, 10);
    return -1;
}

/* What the launcher says about this process. */
typedef struct {
    bool speaks_mpi;            /* Plain `srun` does not. */
    bool is_alone, has_company; /* Neither is known of rank 0 under PMIx, which does not give the size. */
} Launch;

static Launch read_launch(void) {
    const long rank =
        number_in((const char *[]){"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PMI_ID", NULL});
    long size = number_in((const char *[]){"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", NULL});
    /* A batch script has SLURM_NTASKS too, though it is one process; only what `srun` starts is a step. */
    if (rank < 0 && size < 0)
        return (Launch){.has_company = number_in((const char *[]){"SLURM_STEP_NUM_TASKS", NULL}) > 1 ||
                                       number_in((const char *[]){"SLURM_PROCID", NULL}) > 0};
    if (size < 0) size = number_in((const char *[]){"SLURM_STEP_NUM_TASKS", "SLURM_NTASKS", NULL});
    return (Launch){
        .speaks_mpi = true, .is_alone = size == 1 && rank <= 0, .has_company = size > 1 || rank > 0};
}

static tetmc_status cannot_join(const char *reason, tetmc_error *err) {
    *err = (tetmc_error){
        .remedy = "build tetmc with the MPI that launches it, or run each process alone with --no-mpi"};
    snprintf(err->cause, sizeof err->cause, "an MPI launcher started this run, but %s", reason);
    return TETMC_FAILED;
}

tetmc_status launched_team_join(LaunchedTeam *launched, const tetmc_log *log, tetmc_error *err) {
    const Launch launch = read_launch();
    /* Not a refusal, since the tasks of a farm may each have a job and a file of their own. */
    if (!launch.speaks_mpi && launch.has_company)
        log_warn(log,
                 "Slurm started several tasks without MPI, so each runs the whole job and writes "
                 "its result; share the job with `srun --mpi=pmix`, or add --no-mpi if they are meant to "
                 "run alone");
    if (!launch.speaks_mpi || launch.is_alone) return TETMC_OK;
    /* Global, because MPI's own plug-ins look for its symbols. */
    void *module = dlopen(MPI_MODULE_FILE, RTLD_NOW | RTLD_GLOBAL);
    const MpiModule *mpi = module ? dlsym(module, MPI_MODULE_SYMBOL) : NULL;
    /* If there are other ranks after all, each of them knows it by its own number, and refuses. */
    if (!mpi && !launch.has_company) return TETMC_OK;
    if (!mpi) {
        char reason[600];
        snprintf(reason, sizeof reason, "the MPI module does not load (%s)", dlerror());
        return cannot_join(reason, err);
    }
    if (!mpi->join(&launched->team)) return cannot_join("MPI does not start", err);
    launched->mpi = mpi;
    /* Under another MPI's launcher each process would run the whole job, and all would write the same file.
     */
    if (launched->team.size > 1 || !launch.has_company) return TETMC_OK;
    mpi->leave();
    launched->mpi = NULL;
    return cannot_join("MPI does not see the other ranks", err);
}
