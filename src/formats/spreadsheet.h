/* CSV as spreadsheets save it: with commas, semicolons or tabs, and perhaps a title above the headings. */
#ifndef TETMC_FORMATS_SPREADSHEET_H
#define TETMC_FORMATS_SPREADSHEET_H

#include "base/error.h"

#include <stdbool.h>

enum { MAX_SPREADSHEET_COLUMNS = 1024 };

typedef struct {
    char **cells; /* Trimmed, and on one line. */
    size_t count;
    Location at;
} SpreadsheetRow;

typedef tetmc_status (*RowVisitor)(void *user, const SpreadsheetRow *row, tetmc_error *err);

/* Visits the rows from the first that has a cell for which `is_heading` holds. Empty rows and rows that start
 * with "# " are skipped. */
tetmc_status spreadsheet_parse(const char *text, const char *name, bool (*is_heading)(const char *cell),
                               RowVisitor visit, void *user, tetmc_error *err);

#endif
