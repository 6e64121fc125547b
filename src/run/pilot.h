/* A short run whose light is only surveyed: forwards from the sources, or backwards from what a job is aimed
 * at. Its photons have numbers that no job's have, so what it finds cannot bias the job. All ranks share it,
 * and all get its findings. */
#ifndef TETMC_RUN_PILOT_H
#define TETMC_RUN_PILOT_H

#include "run/tracer.h"
#include "scene/target_grid.h"

/* Each detector, in each colour. */
enum { MAX_AIMS = 2 * MAX_DETECTORS };

typedef struct {
    Tracer *job; /* Gets the time that pilots take, and any wish to stop. */
    TargetGrid grid;
    Scene scene;
    uint64_t photons_done;
    float *weights, *hits, *exposure; /* Of each cell. */
    bool stopped;                     /* The job must stop, and pilots do nothing more. */
} Pilots;

/* They must be freed after a failure too. */
tetmc_status pilots_create(Tracer *job, size_t most_cells, Pilots *pilots, tetmc_error *err);
void pilots_free(Pilots *pilots);

typedef struct {
    uint64_t photons;
    TargetView targets;
    const uint32_t *thresholds; /* Null for the sources. Else it goes backwards, and picks among the grid's
                                   points by these. */
    float *fluence; /* Of each cell, over n squared, in cells' units; corrected if it is not null. */
    int *restraint; /* How often targets of this kind have had to be flattened. Null if they split nothing. */
} Flight;

/* All are for one photon. */
typedef struct {
    double work;                /* In draws of random numbers. */
    double track;               /* Unweighted, in cells. */
    double variances[MAX_AIMS]; /* Relative, of each aim's reading; the count of photons where none came. */
} Findings;

/* The targets' weights must be the pilots' own. If they make photons multiply out of hand, they are
 * flattened, and the pilot flies again. */
tetmc_status pilot_fly(Pilots *pilots, Flight flight, Findings *findings, tetmc_error *err);

#endif
