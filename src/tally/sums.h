/* The host's tallies: exact integer sums over all photons so far. */
#ifndef TETMC_TALLY_SUMS_H
#define TETMC_TALLY_SUMS_H

#include "scene/scene.h"

/* A cell's value is high * TALLY_CARRY + low. Photons add to the lows. After a carry these are below
 * TALLY_CARRY, and the next is due within TALLY_CARRY_PHOTONS, which can be expected to add at most half of
 * TALLY_CARRY to a batch: a sixth of what would overflow. */
#define TALLY_CARRY ((uint64_t)1 << 62)
#define TALLY_CARRY_PHOTONS ((uint64_t)1 << 26)

typedef struct {
    TallyLayout layout;
    uint64_t *lows;
    uint32_t *highs; /* Null while all are zero. */
    /* The photons saved, in no order. */
    Record *records;
    RegionVisit *record_visits;
    size_t record_count, record_capacity;
} Tally;

/* Bytes on the host for the tally and for turning it into results. */
double tally_host_bytes(const Scene *scene);

/* What to reduce when memory is short. */
const char *tally_remedy(const Scene *scene);

/* Refuses a scene whose tally would not fit. */
tetmc_status tally_require_memory(const Scene *scene, tetmc_error *err);

/* It must be freed after a failure too. */
tetmc_status tally_create(const Scene *scene, Tally *tally, tetmc_error *err);
void tally_free(Tally *tally);

tetmc_status tally_need_highs(Tally *tally, tetmc_error *err);
tetmc_status tally_carry(Tally *tally, uint64_t first, uint64_t count, tetmc_error *err);

/* Adds any amounts to carried cells from `first` on, and leaves them carried. */
tetmc_status tally_add(Tally *tally, uint64_t first, const uint64_t *amounts, size_t count, tetmc_error *err);

tetmc_status tally_reserve_records(Tally *tally, const Scene *scene, size_t count, tetmc_error *err);

/* Keeps those of the records whose detectors save their photons. */
tetmc_status tally_add_records(Tally *tally, const Scene *scene, const Record *records,
                               const RegionVisit *visits, size_t count, tetmc_error *err);

/* For a carried tally. */
static inline double tally_value(const Tally *tally, uint64_t cell) {
    const double low = (double)(int64_t)tally->lows[cell];
    return tally->highs ? low + (double)TALLY_CARRY * tally->highs[cell] : low;
}

#endif
