/* The tallies of transport/tallies.def that one job has: their shapes, their scales and where their cells
 * lie. */
#ifndef TETMC_TALLY_TALLY_TABLE_H
#define TETMC_TALLY_TALLY_TABLE_H

#include "config/fluorescence_settings.h"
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
    PLACES_LAGS,
    PLACES_MOMENTS,
    PLACES_STOKES,
    PLACES_PATH_BINS,
    PLACES_SCAN,
    PLACES_GATED = 64,
    PLACES_GATED_TETS = PLACES_GATED | PLACES_TETS,
    PLACES_GATED_VOXELS = PLACES_GATED | PLACES_VOXELS,
    PLACES_WAVED = 128,
    PLACES_WAVED_REGIONS = PLACES_WAVED | PLACES_REGIONS,
    PLACES_WAVED_TETS = PLACES_WAVED | PLACES_TETS,
    PLACES_WAVED_TRIANGLES = PLACES_WAVED | PLACES_TRIANGLES,
    PLACES_WAVED_VOXELS = PLACES_WAVED | PLACES_VOXELS,
    PLACES_MUELLER = 256,
    PLACES_MUELLER_ONE = PLACES_MUELLER | PLACES_ONE,
    PLACES_MUELLER_TIME_BINS = PLACES_MUELLER | PLACES_TIME_BINS,
    PLACES_MUELLER_RINGS = PLACES_MUELLER | PLACES_RINGS,
    PLACES_MUELLER_PIXELS = PLACES_MUELLER | PLACES_PIXELS
} TallyPlaces;

/* Its cells are [gate][place], or [gate][place][2] if it is complex. A waved one has frequencies for gates.
 */
typedef struct {
    const char *name, *path, *unit;
    StoreId store;
    TallySign sign;
    TallyScale scale;
    TallyPlaces places;               /* Without PLACES_GATED, _WAVED or _MUELLER. */
    const DetectorSettings *detector; /* Null for a tally of the whole job. */
    H5Shape shape;                    /* Of the places. */
    uint32_t gates;
    uint64_t first, length; /* In a row of its store; NO_CELLS and 0 if the job does not have it. */
} Tally;

/* What a job tallies besides its summary; any of these only for one point. */
enum {
    TALLY_ARRAYS = 1,    /* All that a result file holds. */
    TALLY_CURVES = 2,    /* Of those, the detectors' curves. */
    MOMENTS_ON_TETS = 4, /* See result/moments.h. Not with the arrays. */
    MOMENTS_ON_VOXELS = 8,
    ANY_MOMENTS = MOMENTS_ON_TETS | MOMENTS_ON_VOXELS
};

typedef struct {
    const Settings *settings; /* Of the first point. */
    const Mesh *mesh;
    int32_t voxels[3]; /* Along x, y and z; 0 without a grid. */
    uint32_t points;
    unsigned wants;
    size_t target_cells; /* Not 0 for a pilot, which has one row and one batch of maps. */
} TallyRequest;

/* Borrows the settings. The rows are [point][light]. With fluorescence the two colours are the points. */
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

/* The first cell of a summary tally's derivatives, which are [cell][region][property]. */
static inline uint64_t tally_first_derivative(const TallyTable *table, const Tally *tally) {
    return table->layout.first_derivative + tally->first * table->layout.derivatives;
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

/* The cells of a place of TALLY_MOMENTS. */
static inline size_t tally_moment_parts(const Settings *settings) {
    return MOMENT_COUNT * (1 + 2 * (size_t)settings->time.frequencies.count);
}

/* Stands for a place that may hold any region, and so takes the coarsest of their scales. */
enum { ANY_REGION = -1 };

/* What 1 in a cell of a region stands for: a photon, its launched weight, that times ns or mm, or a hit. */
double tally_unit(const Tally *tally, const Settings *settings, int region);

/* The same for a cell of one of the summary's tallies. */
static inline double tally_cell_unit(const Tally *tally, const Settings *settings, uint64_t cell) {
    const uint64_t place = cell / (tally->sign == SIGN_COMPLEX ? 2 : 1) % tally->shape.size[0];
    return tally_unit(tally, settings, tally->places == PLACES_REGIONS ? (int)place : ANY_REGION);
}

#endif
