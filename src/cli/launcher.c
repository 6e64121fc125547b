#include "cli/launcher.h"

#include "cli/cli.h"

#include <stdio.h>
#include <time.h>

tetmc_status launcher_join(Launcher *launcher, tetmc_error *err) {
    const tetmc_team *team = NULL;
    const tetmc_status status = tetmc_team_join(&cli_log, &team, err);
    if (team) *launcher = (Launcher){true, *team};
    return status;
}

int launcher_finish(const Launcher *launcher, tetmc_status status, const tetmc_error *err) {
    if (!launcher->mpi) return cli_finish(status, err);
    if (status == TETMC_OK) {
        tetmc_team_leave();
        return 0;
    }
    tetmc_error named = *err;
    if (launcher->team.rank != 0) {
        /* Most faults strike every rank alike. Then rank 0 ends the job first, and the message comes once. */
        nanosleep(&(struct timespec){.tv_sec = 2}, NULL);
        snprintf(named.cause, sizeof named.cause, "on rank %d: %.990s", launcher->team.rank, err->cause);
    }
    cli_finish(status, &named);
    fflush(NULL);
    tetmc_team_abort((int)status);
    return (int)status;
}
