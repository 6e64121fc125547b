/* An axis from a table whose headings are keys. */
#include "base/memory.h"
#include "base/text.h"
#include "formats/spreadsheet.h"
#include "study/sweep.h"

#include <ctype.h>
#include <string.h>

enum { MAX_TABLE_BYTES = 32000000, LONGEST_CELL = 1024 };

typedef struct {
    char key[320];
    char unit[32]; /* From "region.1.mua (1/cm)". */
} Heading;

typedef struct {
    Axis axis;
    const tetmc_config *base;
    const tetmc_log *log;
    const char *folder;
    size_t heading_count; /* 0 until the row of headings is read. */
    struct {
        int column; /* In the axis; -1 without a heading. */
        char unit[32];
    } headings[MAX_SPREADSHEET_COLUMNS];
    bool surveying; /* The first of two passes, which only learns how decimals are written. */
    bool decimal_commas;
} TableReader;

static Heading split_heading(const char *cell) {
    Heading heading = {0};
    size_t length = strlen(cell);
    const char *open =
        length && strchr(")]", cell[length - 1]) ? strrchr(cell, cell[length - 1] == ')' ? '(' : '[') : NULL;
    if (open) {
        snprintf(heading.unit, sizeof heading.unit, "%.*s", (int)strlen(open) - 2, open + 1);
        length = (size_t)(open - cell);
    }
    snprintf(heading.key, sizeof heading.key, "%.*s", (int)length, cell);
    text_trim(heading.key);
    return heading;
}

/* Whether a heading is meant as a key, though perhaps misspelt: a word, a dot and more. */
static bool looks_like_key(const char *cell) {
    const Heading heading = split_heading(cell);
    const char *dot = strchr(heading.key, '.');
    return dot && isalpha((unsigned char)*cell) && isalnum((unsigned char)dot[1]) &&
           (!memchr(heading.key, ' ', (size_t)(dot - heading.key)) || strncasecmp(cell, "region ", 7) == 0);
}

/* Stricter, so that a title such as "spectrum.xlsx" is not taken for the headings. */
static bool starts_table(const char *cell) {
    const Heading heading = split_heading(cell);
    if (!looks_like_key(cell)) return false;
    for (SectionKind kind = 0; kind < SECTION_KINDS; kind++) {
        const char *name = section_spec(kind)->name;
        if (strncasecmp(cell, name, strlen(name)) == 0 && cell[strlen(name)] == '.') return true;
        if (option_index(kind, strrchr(heading.key, '.') + 1) >= 0) return true;
    }
    return false;
}

static tetmc_status check_label(const TableReader *reader, const char *label, Location at, tetmc_error *err) {
    const Heading heading = split_heading(label);
    for (SectionKind kind = 0; kind < SECTION_KINDS && strcasecmp(label, "name") != 0; kind++)
        if (option_index(kind, heading.key) >= 0)
            return BAD_INPUT(err, at,
                             "write it in full, as in region.2.mua, or rename the column if it is a label",
                             "the heading `%s` is a key without its section", label);
    log_warn(reader->log, "%s: the column `%.80s` is not a key, so it only labels the rows", at.file, label);
    return TETMC_OK;
}

static tetmc_status take_headings(TableReader *reader, const SpreadsheetRow *row, tetmc_error *err) {
    reader->heading_count = row->count;
    for (size_t i = 0; i < row->count && reader->surveying; i++) {
        const char *cell = row->cells[i];
        reader->headings[i].column = *cell ? (int)reader->axis.column_count : -1;
        if (!*cell) continue;
        const bool is_key = looks_like_key(cell);
        const Heading heading = split_heading(cell);
        if (is_key) memcpy(reader->headings[i].unit, heading.unit, sizeof heading.unit);
        if (!is_key) TRY(check_label(reader, cell, row->at, err));
        TRY(axis_add_column(&reader->axis, is_key ? heading.key : cell, is_key, row->at, err));
    }
    return TETMC_OK;
}

