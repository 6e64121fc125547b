/* A phase function as a table: lines of an angle in degrees and the intensity per solid angle there. */
#ifndef TETMC_SCENE_PHASE_TABLE_H
#define TETMC_SCENE_PHASE_TABLE_H

#include "config/settings.h"
#include "transport/scene_view.h"

typedef struct {
    double degrees, intensity;
} PhaseRow;

typedef struct {
    PhaseRow *rows;
    PhaseNode *nodes;
    uint32_t count;
    double mean_cosine;
} PhaseTable;

/* A table must be freed after a failure too. */
tetmc_status phase_table_read(const char *path, PhaseTable *table, tetmc_error *err);
tetmc_status phase_table_create(NumberTable given, Location at, PhaseTable *table, tetmc_error *err);
void phase_table_free(PhaseTable *table);

#endif
