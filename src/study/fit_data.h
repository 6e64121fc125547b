/* The data of a fit as numbers, each with its model: a weighted sum of the readings of its point's run. */
#ifndef TETMC_STUDY_FIT_DATA_H
#define TETMC_STUDY_FIT_DATA_H

#include "study/fit_columns.h"
#include "study/fit_table.h"

enum { MAX_FIT_DATA = 20000, MAX_SCALES = 64, NO_SCALE = -1 };

typedef struct {
    size_t reading; /* Its place among those of the run. */
    double weight;
} Term;

typedef struct {
    const ReadingKind *kind;
    const char *heading; /* The table's. */
    size_t point;
    long line;
    double place;        /* On a curve's axis. */
    double value, error; /* The error is NaN if none was given. */
    double peak;         /* Of its curve. */
    int scale;           /* Which free factor its model has. */
    Term *terms;
    size_t term_count;
} Datum;

/* A zeroed one is empty. */
typedef struct {
    Datum *items; /* Those of a point are together. */
    size_t count, capacity, term_count;
    size_t scale_owners[MAX_SCALES]; /* The first datum of each. */
    int scale_count;
} FitData;

typedef struct {
    const FitTable *table;
    const Response *response;
    const char *error; /* As in the options. */
    bool free_scale;
} DataSource;

tetmc_status fit_data_add_point(FitData *data, const DataSource *source, size_t point,
                                const Catalogue *catalogue, tetmc_error *err);
void fit_data_free(FitData *data);

/* The end of the data of the point that has datum `first`. */
static inline size_t fit_data_point_end(const FitData *data, size_t first) {
    size_t end = first;
    while (end < data->count && data->items[end].point == data->items[first].point) end++;
    return end;
}

#endif
