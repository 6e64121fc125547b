/* All that the host has gathered from a job's photons: its stores, and the photons that detectors saved. */
#ifndef TETMC_TALLY_HARVEST_H
#define TETMC_TALLY_HARVEST_H

#include "tally/sums.h"
#include "tally/tally_table.h"
#include "transport/tally_view.h"

typedef struct {
    const Settings *settings; /* Borrowed. */
    Store stores[STORES];
    Loss loss;
    /* The photons saved, in no order. */
    Record *records;
    RegionVisit *record_visits;
    size_t record_count, record_capacity;
} Harvest;

/* Bytes on the host for the stores and for the arrays that are made from them. */
double harvest_bytes(const TallyTable *table);

/* What to reduce when memory is short. */
const char *harvest_remedy(const TallyTable *table);

/* Refuses a job whose tallies would not fit. */
tetmc_status harvest_require_memory(const TallyTable *table, const Settings *settings, tetmc_error *err);

/* It must be freed after a failure too. */
tetmc_status harvest_create(const TallyTable *table, const Settings *settings, Harvest *harvest,
                            tetmc_error *err);
void harvest_free(Harvest *harvest);

tetmc_status harvest_reserve_records(Harvest *harvest, size_t count, tetmc_error *err);

/* Keeps the loss of the lower photon number. */
static inline void harvest_add_loss(Harvest *harvest, Loss loss) {
    if (loss.inverted_number > harvest->loss.inverted_number) harvest->loss = loss;
}

/* Keeps those of the records whose detectors save their photons. */
tetmc_status harvest_add_records(Harvest *harvest, const Record *records, const RegionVisit *visits,
                                 size_t count, tetmc_error *err);

#endif
