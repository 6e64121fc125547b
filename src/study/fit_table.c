#include "study/fit_table.h"

#include "base/input_files.h"
#include "base/memory.h"
#include "base/text.h"
#include "study/fit_kinds.h"

#include <jansson.h>

enum { MAX_DATA_BYTES = 16000000 };

typedef struct {
    FitTable *table;
    const tetmc_config *config;
    char *folder;
    json_t *points; /* The number of each, by the text of its keys. */
    size_t key_sources[MAX_SPREADSHEET_COLUMNS];
    bool is_headed[MAX_SPREADSHEET_COLUMNS];
} DataReader;

tetmc_status fit_csv_open(tetmc_csv csv, bool (*is_heading)(const char *cell), const tetmc_log *log,
                          Spreadsheet *sheet, tetmc_error *err) {
    *sheet = (Spreadsheet){0};
    if (csv.text)
        return spreadsheet_open_text(sheet, csv.text, csv.name, MAX_DATA_BYTES, is_heading, log, err);
    TRY(input_files_note(csv.name, err));
    return spreadsheet_open(sheet, csv.name, MAX_DATA_BYTES, is_heading, log, err);
}

/* A misspelt reading counts, so that it is refused by name; a title that mentions one does not. */
static bool starts_data(const char *cell) {
    static const char *const roots[] = {"fractions.", "escaped_by_side.", "regions.",
                                        "detectors.", "sources.",         "emission."};
    for (size_t i = 0; i < COUNT_OF(roots); i++)
        if (strncasecmp(cell, roots[i], strlen(roots[i])) == 0) return true;
    return axis_names_section(cell);
}

static int find_column(const FitTable *table, const char *name, size_t length) {
    for (int i = 0; i < table->column_count; i++) {
        const char *other = table->columns[i].heading.name;
        if (strlen(other) == length && strncasecmp(other, name, length) == 0) return i;
    }
    return -1;
}

/* NAME.error belongs to NAME, and a bare `error` to the column before it. */
static tetmc_status pair_errors(FitTable *table, Location at, tetmc_error *err) {
    for (int i = 0; i < table->column_count; i++) {
        TableColumn *column = &table->columns[i];
        const char *name = column->heading.name, *dot = strrchr(name, '.');
        column->is_error = strcasecmp(dot ? dot + 1 : name, "error") == 0;
        if ((dot || !column->is_error) && find_column(table, name, strlen(name)) != i)
            return BAD_INPUT(err, at, "put repeated measurements in rows of their own",
                             "two columns are headed `%s`", name);
        if (!column->is_error) continue;
        const int owner = dot ? find_column(table, name, (size_t)(dot - name)) : i - 1;
        TableColumn *values = owner < 0 ? NULL : &table->columns[owner];
        if (!values || values->is_error || values->errors >= 0 || reading_kind_of_axis(values->heading.name))
            return BAD_INPUT(err, at, "head each column of errors as its reading is, with .error added",
                             "the errors under `%s` belong to no column of values", name);
        if (*values->heading.unit && !*column->heading.unit)
            memcpy(column->heading.unit, values->heading.unit, sizeof column->heading.unit);
        values->errors = i;
    }
    return TETMC_OK;
}

static tetmc_status choose_columns(FitTable *table, const char *const *use, Location at, tetmc_error *err) {
    for (TableColumn *column = table->columns; column < table->columns + table->column_count; column++)
        column->is_used = !use || !*use || reading_kind_of_axis(column->heading.name);
    for (; use && *use; use++) {
        const Heading heading = spreadsheet_heading(*use);
        const int index = find_column(table, heading.name, strlen(heading.name));
        if (index < 0 || table->columns[index].is_error) {
            Suggestion suggestion = {.typed = *use};
            for (int i = 0; i < table->column_count; i++)
                if (!table->columns[i].is_error)
                    suggestion_offer(&suggestion, table->columns[i].heading.name);
            return BAD_INPUT(err, at, suggestion_remedy(&suggestion),
                             "no column of readings is headed `%.200s`", *use);
        }
        table->columns[index].is_used = true;
        if (table->columns[index].errors >= 0) table->columns[table->columns[index].errors].is_used = true;
    }
    return TETMC_OK;
}

static tetmc_status take_headings(DataReader *reader, Spreadsheet *sheet, const char *const *use,
                                  tetmc_error *err) {
    FitTable *table = reader->table;
    table->heading_line = sheet->at.line;
    TRY(ALLOCATE(table->columns, sheet->count, err));
    for (size_t i = 0; i < sheet->count; i++) {
        const Heading heading = spreadsheet_heading(sheet->cells[i]);
        reader->is_headed[i] = *sheet->cells[i];
        if (!reader->is_headed[i]) continue;
        if (!axis_names_section(heading.name)) {
            table->columns[table->column_count++] = (TableColumn){heading, i, .errors = -1};
            continue;
        }
        reader->key_sources[table->keys.column_count] = i;
        TRY(axis_add_column(&table->keys, heading.name, true, sheet->at, err));
        spreadsheet_declare(sheet, i, axis_last_column_kind(&table->keys));
    }
    TRY(pair_errors(table, sheet->at, err));
    TRY(choose_columns(table, use, sheet->at, err));
    for (const TableColumn *column = table->columns; column < table->columns + table->column_count;
         column++) {
        const char *name = column->heading.name, *dot = strrchr(name, '.');
        const bool is_text =
            dot ? strcasecmp(dot, ".name") == 0 : !column->is_error && !reading_kind_of_axis(name);
        if (!column->is_used || is_text) continue;
        spreadsheet_declare(sheet, column->source, COLUMN_NUMBER);
        memcpy(sheet->columns[column->source].unit, column->heading.unit, sizeof column->heading.unit);
    }
    return TETMC_OK;
}

