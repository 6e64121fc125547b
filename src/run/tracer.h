/* Traces a scene's photons in their order, in rounds of a fraction of a second that the ranks share. */
#ifndef TETMC_RUN_TRACER_H
#define TETMC_RUN_TRACER_H

#include "run/engine.h"

/* The part of the whole call's progress that one job is. */
typedef struct {
    double before, share;
} Portion;

#define WHOLE_CALL ((Portion){0, 1})

typedef struct {
    tetmc_engine *engine;
    const Scene *scene;
    Harvest *harvest;
    Portion portion;
    uint64_t first_number; /* Of its photon 0. */
    bool is_pilot;
    uint64_t done; /* So many photons are launched. */
    uint64_t round_size;
    double seconds;         /* Of transport, on rank 0, which all ranks go by. */
    double pilot_seconds;   /* The job's time in pilots, which the time limit counts too; for a pilot, all the
                               job's time before it. */
    double pilots_clocked;  /* When that was last brought up to date. */
    double collect_seconds; /* Spent bringing tallies together. */
    bool interrupted;
    bool has_cut; /* A rank has given up waiting for its photons in flight. */
    /* For the watch over a round. */
    double progress, round_began, stop_due_since;
    bool stop_asked, cutting;
} Tracer;

/* For a tracer that has the members up to `done`. It may begin again after a gather with maps, as when the
 * scene has changed. */
tetmc_status tracer_begin(Tracer *tracer, tetmc_error *err);

/* Runs one round, no further than photon `goal`, and then reports the job as `progress` done, or more if the
 * photons make it so. */
tetmc_status tracer_advance(Tracer *tracer, uint64_t goal, double progress, tetmc_error *err);

/* Ends the photons in flight, and completes the summary cells, or all, on rank 0. */
tetmc_status tracer_gather(Tracer *tracer, bool with_maps, tetmc_error *err);

static inline bool tracer_is_out_of_time(const Tracer *tracer) {
    const double limit = tracer->scene->settings->run.time_limit;
    return limit > 0 && tracer->seconds + tracer->pilot_seconds >= limit;
}

/* All time from the first of these to each call of the second counts as the pilots'. */
void tracer_start_pilots(Tracer *job);
tetmc_status tracer_clock_pilots(Tracer *job, tetmc_error *err);

/* One that leaves the job's progress where it is, and gives all ranks its sums. */
Tracer tracer_for_pilot(const Tracer *job, const Scene *scene, Harvest *harvest, uint64_t first_number);

#endif
