/* Joins the other ranks when an MPI launcher has started the program. */
#ifndef TETMC_RUN_LAUNCHED_TEAM_H
#define TETMC_RUN_LAUNCHED_TEAM_H

#include "mpi/mpi_module.h"

typedef struct {
    const MpiModule *mpi; /* Null outside MPI. */
    tetmc_team team;
} LaunchedTeam;

tetmc_status launched_team_join(LaunchedTeam *launched, const tetmc_log *log, tetmc_error *err);

#endif
