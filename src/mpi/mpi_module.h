/* What libtetmc_mpi.so offers. It is a module of its own so that a run outside MPI loads none of it. */
#ifndef TETMC_MPI_MPI_MODULE_H
#define TETMC_MPI_MPI_MODULE_H

#include "tetmc_run.h"

typedef struct {
    bool (*join)(tetmc_team *team);
    void (*leave)(void);                  /* Waits for the other ranks. */
    void (*end_job)(int status);          /* Stops every rank. */
    bool (*failed_alike)(double seconds); /* As tetmc_team_failed_alike. */
} MpiModule;

#define MPI_MODULE_FILE "libtetmc_mpi.so"
#define MPI_MODULE_SYMBOL "tetmc_mpi_module"
extern const MpiModule tetmc_mpi_module;

#endif
