/* CSV as spreadsheets save it: with commas, semicolons or tabs, perhaps a title above the headings, and
 * numbers as they are written in the author's country. */
#ifndef TETMC_FORMATS_SPREADSHEET_H
#define TETMC_FORMATS_SPREADSHEET_H

#include "formats/cell_numbers.h"
#include "formats/scanner.h"

enum { MAX_SPREADSHEET_COLUMNS = 1024 };

/* "region.1.mua (1/cm)" and "x [mm]" each have a name and a unit. */
typedef struct {
    char name[320];
    char unit[32];
} Heading;

Heading spreadsheet_heading(const char *cell);

typedef struct {
    /* The current row. Its cells are trimmed, and on one line. */
    char *cells[MAX_SPREADSHEET_COLUMNS];
    size_t count;
    Location at;

    size_t heading_count; /* 0 in a table of bare numbers. */
    struct {
        ColumnKind kind;
        char unit[32];
    } columns[MAX_SPREADSHEET_COLUMNS];

    Scanner text;
    char *row_bytes; /* Holds the cells. */
    Notation notation;
    const tetmc_log *log;
} Spreadsheet;

/* The current row becomes the first with a cell for which `is_heading` holds; it has no cells if there is
 * none. `log` hears of a number whose meaning is in doubt. Close the sheet after a failure too. */
tetmc_status spreadsheet_open(Spreadsheet *sheet, const char *path, size_t limit,
                              bool (*is_heading)(const char *cell), const tetmc_log *log, tetmc_error *err);

/* The same for a text in memory, which messages call `name`. */
tetmc_status spreadsheet_open_text(Spreadsheet *sheet, const char *text, const char *name, size_t limit,
                                   bool (*is_heading)(const char *cell), const tetmc_log *log,
                                   tetmc_error *err);

/* The same for a table of bare numbers, from its first row that starts with one. It may be typed by hand:
 * each line has its own delimiter, a cell may hold several numbers with blanks between, and `#` starts a
 * comment. */
tetmc_status spreadsheet_open_numbers(Spreadsheet *sheet, const char *path, size_t limit, tetmc_error *err);

void spreadsheet_close(Spreadsheet *sheet);

/* Says what a column holds, while the headings are the current row. Any other column is text. */
void spreadsheet_declare(Spreadsheet *sheet, size_t column, ColumnKind kind);

typedef tetmc_status (*RowVisitor)(void *user, Spreadsheet *sheet, tetmc_error *err);

/* Learns from all the rows how their numbers are written, and then visits each. Empty rows and rows that
 * start with "# " are skipped. */
tetmc_status spreadsheet_rows(Spreadsheet *sheet, RowVisitor visit, void *user, tetmc_error *err);

/* As it was typed; empty beyond the end of the row. */
const char *spreadsheet_cell(const Spreadsheet *sheet, size_t column);

/* As a config would have it: with decimal points, minus signs, and the heading's unit if it has none. */
tetmc_status spreadsheet_value(Spreadsheet *sheet, size_t column, CellValue *value, tetmc_error *err);

#endif
