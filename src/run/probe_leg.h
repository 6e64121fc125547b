/* The run of one optode of a probe: a source with the detectors of its channels, or a detector turned round,
 * with a stand-in for each of its sources to aim at. */
#ifndef TETMC_RUN_PROBE_LEG_H
#define TETMC_RUN_PROBE_LEG_H

#include "config/fluorescence_settings.h"
#include "formats/optodes.h"
#include "scene/probe_layout.h"

/* The settings borrow from the probe's and from the leg, which must stay where it is. */
typedef struct {
    Settings settings;
    SourceSettings source;
} Leg;

/* A detector's leg is of one colour, and excites no dye. It must be freed after a failure too. */
tetmc_status leg_create(const Settings *probe, LightColour colour, const ProbeLayout *layout, OptodeKind kind,
                        int index, Leg *leg, tetmc_error *err);
void leg_free(Leg *leg);

/* What a leg tallies besides its summary. */
unsigned leg_moments(const Settings *probe);

/* The last source that has a channel with each detector, after which its field can go; -1 if none has. */
void legs_find_last_sources(const ProbeLayout *layout, int last_sources[MAX_DETECTORS]);

/* Bytes at the peak of a probe's run, without the mesh and the matrices. */
typedef struct {
    double host, gpu;
} ProbeMemory;

/* `scene` has all the optodes. */
tetmc_status legs_measure(const Scene *scene, const ProbeLayout *layout, ProbeMemory *memory,
                          tetmc_error *err);

/* Refuses a probe that would not fit. */
tetmc_status legs_require_memory(const Settings *probe, ProbeMemory memory, tetmc_error *err);

#endif
