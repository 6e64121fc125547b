/* A phase function as a table: lines of an angle in degrees and the intensity per solid angle there. */
#ifndef TETMC_SCENE_PHASE_TABLE_H
#define TETMC_SCENE_PHASE_TABLE_H

#include "config/settings.h"
#include "transport/scene_view.h"

typedef struct {
    double degrees, intensity;
} PhaseRow;

static inline double phase_row_cosine(const PhaseRow *row) { return cos(row->degrees * TETMC_PI / 180); }

/* The rows by ascending cosine. A result's checksum of its tables is taken over these. */
typedef struct {
    float cosine, density, cumulative;
} PhaseNode;

typedef struct {
    PhaseRow *rows;
    PhaseNode *nodes;
    uint32_t count;
    double mean_cosine;
} PhaseTable;

/* A table must be freed after a failure too. */
tetmc_status phase_table_read(const char *path, PhaseTable *table, tetmc_error *err);
tetmc_status phase_table_of_region(const RegionSettings *region, PhaseTable *table, tetmc_error *err);
void phase_table_free(PhaseTable *table);

/* The walk's form of the table has PHASE_STRIPS strips, and 2 to this power cells from `first_cell` on. */
uint32_t phase_table_bits(const PhaseTable *table);
tetmc_status phase_table_fill(const PhaseTable *table, PhaseStrip *strips, PhaseCell *cells, float *cuts,
                              uint32_t first_cell, tetmc_error *err);

#endif
