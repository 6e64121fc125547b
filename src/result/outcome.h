/* What a job has found so far, from which its summary and its result file are made. */
#ifndef TETMC_RESULT_OUTCOME_H
#define TETMC_RESULT_OUTCOME_H

#include "formats/h5.h"
#include "tally/sums.h"

/* Photons 0 to `photons` - 1 of a seed. */
typedef struct {
    uint64_t seed, photons;
} Stream;

/* An earlier result that this one continues or joins. Its summary cells are in the tally, and its saved
 * photons come first. Maps whose batches it did not keep are pooled with the tally's, weighted by photons. */
typedef struct {
    H5File file;
    const char *map_group; /* What goes before the maps' paths. */
    uint64_t map_photons;  /* 0 when nothing is to be pooled. */
} Earlier;

/* Borrows everything. */
typedef struct {
    const Scene *scene;
    const Tally *tally;
    Stream *streams; /* More than one after a merge. */
    size_t stream_count;
    uint64_t first_mapped; /* The tally's maps hold the first stream's photons from this one on. */
    Earlier *earlier;
    size_t earlier_count;
} Outcome;

static inline uint64_t outcome_photons(const Outcome *outcome) {
    uint64_t photons = 0;
    for (size_t i = 0; i < outcome->stream_count; i++) photons += outcome->streams[i].photons;
    return photons;
}

/* The channels that are added up: one point of a sweep, one source, or all sources. */
typedef struct {
    uint32_t first, count;
} Channels;

#endif