static tetmc_status find_point(DataReader *reader, Spreadsheet *sheet, size_t *point, tetmc_error *err) {
    Axis *keys = &reader->table->keys;
    char *text = NULL;
    size_t size = 0;
    FILE *stream = open_memstream(&text, &size);
    if (!stream) return OUT_OF_MEMORY(err);
    for (size_t i = 0; i < keys->column_count; i++)
        fprintf(stream, "%s\n", spreadsheet_cell(sheet, reader->key_sources[i]));
    if (!text_close_stream(stream, &text)) return OUT_OF_MEMORY(err);
    const json_t *known = json_object_get(reader->points, text);
    *point = known ? (size_t)json_integer_value(known) : reader->table->point_count++;
    const bool noted =
        known || json_object_set_new_nocheck(reader->points, text, json_integer((json_int_t)*point)) == 0;
    free(text);
    for (size_t i = 0; !known && i < keys->column_count; i++) {
        CellValue cell;
        TRY(spreadsheet_value(sheet, reader->key_sources[i], &cell, err));
        TRY(axis_add_cell(keys, reader->config, cell.text, sheet->at, reader->folder, err));
    }
    return noted ? TETMC_OK : OUT_OF_MEMORY(err);
}

/* As spreadsheets, R and NumPy mark a value that was not measured. */
static bool is_missing(const char *cell) {
    return !*cell || strcmp(cell, "NA") == 0 || strcmp(cell, "#N/A") == 0 || strcasecmp(cell, "nan") == 0;
}

static tetmc_status take_row(void *user, Spreadsheet *sheet, tetmc_error *err) {
    DataReader *reader = user;
    FitTable *table = reader->table;
    if (table->row_count == MAX_FIT_ROWS)
        return BAD_INPUT(err, sheet->at, "average neighbouring rows", "the data have more than %d rows",
                         MAX_FIT_ROWS);
    /* R and pandas number the rows in a first column that has no heading. */
    for (size_t i = 1; i < sheet->count; i++)
        if (!reader->is_headed[i] && *sheet->cells[i])
            return BAD_INPUT(err, sheet->at, "give its column a heading, or quote a value that holds a comma",
                             "`%.80s` in column %zu has no heading", sheet->cells[i], i + 1);
    TableRow *row = &table->rows[table->row_count++];
    row->line = sheet->at.line;
    TRY(find_point(reader, sheet, &row->point, err));
    row->cells = memory_zeroed((size_t)table->column_count, sizeof(char *));
    if (!row->cells) return OUT_OF_MEMORY(err);
    for (int i = 0; i < table->column_count; i++) {
        const TableColumn *column = &table->columns[i];
        if (!column->is_used || is_missing(spreadsheet_cell(sheet, column->source))) continue;
        CellValue cell;
        TRY(spreadsheet_value(sheet, column->source, &cell, err));
        row->cells[i] = strdup(cell.text);
        if (!row->cells[i]) return OUT_OF_MEMORY(err);
    }
    return TETMC_OK;
}

static tetmc_status read_sheet(DataReader *reader, Spreadsheet *sheet, const char *const *use,
                               tetmc_error *err) {
    FitTable *table = reader->table;
    if (!reader->folder || !reader->points) return OUT_OF_MEMORY(err);
    if (!sheet->count)
        return BAD_INPUT(
            err, IN_FILE(table->name),
            "head the columns as a sweep does, such as escaped_by_side.zmin or detectors.NAME.power",
            "no column names a reading");
    TRY(take_headings(reader, sheet, use, err));
    TRY(ALLOCATE(table->rows, MAX_FIT_ROWS, err));
    TRY(spreadsheet_rows(sheet, take_row, reader, err));
    if (table->row_count) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(table->name), "add the measurements", "the data have headings but no rows");
}

tetmc_status fit_table_read(tetmc_csv csv, const char *const *use, const tetmc_config *config,
                            const tetmc_log *log, FitTable *table, tetmc_error *err) {
    *table = (FitTable){.name = csv.name};
    DataReader reader = {.table = table,
                         .config = config,
                         .folder = csv.text ? strdup(".") : config_folder_of(csv.name),
                         .points = json_object()};
    Spreadsheet sheet;
    tetmc_status status = fit_csv_open(csv, starts_data, log, &sheet, err);
    if (status == TETMC_OK) status = read_sheet(&reader, &sheet, use, err);
    spreadsheet_close(&sheet);
    json_decref(reader.points);
    free(reader.folder);
    return status;
}

void fit_table_free(FitTable *table) {
    for (size_t row = 0; row < table->row_count; row++) {
        for (int i = 0; table->rows[row].cells && i < table->column_count; i++)
            free(table->rows[row].cells[i]);
        free((void *)table->rows[row].cells);
    }
    axis_free(&table->keys);
    free(table->rows);
    free(table->columns);
}
