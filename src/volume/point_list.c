#include "volume/point_list.h"

#include "base/memory.h"
#include "base/quantity.h"
#include "base/text.h"
#include "formats/spreadsheet.h"

#include <string.h>
#include <strings.h>

enum { MOST_TABLE_BYTES = 200000000, NAME_COLUMN = 3 };
static const char *const headings[] = {"x", "y", "z", "name"};

tetmc_status point_list_add(PointList *list, ListedPoint point, const char *name, tetmc_error *err) {
    if (list->count == MOST_POINTS)
        return BAD_INPUT(err, point.at, "split the list", "there are more than %d points", MOST_POINTS);
    if (strlen(name) >= sizeof point.name || !text_is_printable(name))
        return BAD_INPUT(err, point.at, "shorten it, or save the file as UTF-8",
                         "a name is longer than %d bytes, or is not UTF-8 text", POINT_NAME_SIZE - 1);
    if (list->count == list->capacity) {
        const size_t capacity = 2 * list->capacity + 16;
        ListedPoint *points = realloc(list->points, capacity * sizeof *points);
        if (!points) return OUT_OF_MEMORY(err);
        list->points = points;
        list->capacity = capacity;
    }
    snprintf(point.name, sizeof point.name, "%s", name);
    list->points[list->count++] = point;
    return TETMC_OK;
}

typedef struct {
    PointList *list;
    int axes;
    bool is_index;
    size_t column[4]; /* Of each heading, counted from 1; 0 where it is absent. */
} TableReader;

static bool has_heading(const char *cell, const char *name) {
    return strcasecmp(spreadsheet_heading(cell).name, name) == 0;
}

static bool starts_table(const char *cell) { return has_heading(cell, "x"); }

static tetmc_status take_headings(TableReader *reader, Spreadsheet *sheet, tetmc_error *err) {
    for (int k = 0; k <= NAME_COLUMN; k++) {
        int found = 0;
        for (size_t i = 0; i < sheet->count; i++)
            if (has_heading(sheet->cells[i], headings[k])) reader->column[k] = i + 1, found++;
        if (found > 1 || (!found && k < reader->axes))
            return BAD_INPUT(err, sheet->at, "give each coordinate one column", "the heading `%s` is %s",
                             headings[k], found ? "repeated" : "missing");
        if (k < reader->axes) spreadsheet_declare(sheet, reader->column[k] - 1, COLUMN_NUMBER);
    }
    return TETMC_OK;
}

static tetmc_status take_row(void *user, Spreadsheet *sheet, tetmc_error *err) {
    TableReader *reader = user;
    for (size_t i = sheet->heading_count; i < sheet->count; i++)
        if (*sheet->cells[i])
            return BAD_INPUT(err, sheet->at, "write numbers with decimal points",
                             "the row has more cells than there are headings");
    ListedPoint point = {.is_index = reader->is_index, .at = sheet->at};
    CellValue cell;
    for (int k = 0; k < reader->axes && k < 3; k++) {
        TRY(spreadsheet_value(sheet, reader->column[k] - 1, &cell, err));
        if (!*cell.text) return BAD_INPUT(err, sheet->at, "give it one", "`%s` has no value", headings[k]);
        TRY(quantity_parse((GivenValue){headings[k], cell.text, sheet->at},
                           reader->is_index ? QUANTITY_PLAIN : QUANTITY_LENGTH, 1, 1, &point.position.axis[k],
                           NULL, err));
    }
    const size_t named = reader->column[NAME_COLUMN];
    return point_list_add(reader->list, point, named ? spreadsheet_cell(sheet, named - 1) : "", err);
}

static tetmc_status read_table(TableReader *reader, Spreadsheet *sheet, const char *path, tetmc_error *err) {
    static const char *const remedy = "write CSV with the headings x,y,z and a row for each point";
    const size_t before = reader->list->count;
    TRY(spreadsheet_open(sheet, path, MOST_TABLE_BYTES, starts_table, NULL, err));
    if (!sheet->count) return BAD_INPUT(err, IN_FILE(path), remedy, "the table has no heading `x`");
    TRY(take_headings(reader, sheet, err));
    TRY(spreadsheet_rows(sheet, take_row, reader, err));
    return reader->list->count > before ? TETMC_OK
                                        : BAD_INPUT(err, IN_FILE(path), remedy, "the table has no points");
}

tetmc_status point_list_read(PointList *list, const char *path, int axes, bool is_index, tetmc_error *err) {
    Spreadsheet sheet;
    TableReader reader = {.list = list, .axes = axes, .is_index = is_index};
    const tetmc_status status = read_table(&reader, &sheet, path, err);
    spreadsheet_close(&sheet);
    return status;
}
