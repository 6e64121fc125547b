#include "formats/spreadsheet.h"

#include "base/memory.h"
#include "base/text.h"

#include <csv.h>
#include <string.h>

typedef struct {
    char *cells[MAX_SPREADSHEET_COLUMNS];
    SpreadsheetRow row;
    bool row_is_open;
    RowVisitor visit;
    void *user;
    tetmc_status status;
    tetmc_error *err;
} Parser;

static void take_cell(void *bytes, size_t size, void *user) {
    Parser *parser = user;
    if (parser->status != TETMC_OK) return;
    char empty[1] = "", *text = size ? bytes : empty;
    for (char *c = text; *c; c++)
        if (*c == '\r' || *c == '\n') *c = ' ';
    text = text_trim(text);
    if (parser->row.count == MAX_SPREADSHEET_COLUMNS) {
        if (*text)
            parser->status = BAD_INPUT(parser->err, parser->row.at, "remove some",
                                       "the table has more than %d columns", MAX_SPREADSHEET_COLUMNS);
    } else if (!(parser->cells[parser->row.count++] = strdup(text))) {
        parser->status = OUT_OF_MEMORY(parser->err);
    }
}

static void take_row(int terminator, void *user) {
    (void)terminator;
    Parser *parser = user;
    bool filled = false;
    for (size_t i = 0; i < parser->row.count && parser->status == TETMC_OK; i++)
        filled = filled || *parser->cells[i];
    if (filled) parser->status = parser->visit(parser->user, &parser->row, parser->err);
    while (parser->row.count) free(parser->cells[--parser->row.count]);
    parser->row_is_open = false;
}

/* With its ending. */
static size_t line_length(const char *text) {
    size_t length = strcspn(text, "\r\n");
    if (text[length] == '\r') length++;
    return length + (text[length] == '\n');
}

/* Not every #: a spreadsheet writes its errors as #N/A or #REF!, and those rows must not vanish. */
static bool is_comment(const char *line) { return *line == '#' && strchr(" #\r\n", line[1]); }

/* libcsv is fed a line at a time, so that each row knows where it starts. */
static tetmc_status parse_rows(const char *text, const char *end, char delimiter, Location at,
                               RowVisitor visit, void *user, tetmc_error *err) {
    Parser parser = {.visit = visit, .user = user, .err = err};
    parser.row = (SpreadsheetRow){parser.cells, 0, at};
    struct csv_parser csv;
    csv_init(&csv, CSV_APPEND_NULL | CSV_REPALL_NL);
    csv_set_delim(&csv, (unsigned char)delimiter);
    csv_set_blk_size(&csv, 1 << 16);
    for (size_t length = 0; text < end && parser.status == TETMC_OK; text += length, at.line++) {
        length = line_length(text);
        if (!parser.row_is_open && is_comment(text)) continue;
        if (!parser.row_is_open) parser.row.at = at;
        parser.row_is_open = true;
        if (csv_parse(&csv, text, length, take_cell, take_row, &parser) != length)
            parser.status = OUT_OF_MEMORY(err);
    }
    /* Strict only now: a stray quote inside a cell is harmless, but an open one has swallowed rows. */
    csv_set_opts(&csv, (unsigned char)(csv_get_opts(&csv) | CSV_STRICT | CSV_STRICT_FINI));
    if (csv_fini(&csv, take_cell, take_row, &parser) != 0 && parser.status == TETMC_OK)
        parser.status = BAD_INPUT(err, parser.row.at, "close it", "a quote in this row is never closed");
    while (parser.row.count) free(parser.cells[--parser.row.count]);
    csv_free(&csv);
    return parser.status;
}

/* A single column gets semicolons, so that a decimal comma does not split its cells. */
static char delimiter_of(const char *line) {
    bool quoted = false, has_comma = false;
    for (; *line && *line != '\r' && *line != '\n'; line++) {
        if (*line == '"') quoted = !quoted;
        if (!quoted && (*line == ';' || (*line == '\t' && !has_comma))) return *line;
        has_comma = has_comma || (!quoted && *line == ',');
    }
    return has_comma ? ',' : ';';
}

typedef struct {
    bool (*is_heading)(const char *cell);
    bool found;
} HeadingSearch;

static tetmc_status look_for_heading(void *user, const SpreadsheetRow *row, tetmc_error *err) {
    (void)err;
    HeadingSearch *search = user;
    for (size_t i = 0; i < row->count; i++)
        search->found = search->found || search->is_heading(row->cells[i]);
    return TETMC_OK;
}

tetmc_status spreadsheet_parse(const char *text, const char *name, bool (*is_heading)(const char *cell),
                               RowVisitor visit, void *user, tetmc_error *err) {
    enum { MOST_TITLE_LINES = 1000 };
    HeadingSearch search = {is_heading, false};
    Location at = {name, 1};
    for (text = text_after_bom(text); *text && at.line <= MOST_TITLE_LINES;
         text += line_length(text), at.line++) {
        const char delimiter = delimiter_of(text);
        parse_rows(text, text + line_length(text), delimiter, at, look_for_heading, &search, NULL);
        if (search.found) return parse_rows(text, text + strlen(text), delimiter, at, visit, user, err);
    }
    return TETMC_OK;
}
