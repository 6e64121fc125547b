/* What photons write: integer cells, and the memory that each thread keeps for its photon. */
#ifndef TETMC_TRANSPORT_TALLY_VIEW_H
#define TETMC_TRANSPORT_TALLY_VIEW_H

#include "transport/scene_view.h"

enum { MAX_COMPANIONS = 32 };

/* A photon as a detector saw it. */
typedef struct {
    uint64_t number;
    uint32_t detector;
    float weight, clock;
    Vec3 position, direction;
} Record;

typedef struct {
    float path; /* mm */
    uint32_t scatters;
} RegionVisit;

/* The same while it grows. A float would drift over many stays. */
typedef struct {
    double path;
    uint32_t scatters;
} RegionTotal;

/* Zero bytes stand for none. */
typedef struct {
    uint64_t inverted_number; /* Of the first lost photon. */
    Vec3 place;
} Loss;

typedef struct {
    TallyLayout layout;
    uint64_t *stores[STORES];
    uint32_t *lit_tiers[STORES]; /* [tier]: not 0 once a deeper tier has been added to. */
    Loss *loss;
    /* Atomic adds queue up on the few tets under a source, so a GPU spreads the first gate over copies:
     * [batch][row][copy][tet]. The count is 0 or a power of two. */
    uint64_t *copies;
    uint32_t copy_count;
    uint32_t slot_count;        /* Photons in flight at once. */
    RegionTotal *totals;        /* [region][slot] */
    float *companion_weights;   /* [companion][slot] */
    Record *records;            /* With room for every photon of a round, at every detector it can reach. */
    RegionVisit *record_visits; /* [record][region] */
    uint64_t *record_count;
} TallyView;

TETMC_FN bool tally_has_maps(const TallyView *tally) {
    return tally->layout.stores[STORE_MAPS].row_length != 0;
}

#endif
