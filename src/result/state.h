/* /state: the integer tallies from which a run is resumed or merged. Their layout is that of tally_view.h. */
#ifndef TETMC_RESULT_STATE_H
#define TETMC_RESULT_STATE_H

#include "result/outcome.h"

/* Where a file that keeps batches has the maps of the photons before `first_mapped`. */
#define STATE_EARLIER_MAPS "/state/earlier"

void state_write(H5File *file, const Outcome *outcome, bool keeps_batches);

typedef struct {
    Stream *streams; /* For free(). */
    size_t stream_count;
    uint64_t mesh_digest, scene_digest, first_mapped;
    bool has_batches;
} State;

tetmc_status state_read(H5File *file, State *state);

/* Adds the file's summary cells to a carried tally. */
tetmc_status state_add_summary(H5File *file, Tally *tally, tetmc_error *err);

/* Reads the file's batches into a tally whose maps are empty. */
tetmc_status state_read_maps(H5File *file, Tally *tally, tetmc_error *err);

#endif
