/* Where the cells of the tallies in tallies.def lie. */
#ifndef TETMC_TRANSPORT_TALLY_LAYOUT_H
#define TETMC_TRANSPORT_TALLY_LAYOUT_H

#include "transport/portable.h"

typedef enum {
#define TALLY(name, ...) TALLY_##name,
#include "transport/tallies.def"
    JOB_TALLIES
} JobTally;

typedef enum {
#define DETECTOR_TALLY(name, ...) DETECTED_##name,
#include "transport/tallies.def"
    DETECTOR_TALLIES
} DetectorTally;

/* Stands for the first cell of a tally that the job does not have. */
#define NO_CELLS UINT64_MAX

/* A launched weight, or the most track that a photon can be expected to leave, is at most this many units. */
#define UNITS_PER_PHOTON 0x1p36f

/* An amount of fewer than TIER_LEAST_UNITS goes to the cell's next tier, whose unit is TIER_GAIN times finer.
 */
#define TIER_LEAST_UNITS 0x1p8f
#define TIER_GAIN ((float)(1 << TIER_BITS))
enum { TIER_BITS = 28, MAX_TIERS = 5 };

/* Photon i belongs to batch i mod the store's batches. */
enum { SUMMARY_BATCHES = 256 };

typedef enum { STORE_SUMMARY, STORE_MAPS, STORES } StoreId;

/* A store is an array [tier][batch][row][cell]. A row takes the light of one point of a sweep, or of one
 * source that is tallied apart, and holds one tally after another. Cells are integers in two's complement. */
typedef struct {
    uint32_t tiers, batches, rows;
    uint64_t row_length;
} StoreLayout;

/* What a reading can be derived by. */
typedef enum { BY_MUA, BY_MUS, BY_G, PROPERTY_COUNT } Property;

/* Scores by mus and g can be large, though their means are not, so their cells have a unit this much coarser.
 */
#define SCORE_SCALE 0x1p-4f

/* The fluence, and then the flux along x, y and z. */
enum { MOMENT_COUNT = 4 };

typedef struct {
    StoreLayout stores[STORES];
    uint64_t first[JOB_TALLIES]; /* Within a row. */
    float faint_weight;          /* A photon of less adds to the maps' deeper tiers. 0 if there are none. */
    /* The cell c of the summary has its derivatives at first_derivative + c derivatives, by
     * [region][property] for the properties that have a bit here. */
    uint64_t first_derivative;
    uint32_t derivatives, properties;
    uint32_t second_summary_tier; /* With derivatives: its first cell, or 0 if there is none. */
} TallyLayout;

TETMC_FN uint64_t store_tier_length(const StoreLayout *store) {
    return (uint64_t)store->batches * store->rows * store->row_length;
}

TETMC_FN uint64_t store_row_start(const StoreLayout *store, uint32_t batch, uint32_t row) {
    return (uint64_t)(batch * store->rows + row) * store->row_length;
}

enum { SIDE_COUNT = 6 }; /* xmin, xmax, ymin, ymax, zmin, zmax */

/* The places of the ledger: all that can become of weight, apart from absorption. */
enum {
    FATE_ALIVE = -1,
    FATE_SPECULAR,
    FATE_MISSED,
    FATE_TIMED_OUT,
    FATE_LOST,
    FATE_KILLED,
    FATE_REVIVED,
    FATE_ESCAPED, /* Plus the side. */
    FATE_COUNT = FATE_ESCAPED + SIDE_COUNT
};

#endif
