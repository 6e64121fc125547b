/* A command's part in the job of an MPI launcher. */
#ifndef TETMC_CLI_LAUNCHER_H
#define TETMC_CLI_LAUNCHER_H

#include "tetmc_team.h"

typedef struct {
    bool mpi; /* Whether it has joined other ranks. */
    tetmc_team team;
} Launcher;

tetmc_status launcher_join(Launcher *launcher, tetmc_error *err);

/* cli_finish, except that a rank that failed ends the whole job. */
int launcher_finish(const Launcher *launcher, tetmc_status status, const tetmc_error *err);

#endif
