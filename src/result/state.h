/* /state: the integer sums from which a run is resumed or merged, and the table that says what they are. */
#ifndef TETMC_RESULT_STATE_H
#define TETMC_RESULT_STATE_H

#include "result/outcome.h"

/* Where a file that keeps batches has the maps of the photons before `first_mapped`. */
#define STATE_EARLIER_MAPS "/state/earlier"

/* The set borrows the harvest's stores. */
void state_add(const Outcome *outcome, bool keeps_batches, ArraySet *set);

/* Only the part that says which photons of which problem a result holds. */
void state_add_identity(const Outcome *outcome, ArraySet *set);

typedef struct {
    const Stream *streams; /* The set's. */
    size_t stream_count;
    uint64_t mesh_digest, scene_digest, first_mapped;
    bool has_batches;
} State;

tetmc_status state_read(ArraySet *set, State *state, tetmc_error *err);

/* As an Outcome's. */
const double *state_source_chances(ArraySet *set, size_t sources);

/* Adds a store of the set's open file, which is of the same problem, to the carried one of a harvest. */
tetmc_status state_add_store(ArraySet *set, const TallyTable *table, StoreId id, Harvest *harvest,
                             tetmc_error *err);

#endif
