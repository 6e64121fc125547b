/* The data of a fit as text. Columns of keys say which job a row belongs to, and rows with the same keys are
 * one point. What the other columns mean is left to fit_data.h, since it takes the job to tell. */
#ifndef TETMC_STUDY_FIT_TABLE_H
#define TETMC_STUDY_FIT_TABLE_H

#include "formats/spreadsheet.h"
#include "study/sweep.h"
#include "tetmc_fit.h"

enum { MAX_FIT_ROWS = 20000 };

typedef struct {
    Heading heading;
    size_t source; /* Its place in the file, from 0. */
    bool is_used;  /* False if the user has chosen others. */
    bool is_error;
    int errors; /* The column that holds its errors, or -1. */
} TableColumn;

typedef struct {
    size_t point;
    long line;
    char **cells; /* One for each column, with the heading's unit; null if it is empty or not used. */
} TableRow;

/* A zeroed one is empty. */
typedef struct {
    const char *name;
    long heading_line;
    Axis keys; /* With a row for each point. */
    size_t point_count;
    TableColumn *columns; /* All but the keys. */
    int column_count;
    TableRow *rows;
    size_t row_count;
} FitTable;

/* `use` is that of the options. Free the table after a failure too. */
tetmc_status fit_table_read(tetmc_csv csv, const char *const *use, const tetmc_config *config,
                            const tetmc_log *log, FitTable *table, tetmc_error *err);
void fit_table_free(FitTable *table);

static inline const AxisCell *fit_table_keys(const FitTable *table, size_t point) {
    return table->keys.column_count ? table->keys.cells + point * table->keys.column_count : NULL;
}

/* As spreadsheet_open. */
tetmc_status fit_csv_open(tetmc_csv csv, bool (*is_heading)(const char *cell), const tetmc_log *log,
                          Spreadsheet *sheet, tetmc_error *err);

#endif
