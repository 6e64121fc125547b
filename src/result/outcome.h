/* What a job has found so far, from which its result is made. */
#ifndef TETMC_RESULT_OUTCOME_H
#define TETMC_RESULT_OUTCOME_H

#include "result/result.h"
#include "scene/scene.h"
#include "tally/harvest.h"

/* Photons 0 to `photons` - 1 of a seed. */
typedef struct {
    uint64_t seed, photons;
} Stream;

/* The result that a run continues. Its summary cells are in the harvest, and its saved photons come first.
 * Maps whose batches it did not keep are pooled with the harvest's, weighted by photons. */
typedef struct {
    Result result;
    const char *map_group; /* What goes before those maps' paths. */
} Earlier;

/* Borrows everything. */
typedef struct {
    const Mesh *mesh;
    const TallyTable *table;
    const Harvest *harvest;
    const Scene *scene; /* Null in a merge, which has no photons of its own. */
    Stream *streams;    /* More than one after a merge. */
    size_t stream_count;
    uint64_t first_mapped; /* The harvest's maps hold the first stream's photons from this one on. */
    Earlier *earlier;      /* May be null. */
    uint64_t scene_digest;
    double power; /* W, of all sources of the first point. */
    /* That a photon was of each source, if they are tallied apart; null if that was its share of the power.
     */
    const double *source_chances;
} Outcome;

static inline Outcome outcome_of_run(const Scene *scene, const Harvest *harvest, Stream *stream) {
    return (Outcome){.mesh = scene->geometry->mesh,
                     .table = &scene->table,
                     .harvest = harvest,
                     .scene = scene,
                     .streams = stream,
                     .stream_count = 1,
                     .scene_digest = scene->digest,
                     .power = settings_power(scene->settings)};
}

static inline uint64_t outcome_photons(const Outcome *outcome) {
    uint64_t photons = 0;
    for (size_t i = 0; i < outcome->stream_count; i++) photons += outcome->streams[i].photons;
    return photons;
}

/* What a photon of this row stands for, in mean photons. */
static inline double outcome_row_weight(const Outcome *outcome, uint32_t row) {
    const uint32_t light = row % outcome->table->lights;
    if (!outcome->source_chances || outcome->source_chances[light] == 0) return 1;
    return outcome->harvest->settings->sources[light].power / outcome->power / outcome->source_chances[light];
}

/* The rows that are added up: those of one point of a sweep, or of one source. */
typedef struct {
    uint32_t first, count;
} Rows;

/* Those of the emission that the same sources excite. */
static inline Rows rows_of_emission(const Outcome *outcome, Rows rows) {
    return (Rows){rows.first + outcome->table->lights, rows.count};
}

#endif
