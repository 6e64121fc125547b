/* A sweep is a config and some axes. An axis is a table, with a column for each key that changes along it. */
#ifndef TETMC_STUDY_SWEEP_H
#define TETMC_STUDY_SWEEP_H

#include "config/config.h"
#include "formats/cell_numbers.h"
#include "tetmc_sweep.h"

enum { MAX_SWEEP_POINTS = 100000, MAX_SWEEP_AXES = 32 };

typedef struct {
    char *title; /* The dotted key, or the heading of a column of labels. */
    bool is_key;
    KeyPath path;
} AxisColumn;

typedef struct {
    Statement *statement; /* Sets the key; null for a label. */
    char *shown;          /* In the output: numbers in the base unit, and other values as they were typed. */
} AxisCell;

/* Owns all of it. */
typedef struct {
    AxisColumn *columns;
    AxisCell *cells; /* Row after row. */
    size_t column_count, cell_count, cell_capacity;
} Axis;

struct tetmc_sweep {
    tetmc_config *base;
    Axis axes[MAX_SWEEP_AXES];
    size_t axis_count, size;
};

/* As tetmc_sweep.h describes them. */
tetmc_status sweep_create(const tetmc_config *config, tetmc_sweep **sweep, tetmc_error *err);
void sweep_free(tetmc_sweep *sweep);
tetmc_status sweep_add_axis(tetmc_sweep *sweep, const char *key, const char *values, tetmc_error *err);
tetmc_status sweep_add_table(tetmc_sweep *sweep, const char *path, const tetmc_log *log, tetmc_error *err);
tetmc_status sweep_config(const tetmc_sweep *sweep, size_t point, tetmc_config **config, tetmc_error *err);
tetmc_status sweep_run(const tetmc_sweep *sweep, tetmc_engine *engine, const tetmc_mesh *mesh,
                       const tetmc_sweep_options *options, size_t *points_done, tetmc_error *err);

tetmc_status axis_add_column(Axis *axis, const char *title, bool is_key, Location at, tetmc_error *err);

void axis_free(Axis *axis);

/* How a spreadsheet's numbers are read under the column that was added last. */
ColumnKind axis_last_column_kind(const Axis *axis);

/* Whether a heading starts as a key does, with a section and a dot. */
bool axis_names_section(const char *heading);

/* Null for a column of labels. */
const Option *axis_option(const AxisColumn *column);

/* Checks a value and appends it as the next cell. Relative paths start at `folder`. */
tetmc_status axis_add_cell(Axis *axis, const tetmc_config *base, const char *text, Location at,
                           const char *folder, tetmc_error *err);

static inline size_t axis_length(const Axis *axis) { return axis->cell_count / axis->column_count; }

/* Gives the axis to the sweep if `built` is TETMC_OK and there is room; else frees it. */
tetmc_status sweep_take_axis(tetmc_sweep *sweep, Axis *axis, tetmc_status built, Location at,
                             tetmc_error *err);

/* The cells that a point takes from an axis. */
const AxisCell *sweep_cells(const tetmc_sweep *sweep, size_t axis, size_t point);

#endif
