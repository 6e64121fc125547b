#include "mpi/mpi_module.h"

#include "base/clock.h"

#include <math.h>
#include <mpi.h>
#include <time.h>

/* Copies of the world, so that no message meets one of the program's own, or one of a rank that has failed.
 */
static MPI_Comm ranks, failed_ranks;
static bool started_here;

/* MPI waits by spinning. A rank that is early sleeps instead, and leaves its core to those still tracing. */
static bool wait_for_all(MPI_Comm among, double seconds) {
    enum { EAGER_POLLS = 200, NAP_NS = 100000 };
    const double deadline = clock_seconds() + seconds;
    MPI_Request request = MPI_REQUEST_NULL;
    if (MPI_Ibarrier(among, &request) != MPI_SUCCESS) return false;
    for (long polls = 0; clock_seconds() < deadline; polls++) {
        int arrived = 0;
        if (MPI_Test(&request, &arrived, MPI_STATUS_IGNORE) != MPI_SUCCESS) return false;
        if (arrived) return true;
        if (polls >= EAGER_POLLS) nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    }
    return false;
}

static bool has_ended(void) {
    int ended = 0;
    MPI_Finalized(&ended);
    return ended;
}

/* In pieces, because MPI counts in an int and takes scratch memory as large as the piece. */
static bool sum(void *user, uint64_t *values, size_t count) {
    (void)user;
    const size_t piece = (size_t)1 << 21;
    if (has_ended() || !wait_for_all(ranks, INFINITY)) return false;
    for (size_t start = 0; start < count; start += piece) {
        const int size = (int)(count - start < piece ? count - start : piece);
        if (MPI_Allreduce(MPI_IN_PLACE, values + start, size, MPI_UINT64_T, MPI_SUM, ranks) != MPI_SUCCESS)
            return false;
    }
    return true;
}

/* MPI's own handler ends the job if any call after the first fails. */
static bool join(tetmc_team *team) {
    int threading = 0, running = 0;
    MPI_Initialized(&running);
    if (has_ended()) return false;
    if (!running && MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &threading) != MPI_SUCCESS) return false;
    started_here = !running;
    MPI_Comm_dup(MPI_COMM_WORLD, &ranks);
    MPI_Comm_dup(MPI_COMM_WORLD, &failed_ranks);
    *team = (tetmc_team){.sum = sum};
    MPI_Comm_rank(MPI_COMM_WORLD, &team->rank);
    MPI_Comm_size(MPI_COMM_WORLD, &team->size);
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, team->rank, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &team->local_rank);
    MPI_Comm_free(&host);
    return true;
}

static void leave(void) {
    if (has_ended()) return;
    wait_for_all(ranks, INFINITY);
    if (started_here) MPI_Finalize();
}

static void end_job(int status) {
    if (!has_ended()) MPI_Abort(MPI_COMM_WORLD, status);
}

static bool failed_alike(double seconds) { return has_ended() || wait_for_all(failed_ranks, seconds); }

const MpiModule tetmc_mpi_module = {join, leave, end_job, failed_alike};
