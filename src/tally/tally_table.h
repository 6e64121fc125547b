/* The tallies of transport/tallies.def that one job has: their shapes, their scales and where their cells
 * lie. */
#ifndef TETMC_TALLY_TALLY_TABLE_H
#define TETMC_TALLY_TALLY_TABLE_H

#include "config/settings.h"
#include "formats/array_set.h"
#include "mesh/mesh.h"
#include "transport/tally_layout.h"

typedef enum { SIGN_POSITIVE, SIGN_NEGATIVE, SIGN_SIGNED, SIGN_COMPLEX } TallySign;
typedef enum { SCALE_COUNT, SCALE_WEIGHT, SCALE_DELAY, SCALE_TRACK, SCALE_HITS } TallyScale;
typedef enum {
    PLACES_ONE,
    PLACES_FATES,
    PLACES_REGIONS,
    PLACES_FREQUENCIES,
    PLACES_TIME_BINS,
    PLACES_RINGS,
    PLACES_PIXELS,
    PLACES_TRIANGLES,
    PLACES_TETS,
    PLACES_VOXELS,
    PLACES_TARGET_CELLS,
    PLACES_GATED = 64,
    PLACES_GATED_TETS = PLACES_GATED | PLACES_TETS,
    PLACES_GATED_VOXELS = PLACES_GATED | PLACES_VOXELS
} TallyPlaces;

/* Its cells are [gate][place], or [gate][place][2] if it is complex. */
typedef struct {
    const char *name, *path, *unit;
    StoreId store;
    TallySign sign;
    TallyScale scale;
    TallyPlaces places;               /* Without PLACES_GATED. */
    const DetectorSettings *detector; /* Null for a tally of the whole job. */
    H5Shape shape;                    /* Of the places. */
    uint32_t gates;
    uint64_t first, length; /* In a row of its store; NO_CELLS and 0 if the job does not have it. */
} Tally;

typedef struct {
    const Settings *settings; /* Of the first point. */
    const Mesh *mesh;
    int32_t voxels[3]; /* Along x, y and z; 0 without a grid. */
    uint32_t points;
    bool arrays;         /* More than the summary; only for one point. */
    size_t target_cells; /* Not 0 for a pilot, which has one row and one batch of maps. */
} TallyRequest;

/* Borrows the settings. The rows are [point][light]. */
typedef struct {
    Tally *tallies; /* The job's, and then each detector's. */
    size_t count;
    uint32_t lights; /* One for each source that is tallied apart; else 1. */
    TallyLayout layout;
} TallyTable;

/* It must be freed after a failure too. */
tetmc_status tally_table_create(const TallyRequest *request, TallyTable *table, tetmc_error *err);
void tally_table_free(TallyTable *table);

static inline const Tally *job_tally(const TallyTable *table, JobTally id) { return &table->tallies[id]; }
static inline const Tally *detector_tally(const TallyTable *table, int detector, DetectorTally id) {
    return &table->tallies[JOB_TALLIES + detector * DETECTOR_TALLIES + (int)id];
}

/* The cells in a row of a store. */
uint64_t tally_row_length(const TallyRequest *request, StoreId store);

/* Such as "track" or "detector.probe.power". */
ArrayPath tally_name(const Tally *tally);

/* Units per mm of track: a power of two at which a photon's whole track fits UNITS_PER_PHOTON. Stored tallies
 * are in these units, so the rule is part of the file format. */
float tally_track_scale(const Settings *settings, int region);

/* Whether the maps need FEATURE_SPECKS. */
bool tally_has_specks(const TallyRequest *request);

/* Stands for a place that may hold any region, and so takes the coarsest of their scales. */
enum { ANY_REGION = -1 };

/* What 1 in a cell of a region stands for: a photon, its launched weight, that times ns or mm, or a hit. */
double tally_unit(const Tally *tally, const Settings *settings, int region);

#endif
