/* Finds the readings that a column of the data names. */
#ifndef TETMC_STUDY_FIT_COLUMNS_H
#define TETMC_STUDY_FIT_COLUMNS_H

#include "result/linearised.h"
#include "study/fit_curves.h"

#include <jansson.h>

enum { MAX_SUMMED_READINGS = 8 };

/* What a run of one point gives. */
typedef struct {
    const Settings *settings;
    const Linearised *readings;
    const json_t *printed; /* Has a key for each column that a sweep would print. */
} Catalogue;

typedef struct {
    const ReadingKind *kind; /* Null for a column that holds no measurement, such as `photons`. */
    /* The places in the catalogue of the readings that are added up, or of a curve's first bin. */
    size_t readings[MAX_SUMMED_READINGS];
    int reading_count;
    Curve curve; /* Without its response. It has no bins unless the column is a curve. */
} ColumnMeaning;

/* A heading is a curve, a reading, or readings with + between them. */
tetmc_status column_meaning(const Catalogue *catalogue, const char *heading, Location at,
                            ColumnMeaning *meaning, tetmc_error *err);

#endif
