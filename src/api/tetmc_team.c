#include "tetmc_team.h"

#include "base/guest.h"
#include "run/launched_team.h"

static LaunchedTeam launched;

tetmc_status tetmc_team_join(const tetmc_log *log, const tetmc_team **team, tetmc_error *err) {
    GUEST_CALL(err);
    if (team) *team = NULL;
    REQUIRE_ARGUMENTS(err, team);
    if (!launched.mpi) TRY(launched_team_join(&launched, log, err));
    if (launched.mpi) *team = &launched.team;
    return TETMC_OK;
}

void tetmc_team_leave(void) {
    if (launched.mpi) launched.mpi->leave();
    launched.mpi = NULL;
}

bool tetmc_team_failed_alike(double seconds) { return !launched.mpi || launched.mpi->failed_alike(seconds); }

void tetmc_team_abort(int status) {
    if (launched.mpi) launched.mpi->end_job(status);
}
