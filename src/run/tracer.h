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
    uint64_t done; /* Photons below this number are launched. */
    uint64_t round_size;
    double seconds;         /* Of transport, on rank 0, which all ranks go by. */
    double collect_seconds; /* Spent bringing tallies together. */
    bool interrupted;
    bool has_cut; /* A rank has given up waiting for its photons in flight. */
    /* For the watch over a round. */
    double progress, round_began, stop_due_since;
    bool stop_asked, cutting;
} Tracer;

/* For a tracer that has its first five members. */
tetmc_status tracer_begin(Tracer *tracer, tetmc_error *err);

/* Runs one round, no further than photon `goal`, and then reports the job as `progress` done, or more if the
 * photons make it so. */
tetmc_status tracer_advance(Tracer *tracer, uint64_t goal, double progress, tetmc_error *err);

/* Ends the photons in flight, and completes the summary cells, or all, on rank 0. */
tetmc_status tracer_gather(Tracer *tracer, bool with_maps, tetmc_error *err);

#endif
