/* Threads that share a round, while the caller's thread keeps watch for a stop that cannot wait for its end.
 */
#ifndef TETMC_BACKEND_CREW_H
#define TETMC_BACKEND_CREW_H

#include <stdatomic.h>
#include <stdbool.h>

/* Asked on the caller's thread, about ten times a second once a round is overdue, until it says yes. */
typedef struct {
    bool (*must_cut)(void *user);
    void *user;
} Watch;

typedef struct {
    Watch watch;
    double next_look;
    atomic_bool cutting;
    atomic_int working;
} Crew;

/* Calls `work` once for each member, from 0 on, in parallel. */
void crew_run(Watch watch, int size, void (*work)(Crew *crew, int member, void *user), void *user);

/* Members call this often. It says whether to cut short the photons that will not end. */
bool crew_is_cutting(Crew *crew);

#endif
