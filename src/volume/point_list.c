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
    size_t width;     /* Of the row of headings; 0 until that is read. */
    size_t column[4]; /* Of each heading, counted from 1; 0 where it is absent. */
} TableReader;

static bool has_heading(const char *cell, const char *heading) {
    const size_t length = strlen(heading);
    return strncasecmp(cell, heading, length) == 0 && (!cell[length] || strcmp(cell + length, " (mm)") == 0);
}

static bool starts_table(const char *cell) { return has_heading(cell, "x"); }

static tetmc_status take_headings(TableReader *reader, const SpreadsheetRow *row, tetmc_error *err) {
    reader->width = row->count;
    for (int k = 0; k <= NAME_COLUMN; k++) {
        int found = 0;
        for (size_t i = 0; i < row->count; i++)
            if (has_heading(row->cells[i], headings[k])) reader->column[k] = i + 1, found++;
        if (found > 1 || (!found && k < reader->axes))
            return BAD_INPUT(err, row->at, "give each coordinate one column", "the heading `%s` is %s",
                             headings[k], found ? "repeated" : "missing");
    }
    return TETMC_OK;
}

static char *cell_under(const TableReader *reader, const SpreadsheetRow *row, int heading) {
    static char absent[1];
    const size_t column = reader->column[heading];
    return column && column <= row->count ? row->cells[column - 1] : absent;
}

static tetmc_status take_row(void *user, const SpreadsheetRow *row, tetmc_error *err) {
    TableReader *reader = user;
    if (!reader->width) return take_headings(reader, row, err);
    for (size_t i = reader->width; i < row->count; i++)
        if (*row->cells[i])
            return BAD_INPUT(err, row->at, "write numbers with decimal points",
                             "the row has more cells than there are headings");
    ListedPoint point = {.is_index = reader->is_index, .at = row->at};
    for (int k = 0; k < reader->axes && k < 3; k++) {
        char *cell = cell_under(reader, row, k), *comma = strchr(cell, ',');
        const size_t decimals = comma ? strspn(comma + 1, "0123456789") : 0;
        if (decimals == 3)
            return BAD_INPUT(err, row->at, "write numbers with decimal points",
                             "the comma in `%.40s` may mark decimals or thousands", cell);
        if (decimals) *comma = '.';
        TRY(quantity_parse((GivenValue){headings[k], cell, row->at},
                           reader->is_index ? QUANTITY_PLAIN : QUANTITY_LENGTH, 1, 1, &point.position.axis[k],
                           NULL, err));
    }
    return point_list_add(reader->list, point, cell_under(reader, row, NAME_COLUMN), err);
}

tetmc_status point_list_read(PointList *list, const char *path, int axes, bool is_index, tetmc_error *err) {
    char *text = NULL;
    TRY(text_read_file(path, MOST_TABLE_BYTES, &text, err));
    const size_t before = list->count;
    TableReader reader = {.list = list, .axes = axes, .is_index = is_index};
    const tetmc_status status = spreadsheet_parse(text, path, starts_table, take_row, &reader, err);
    free(text);
    if (status != TETMC_OK || list->count > before) return status;
    return BAD_INPUT(err, IN_FILE(path), "write CSV with the headings x,y,z and a row for each point",
                     "the table has no %s", reader.width ? "points" : "heading `x`");
}
