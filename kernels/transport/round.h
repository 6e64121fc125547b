/* A round is a range of photon numbers, or a list of records to replay, handed out as numbered tickets. */
#ifndef TETMC_TRANSPORT_ROUND_H
#define TETMC_TRANSPORT_ROUND_H

#include "transport/tally_view.h"

/* Tickets go through one batch after another, so that only one batch's cells need be in the cache. */
typedef struct {
    uint64_t first;
    uint32_t count;
    uint32_t batches, per_walk, per_batch; /* Tickets: `per_walk` for each walk of each batch. */
    uint64_t batch_reciprocal;             /* (2^64 - 1) / per_batch, since a GPU divides slowly. */
    Replayed replayed;
} Round;

TETMC_FN Round round_of_photons(const SceneView *scene, const TallyLayout *layout, uint64_t first,
                                uint32_t count) {
    const uint32_t batches = layout->stores[STORE_MAPS].batches, per_walk = (count + batches - 1) / batches;
    const uint32_t per_batch = per_walk * scene->walk_count;
    const Round round = {
        first, count, batches, per_walk, per_batch, per_batch ? UINT64_MAX / per_batch : 0, {NULL, NULL}};
    return round;
}

TETMC_FN Round round_of_records(const Record *records, const uint8_t *lineages, uint32_t count) {
    const Round round = {0, count, 1, count, count, 0, {records, lineages}};
    return round;
}

TETMC_FN uint32_t round_tickets(const Round *round) { return round->batches * round->per_batch; }

typedef struct {
    bool valid; /* False for the spare tickets of a short batch, and for records that need no replay. */
    Halves number;
    uint32_t walk;
} Ticket;

TETMC_FN Ticket round_ticket(const SceneView *scene, int32_t features, const Round *round, uint32_t index) {
    if (features & FEATURE_REPLAY) {
        const Record *record = &round->replayed.records[index];
        const Ticket ticket = {detector_has_jacobian(&scene->detectors[record->detector]),
                               halves(record->number), 0};
        return ticket;
    }
    const Halves factor = halves(round->batch_reciprocal);
    const uint32_t batch =
        halves((uint64_t)factor.high * (index + 1) + halves((uint64_t)factor.low * (index + 1)).high).high;
    const uint32_t rest = index - batch * round->per_batch;
    const uint32_t walk = scene->walk_count > 1 ? rest / round->per_walk : 0;
    const uint32_t offset = (rest - walk * round->per_walk) * round->batches + batch;
    const Ticket ticket = {offset < round->count, halves(round->first + offset), walk};
    return ticket;
}

#endif
