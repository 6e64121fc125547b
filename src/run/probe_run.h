/* A job with a [probe]: a run for each source, and for a matrix one for each detector too, at each
 * wavelength. */
#ifndef TETMC_RUN_PROBE_RUN_H
#define TETMC_RUN_PROBE_RUN_H

#include "result/probe_findings.h"
#include "run/job.h"
#include "run/probe_leg.h"

/* As job_run. */
tetmc_status probe_run(tetmc_engine *engine, const Settings *settings, JobPlan plan, Result *result,
                       tetmc_error *err);

/* A probe that has passed every check but that of its memory. */
typedef struct {
    Scene scene; /* Of all the optodes at the first wavelength; it is never traced. */
    ProbeLayout layout;
    ProbeMemory memory;
    uint64_t digest; /* As a scene's, over all wavelengths. */
} Probe;

/* It must be freed after a failure too. */
tetmc_status probe_create(Geometry *geometry, const Settings *settings, const tetmc_log *log, Probe *probe,
                          tetmc_error *err);
void probe_free(Probe *probe);

/* Only the checks, with that of the memory. */
tetmc_status probe_vet(Geometry *geometry, const Settings *settings, tetmc_error *err);

/* ---- What the parts of probe_run share ---- */

/* The probe at one of its wavelengths. */
typedef struct {
    Settings settings;
    Scene scene;
} Colour;

/* It must stay where it is, and be freed after a failure too. */
tetmc_status colour_create(const Probe *probe, int wavelength, Colour *colour, tetmc_error *err);
void colour_free(Colour *colour);

typedef struct ProbeJob {
    tetmc_engine *engine;
    const Settings *settings;
    JobPlan plan;
    Probe probe;
    ProbeFindings findings; /* Every rank has the readings, and rank 0 the matrices. */
    RunFacts facts;
    bool is_interrupted, is_out_of_time;
    tetmc_status (*after_source)(struct ProbeJob *job, tetmc_error *err);
} ProbeJob;

/* Gives each source that needs them more photons, as far as the job's stopping rules go. `ran` tells whether
 * any did. */
tetmc_status probe_pass(ProbeJob *job, bool *ran, tetmc_error *err);

#endif
