/* The team of the processes that an MPI launcher has started (docs/cluster.md). A process has one. These
 * functions, and the runs that the team shares, belong to its main thread. */
#ifndef TETMC_TEAM_H
#define TETMC_TEAM_H

#include "tetmc_run.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Every rank calls it. `team` gets null if the process is alone, and MPI is then not loaded. MPI is started
 * unless the program has done so. A later call gives the same team. */
tetmc_status tetmc_team_join(const tetmc_log *log, const tetmc_team **team, tetmc_error *err);

/* Waits for the other ranks, and ends MPI if joining started it. The team is then of no further use. */
void tetmc_team_leave(void);

/* For a rank whose call has failed: whether every rank asks this within `seconds`, as after bad input that
 * they share. Then the team can go on. If not, the others may be waiting for this rank, which must abort. */
bool tetmc_team_failed_alike(double seconds);

/* Ends every rank with this exit status. Does nothing for a process that is alone. */
void tetmc_team_abort(int status);

#ifdef __cplusplus
}
#endif

#endif
