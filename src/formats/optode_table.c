/* A row for each optode, under the headings name, type, x, y and z: those of a BIDS optodes.tsv. */
#include "base/memory.h"
#include "base/name_list.h"
#include "base/quantity.h"
#include "formats/optodes.h"
#include "formats/spreadsheet.h"

#include <ctype.h>
#include <string.h>

enum { MAX_TABLE_BYTES = 4000000 };

typedef enum { HEADING_X, HEADING_Y, HEADING_Z, HEADING_NAME, HEADING_TYPE, HEADINGS } HeadingKind;

typedef struct {
    Optodes *optodes;
    double mm_per_unit;
    size_t columns[HEADINGS]; /* SIZE_MAX for one that the table lacks. */
} OptodeTable;

/* HEADINGS for any other. */
static HeadingKind heading_kind(const char *cell) {
    static const char *const names[HEADINGS][2] = {
        {"x", "x"}, {"y", "y"}, {"z", "z"}, {"name", "label"}, {"type", "kind"}};
    const Heading heading = spreadsheet_heading(cell);
    HeadingKind kind = 0;
    while (kind < HEADINGS && strcasecmp(heading.name, names[kind][0]) != 0 &&
           strcasecmp(heading.name, names[kind][1]) != 0)
        kind++;
    return kind;
}

static bool is_coordinate(const char *cell) { return heading_kind(cell) <= HEADING_Z; }

static tetmc_status take_headings(OptodeTable *table, Spreadsheet *sheet, const char *path,
                                  tetmc_error *err) {
    static const char *const remedy = "head the columns with name, type, x, y and z";
    NameList unused = {0};
    for (HeadingKind kind = 0; kind < HEADINGS; kind++) table->columns[kind] = SIZE_MAX;
    if (!sheet->count) return BAD_INPUT(err, IN_FILE(path), remedy, "the table has no row of headings");
    for (size_t i = 0; i < sheet->count; i++) {
        const HeadingKind kind = heading_kind(sheet->cells[i]);
        if (kind == HEADINGS && *sheet->cells[i]) name_list_add(&unused, "`%.40s`", sheet->cells[i]);
        if (kind == HEADINGS) continue;
        if (table->columns[kind] != SIZE_MAX)
            return BAD_INPUT(err, sheet->at, "keep one", "the column `%s` is there twice", sheet->cells[i]);
        table->columns[kind] = i;
        if (kind <= HEADING_Z) spreadsheet_declare(sheet, i, COLUMN_NUMBER);
    }
    for (HeadingKind kind = 0; kind <= HEADING_Z; kind++)
        if (table->columns[kind] == SIZE_MAX)
            return BAD_INPUT(err, sheet->at, remedy, "the table has no column `%c`", "xyz"[kind]);
    if (table->columns[HEADING_NAME] == SIZE_MAX && table->columns[HEADING_TYPE] == SIZE_MAX)
        return BAD_INPUT(err, sheet->at, remedy, "the table has neither a column `name` nor one `type`");
    if (unused.count)
        log_warn(sheet->log, "%s: %s left unread; a probe's table has name, type, x, y and z", path,
                 name_list_text(&unused, "column").text);
    return TETMC_OK;
}

/* OPTODE_KINDS unless the text is one of the usual words, alone or with a number after it. */
static OptodeKind kind_of(const char *text) {
    static const char *const words[OPTODE_KINDS][5] = {{"s", "src", "source", "tx", "transmitter"},
                                                       {"d", "det", "detector", "rx", "receiver"}};
    size_t letters = 0;
    while (isalpha((unsigned char)text[letters])) letters++;
    for (OptodeKind kind = 0; kind < OPTODE_KINDS; kind++)
        for (size_t i = 0; i < COUNT_OF(words[kind]); i++)
            if (strlen(words[kind][i]) == letters && strncasecmp(text, words[kind][i], letters) == 0)
                return kind;
    return OPTODE_KINDS;
}

static tetmc_status read_coordinate(const OptodeTable *table, Spreadsheet *sheet, int axis, double *mm,
                                    tetmc_error *err) {
    static const char *const names[] = {"x", "y", "z"};
    CellValue cell;
    TRY(spreadsheet_value(sheet, table->columns[axis], &cell, err));
    if (!*cell.text) return BAD_INPUT(err, sheet->at, "fill it in", "the row has no `%s`", names[axis]);
    TRY(quantity_parse((GivenValue){names[axis], cell.text, sheet->at}, QUANTITY_LENGTH, 1, 1, mm, NULL,
                       err));
    if (table->mm_per_unit > 0 && !quantity_first_unit(cell.text)) *mm *= table->mm_per_unit;
    return TETMC_OK;
}

static tetmc_status take_row(void *user, Spreadsheet *sheet, tetmc_error *err) {
    const OptodeTable *table = user;
    const char *name = spreadsheet_cell(sheet, table->columns[HEADING_NAME]),
               *type = spreadsheet_cell(sheet, table->columns[HEADING_TYPE]);
    for (size_t i = sheet->heading_count; i < sheet->count; i++)
        if (*sheet->cells[i])
            return BAD_INPUT(err, sheet->at, "give its column a heading, or quote a value that holds a comma",
                             "`%.80s` in column %zu has no heading", sheet->cells[i], i + 1);
    if (strcasecmp(type, "landmark") == 0 || strcasecmp(type, "fiducial") == 0) return TETMC_OK;
    const OptodeKind kind = kind_of(*type ? type : name);
    if (kind == OPTODE_KINDS)
        return BAD_INPUT(err, sheet->at, "give the row a `type`: source, detector or landmark",
                         "`%.80s` is neither a source nor a detector", *type ? type : name);
    Vector position;
    for (int axis = 0; axis < 3; axis++) TRY(read_coordinate(table, sheet, axis, &position.axis[axis], err));
    return optodes_add(table->optodes, kind, name, position, sheet->at, err);
}

tetmc_status optodes_read_table(const char *path, double mm_per_unit, const tetmc_log *log, Optodes *optodes,
                                tetmc_error *err) {
    OptodeTable table = {.optodes = optodes, .mm_per_unit = mm_per_unit};
    Spreadsheet sheet;
    tetmc_status status = spreadsheet_open(&sheet, path, MAX_TABLE_BYTES, is_coordinate, log, err);
    if (status == TETMC_OK) status = take_headings(&table, &sheet, path, err);
    if (status == TETMC_OK) status = spreadsheet_rows(&sheet, take_row, &table, err);
    spreadsheet_close(&sheet);
    return status;
}
