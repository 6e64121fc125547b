/* What photons write: integer cells, and the memory that each thread keeps for its photon. */
#ifndef TETMC_TRANSPORT_TALLY_VIEW_H
#define TETMC_TRANSPORT_TALLY_VIEW_H

#include "transport/scene_view.h"

enum { MAX_COMPANIONS = 32, MAX_LINEAGE = 496 };

/* A photon as a detector saw it. */
typedef struct {
    uint64_t number;
    uint16_t detector, is_emission;
    float weight, clock;
    Vec3 position, direction;
    uint32_t stream; /* Tells the copies of one photon apart. */
    Vec3 stokes;     /* With FEATURE_POLARISED: Q, U and V over I. */
} Record;

typedef struct {
    float path; /* mm */
    uint32_t scatters;
    float transfer; /* The sum over the scatters of 1 - cos; 0 without FEATURE_SCORES. */
} RegionVisit;

/* Its path and scatters while they grow. A float would drift over many stays. */
typedef struct {
    double path;
    uint32_t scatters;
} RegionTotal;

/* See scores.h. */
typedef struct __attribute__((aligned(16))) {
    float mua, mus, g, transfer;
} RegionScores;

/* What a photon has added to a cell of the summary, and still owes to that cell's derivatives. */
typedef struct __attribute__((aligned(16))) {
    uint32_t first; /* Of those derivatives, in the store. */
    float units;
    float relief; /* What the derivative by the mua of the photon's region gets besides. */
    uint32_t
        tags; /* From the top: 20 bits of the photon's rounding offset, 7 of its region and 5 of its lane. */
} Due;

enum { DUES_PER_SLOT = 16, MOST_DERIVED_REGIONS = 128 };

/* Records that walk again. */
typedef struct {
    const Record *records;
    const uint8_t *lineages;
} Replayed;

/* Of the memory in which each slot of an aimed run keeps its family; see family.h. */
typedef struct {
    uint32_t lineage_bytes;
    uint32_t first_level, level_words, slot_words;
} FamilyLayout;

/* Where a dye is to emit a packet; see dye.h. */
typedef struct {
    Vec3 place, remainder; /* As for photon_set_place. */
    int32_t tet;
    float clock, weight;
} Site;

enum { MAX_SITES = 8 };

typedef struct {
    uint32_t count;
    uint32_t depth, stream; /* Of the family, when the photon that left them ended. */
    Site list[MAX_SITES];
} Sites;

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
    uint32_t slot_count;      /* Photons in flight at once. */
    RegionTotal *totals;      /* [region][slot] */
    RegionScores *scores;     /* [slot][region] */
    Due *dues;                /* DUES_PER_SLOT for each slot, on a GPU. */
    float *companion_weights; /* [companion][slot] */
    uint32_t *families;       /* [slot][word] */
    FamilyLayout family_layout;
    bool stops_splitting;       /* For a run that must stop. */
    Record *records;            /* The back end sees to it that there is room before each photon_leave. */
    uint8_t *record_lineages;   /* [record][MAX_LINEAGE], if they are kept. */
    RegionVisit *record_visits; /* [record][region] */
    uint64_t *record_count;
    Replayed replayed;
    Sites *sites; /* [slot] */
} TallyView;

TETMC_FN bool tally_has_maps(const TallyView *tally) {
    return tally->layout.first[TALLY_FLUENCE] != NO_CELLS;
}

TETMC_FN bool tally_is_pilot(const TallyView *tally, int32_t features) {
    return features & FEATURE_AIMED && tally->layout.first[TALLY_SURVEY] != NO_CELLS;
}

TETMC_FN bool tally_takes_visits(const TallyView *tally, int32_t features) {
    return tally_has_maps(tally) || tally_is_pilot(tally, features);
}

TETMC_FN bool tally_takes_extras(const TallyView *tally, int32_t features) {
    const bool waves = features & FEATURE_WAVES && (tally_has_maps(tally) || features & FEATURE_PER_TET);
    return (waves || features & FEATURE_MOMENTS) && !(features & FEATURE_REPLAY);
}

#endif