/* "1,250" and "1.250" are each a thousand and more in some countries, and a little over 1 in others. */
static bool may_group_thousands(const char *text, char mark) {
    if (*text == '-') text++;
    const size_t lead = strspn(text, "0123456789");
    return lead >= 1 && lead <= 3 && *text != '0' && text[lead] == mark &&
           strspn(text + lead + 1, "0123456789") == 3 && !strpbrk(text, "eE");
}

/* The only comma of a text that is a number; else null. */
static char *decimal_comma(char *text) {
    char *comma = text + strspn(text, "+-0123456789");
    return *comma == ',' && isdigit((unsigned char)comma[1]) && !strpbrk(comma + 1, ",.") ? comma : NULL;
}

static tetmc_status take_cell(TableReader *reader, size_t heading, const char *cell, Location at,
                              tetmc_error *err) {
    const AxisColumn *column = &reader->axis.columns[reader->headings[heading].column];
    const Option *option = axis_option(column);
    const bool scalar =
        option && (option->kind == KIND_REAL || option->kind == KIND_COUNT || option->kind == KIND_SEED);
    if (strlen(cell) > LONGEST_CELL)
        return BAD_INPUT(err, at, "shorten it", "a cell under `%s` is longer than %d bytes", column->title,
                         LONGEST_CELL);
    const char *unit = *cell && !quantity_first_unit(cell) ? reader->headings[heading].unit : "";
    char text[LONGEST_CELL + 40];
    snprintf(text, sizeof text, "%s%s%s", cell, *unit ? " " : "", unit);
    char *comma = scalar || !option ? decimal_comma(text) : NULL;
    if (reader->surveying) {
        if (comma && scalar && !may_group_thousands(text, ',')) reader->decimal_commas = true;
        return TETMC_OK;
    }
    if (reader->decimal_commas && scalar && may_group_thousands(text, '.'))
        return BAD_INPUT(err, at, "write numbers without a separator of thousands",
                         "`%s` is ambiguous in a table with decimal commas", cell);
    if (reader->decimal_commas && comma) *comma = '.';
    return axis_add_cell(&reader->axis, reader->base, text, at, reader->folder, err);
}

static tetmc_status take_row(void *user, const SpreadsheetRow *row, tetmc_error *err) {
    TableReader *reader = user;
    if (!reader->heading_count) return take_headings(reader, row, err);
    for (size_t i = 0; i < row->count || i < reader->heading_count; i++) {
        const char *cell = i < row->count ? row->cells[i] : "";
        if (i < reader->heading_count && reader->headings[i].column >= 0)
            TRY(take_cell(reader, i, cell, row->at, err));
        else if (*cell && i > 0) /* R and pandas number the rows in a first column that has no heading. */
            return BAD_INPUT(err, row->at, "give its column a heading, or quote a value that holds a comma",
                             "`%.80s` in column %zu has no heading", cell, i + 1);
    }
    return TETMC_OK;
}

static tetmc_status read_table(TableReader *reader, const char *text, const char *path, tetmc_error *err) {
    reader->surveying = true;
    TRY(spreadsheet_parse(text, path, starts_table, take_row, reader, err));
    if (!reader->heading_count)
        return BAD_INPUT(err, IN_FILE(path), "head each column with a key such as region.2.mua",
                         "the table has no row of keys");
    reader->surveying = false;
    reader->heading_count = 0;
    TRY(spreadsheet_parse(text, path, starts_table, take_row, reader, err));
    if (reader->axis.cell_count) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(path), "add a row for each point", "the table has headings but no rows");
}

tetmc_status sweep_add_table(tetmc_sweep *sweep, const char *path, const tetmc_log *log, tetmc_error *err) {
    char *text = NULL;
    TRY(text_read_file(path, MAX_TABLE_BYTES, &text, err));
    char *folder = config_folder_of(path);
    TableReader reader = {.base = sweep->base, .log = log, .folder = folder};
    const tetmc_status status = folder ? read_table(&reader, text, path, err) : OUT_OF_MEMORY(err);
    free(folder);
    free(text);
    return sweep_take_axis(sweep, &reader.axis, status, IN_FILE(path), err);
}
