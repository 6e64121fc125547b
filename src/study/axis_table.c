/* An axis from a table whose headings are keys. */
#include "base/memory.h"
#include "base/text.h"
#include "formats/spreadsheet.h"
#include "study/sweep.h"

#include <ctype.h>
#include <string.h>

enum { MAX_TABLE_BYTES = 32000000 };

typedef struct {
    Axis axis;
    const tetmc_config *base;
    const char *folder;
    bool is_headed[MAX_SPREADSHEET_COLUMNS];
} TableReader;

/* Whether a heading is meant as a key, though perhaps misspelt: a word, a dot and more. */
static bool looks_like_key(const char *cell) {
    const Heading heading = spreadsheet_heading(cell);
    const char *dot = strchr(heading.name, '.');
    return dot && isalpha((unsigned char)*cell) &&
           (isalnum((unsigned char)dot[1]) || dot[1] == *EVERY_SECTION) &&
           (!memchr(heading.name, ' ', (size_t)(dot - heading.name)) || strncasecmp(cell, "region ", 7) == 0);
}

bool axis_names_section(const char *heading) {
    for (SectionKind kind = 0; kind < SECTION_KINDS; kind++) {
        const char *name = section_spec(kind)->name;
        if (strncasecmp(heading, name, strlen(name)) == 0 && heading[strlen(name)] == '.') return true;
    }
    return false;
}

/* Stricter, so that a title such as "spectrum.xlsx" is not taken for the headings. */
static bool starts_table(const char *cell) {
    const Heading heading = spreadsheet_heading(cell);
    if (!looks_like_key(cell)) return false;
    for (SectionKind kind = 0; kind < SECTION_KINDS; kind++)
        if (option_index(kind, strrchr(heading.name, '.') + 1) >= 0) return true;
    return axis_names_section(cell);
}

static tetmc_status check_label(const char *label, Location at, const tetmc_log *log, tetmc_error *err) {
    const Heading heading = spreadsheet_heading(label);
    for (SectionKind kind = 0; kind < SECTION_KINDS && strcasecmp(label, "name") != 0; kind++)
        if (option_index(kind, heading.name) >= 0)
            return BAD_INPUT(err, at,
                             "write it in full, as in region.2.mua, or rename the column if it is a label",
                             "the heading `%s` is a key without its section", label);
    log_warn(log, "%s: the column `%.80s` is not a key, so it only labels the rows", at.file, label);
    return TETMC_OK;
}

ColumnKind axis_last_column_kind(const Axis *axis) {
    const Option *option = axis_option(&axis->columns[axis->column_count - 1]);
    if (!option) return COLUMN_LABEL;
    switch (option->kind) {
    case KIND_REAL:
        return COLUMN_NUMBER;
    case KIND_COUNT:
    case KIND_SEED:
        return COLUMN_WHOLE_NUMBER;
    case KIND_LIST:
    case KIND_SERIES:
    case KIND_TRIPLE:
        return COLUMN_LIST;
    case KIND_PAIR:
    case KIND_COUNT_PAIR:
    case KIND_VECTOR:
        return COLUMN_VECTOR;
    default:
        return COLUMN_TEXT;
    }
}

static tetmc_status take_headings(TableReader *reader, Spreadsheet *sheet, tetmc_error *err) {
    for (size_t i = 0; i < sheet->count; i++) {
        const char *cell = sheet->cells[i];
        if (!*cell) continue;
        const bool is_key = looks_like_key(cell);
        const Heading heading = spreadsheet_heading(cell);
        if (!is_key) TRY(check_label(cell, sheet->at, sheet->log, err));
        TRY(axis_add_column(&reader->axis, is_key ? heading.name : cell, is_key, sheet->at, err));
        spreadsheet_declare(sheet, i, axis_last_column_kind(&reader->axis));
        reader->is_headed[i] = true;
    }
    return TETMC_OK;
}

static tetmc_status take_row(void *user, Spreadsheet *sheet, tetmc_error *err) {
    TableReader *reader = user;
    for (size_t i = 0; i < sheet->count || i < sheet->heading_count; i++) {
        CellValue cell;
        TRY(spreadsheet_value(sheet, i, &cell, err));
        if (reader->is_headed[i])
            TRY(axis_add_cell(&reader->axis, reader->base, cell.text, sheet->at, reader->folder, err));
        else if (*cell.text &&
                 i > 0) /* R and pandas number the rows in a first column that has no heading. */
            return BAD_INPUT(err, sheet->at, "give its column a heading, or quote a value that holds a comma",
                             "`%.80s` in column %zu has no heading", cell.text, i + 1);
    }
    return TETMC_OK;
}

static tetmc_status read_table(TableReader *reader, Spreadsheet *sheet, const char *path, tetmc_error *err) {
    if (!reader->folder) return OUT_OF_MEMORY(err);
    if (!sheet->count)
        return BAD_INPUT(err, IN_FILE(path), "head each column with a key such as region.2.mua",
                         "the table has no row of keys");
    TRY(take_headings(reader, sheet, err));
    TRY(spreadsheet_rows(sheet, take_row, reader, err));
    if (reader->axis.cell_count) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(path), "add a row for each point", "the table has headings but no rows");
}

tetmc_status sweep_add_table(tetmc_sweep *sweep, const char *path, const tetmc_log *log, tetmc_error *err) {
    char *folder = config_folder_of(path);
    TableReader reader = {.base = sweep->base, .folder = folder};
    Spreadsheet sheet;
    tetmc_status status = spreadsheet_open(&sheet, path, MAX_TABLE_BYTES, starts_table, log, err);
    if (status == TETMC_OK) status = read_table(&reader, &sheet, path, err);
    spreadsheet_close(&sheet);
    free(folder);
    return sweep_take_axis(sweep, &reader.axis, status, IN_FILE(path), err);
}
