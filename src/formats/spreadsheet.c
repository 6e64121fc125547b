#include "formats/spreadsheet.h"

#include "base/memory.h"
#include "base/quantity.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

Heading spreadsheet_heading(const char *cell) {
    Heading heading = {0};
    size_t length = strlen(cell);
    const char *open =
        length && strchr(")]", cell[length - 1]) ? strrchr(cell, cell[length - 1] == ')' ? '(' : '[') : NULL;
    if (open) {
        snprintf(heading.unit, sizeof heading.unit, "%.*s", (int)strlen(open) - 2, open + 1);
        length = (size_t)(open - cell);
    }
    snprintf(heading.name, sizeof heading.name, "%.*s", (int)length, cell);
    text_trim(heading.name);
    return heading;
}

/* Commas may be decimal ones, so they part the cells only where nothing else does. A tab beside a comma, or
 * at the end of the line, is padding. The result is 0 for a single column. */
static char delimiter_of(const Scanner *line) {
    bool quoted = false, has_comma = false, has_tab = false;
    for (const char *c = line->cursor; c < line->end && (quoted || *c != '\n'); c++) {
        if (*c == '"' && (quoted || c == line->cursor || !isalnum((unsigned char)c[-1]))) quoted = !quoted;
        if (quoted) continue;
        if (*c == ';' && !has_tab) return ';';
        const bool pads = has_comma && (strchr(", \t", c[-1]) || c + 1 == line->end || strchr(",\r\n", c[1]));
        has_tab = has_tab || (*c == '\t' && !pads);
        has_comma = has_comma || *c == ',';
    }
    return (char)(has_tab ? '\t' : has_comma ? ',' : '\0');
}

/* Makes the cells from the cursor of `text` on the current row. It has none if they are all empty. */
static tetmc_status split_row(Spreadsheet *sheet, Scanner *text, char delimiter, tetmc_error *err) {
    sheet->count = 0;
    sheet->at = text->at;
    bool filled = false, is_last = false;
    for (char *room = sheet->row_bytes; !is_last;) {
        /* A single column may still end in the semicolons of empty ones. */
        TRY(scanner_cell(text, (char)(delimiter ? delimiter : ';'), room, &is_last, err));
        char *cell = text_trim(room);
        room = cell + strlen(cell) + 1;
        filled = filled || *cell;
        if (sheet->count < MAX_SPREADSHEET_COLUMNS)
            sheet->cells[sheet->count++] = cell;
        else if (*cell)
            return BAD_INPUT(err, sheet->at, "remove some", "the table has more than %d columns",
                             MAX_SPREADSHEET_COLUMNS);
    }
    if (!filled) sheet->count = 0;
    return TETMC_OK;
}

/* The angles of a data sheet are often copied with their signs, as in 30°. */
static void drop_degree_signs(char *cell) {
    static const char sign[] = "°";
    for (char *found = cell;
         (found = strstr(found, sign)) && found > cell && isdigit((unsigned char)found[-1]);)
        memmove(found, found + strlen(sign), strlen(found + strlen(sign)) + 1);
}

static tetmc_status split_typed_line(Spreadsheet *sheet, Scanner line, tetmc_error *err) {
    line.end = line.cursor + strcspn(line.cursor, "#\n");
    while (line.cursor < line.end && isblank((unsigned char)*line.cursor)) line.cursor++;
    sheet->notation.delimiter = delimiter_of(&line);
    TRY(split_row(sheet, &line, sheet->notation.delimiter, err));
    for (size_t i = 0; i < sheet->count; i++) drop_degree_signs(sheet->cells[i]);
    return TETMC_OK;
}

/* Not every #: a spreadsheet writes its errors as #N/A or #REF!, and those rows must not vanish. */
static bool is_comment(const char *line) { return *line == '#' && strchr(" #\r\n", line[1]); }

/* Reads the next row that is not empty; it has no cells at the end of the file. */
static tetmc_status next_row(Spreadsheet *sheet, tetmc_error *err) {
    Scanner *text = &sheet->text;
    for (sheet->count = 0; !sheet->count && scanner_bytes_left(text); scanner_skip_line(text)) {
        if (!sheet->heading_count)
            TRY(split_typed_line(sheet, *text, err));
        else if (!is_comment(text->cursor))
            TRY(split_row(sheet, text, sheet->notation.delimiter, err));
    }
    return TETMC_OK;
}

static tetmc_status open_text(Spreadsheet *sheet, const char *path, size_t limit, tetmc_error *err) {
    *sheet = (Spreadsheet){0};
    TRY(scanner_open_typed(&sheet->text, path, limit, err));
    return ALLOCATE(sheet->row_bytes, scanner_bytes_left(&sheet->text) + 1, err);
}

static tetmc_status find_headings(Spreadsheet *sheet, bool (*is_heading)(const char *cell),
                                  const tetmc_log *log, tetmc_error *err) {
    sheet->log = log;
    for (; scanner_bytes_left(&sheet->text); scanner_skip_line(&sheet->text)) {
        /* A title need not be CSV, so each line gets a try of its own. */
        Scanner trial = sheet->text;
        if (is_comment(trial.cursor)) continue;
        sheet->notation.delimiter = delimiter_of(&trial);
        const tetmc_status status = split_row(sheet, &trial, sheet->notation.delimiter, err);
        for (size_t i = 0; i < sheet->count; i++) {
            if (!is_heading(sheet->cells[i])) continue;
            sheet->heading_count = sheet->count;
            sheet->text = trial;
            scanner_skip_line(&sheet->text);
            return status;
        }
    }
    sheet->count = 0;
    return TETMC_OK;
}

tetmc_status spreadsheet_open(Spreadsheet *sheet, const char *path, size_t limit,
                              bool (*is_heading)(const char *cell), const tetmc_log *log, tetmc_error *err) {
    TRY(open_text(sheet, path, limit, err));
    return find_headings(sheet, is_heading, log, err);
}

tetmc_status spreadsheet_open_text(Spreadsheet *sheet, const char *text, const char *name, size_t limit,
                                   bool (*is_heading)(const char *cell), const tetmc_log *log,
                                   tetmc_error *err) {
    *sheet = (Spreadsheet){0};
    const size_t length = strnlen(text, limit + 1);
    if (length > limit)
        return BAD_INPUT(err, IN_FILE(name), "give fewer rows", "the table has more than %zu bytes", limit);
    char *bytes = strdup(text);
    if (!bytes) return OUT_OF_MEMORY(err);
    sheet->text = (Scanner){{name, 1}, text_after_bom(bytes), bytes + length, bytes, .keeps_commas = true};
    TRY(ALLOCATE(sheet->row_bytes, length + 1, err));
    return find_headings(sheet, is_heading, log, err);
}

/* In any notation that the later rows may have, or else a leading −90 or (90) would pass for a title. */
static bool is_bare_numbers(const char *cell) {
    if (strcasecmp(cell, "nan") == 0) return true;
    CellValue plain;
    if (notation_rewrite(&(Notation){0}, cell, COLUMN_LIST, NOWHERE, &plain, NULL) == TETMC_OK)
        cell = plain.text;
    return isdigit((unsigned char)cell[strspn(cell, "+-.")]) && !quantity_first_unit(cell);
}

tetmc_status spreadsheet_open_numbers(Spreadsheet *sheet, const char *path, size_t limit, tetmc_error *err) {
    TRY(open_text(sheet, path, limit, err));
    for (size_t i = 0; i < MAX_SPREADSHEET_COLUMNS; i++) sheet->columns[i].kind = COLUMN_NUMBER;
    for (; scanner_bytes_left(&sheet->text); scanner_skip_line(&sheet->text))
        if (split_typed_line(sheet, sheet->text, NULL) == TETMC_OK && sheet->count &&
            is_bare_numbers(sheet->cells[0]))
            break;
    /* Spreadsheets part cells by semicolons where decimals have commas. */
    sheet->notation.presumes_commas = sheet->notation.delimiter == ';';
    return TETMC_OK;
}

void spreadsheet_close(Spreadsheet *sheet) {
    scanner_close(&sheet->text);
    free(sheet->row_bytes);
}

void spreadsheet_declare(Spreadsheet *sheet, size_t column, ColumnKind kind) {
    const Heading heading = spreadsheet_heading(sheet->cells[column]);
    sheet->columns[column].kind = kind;
    if (kind != COLUMN_TEXT && kind != COLUMN_LABEL)
        memcpy(sheet->columns[column].unit, heading.unit, sizeof heading.unit);
}

static tetmc_status visit_rows(Spreadsheet *sheet, RowVisitor visit, void *user, tetmc_error *err) {
    for (;;) {
        TRY(next_row(sheet, err));
        if (!sheet->count) return TETMC_OK;
        TRY(visit(user, sheet, err));
    }
}

static tetmc_status survey_row(void *user, Spreadsheet *sheet, tetmc_error *err) {
    (void)user, (void)err;
    for (size_t i = 0; i < sheet->count; i++)
        notation_learn(&sheet->notation, sheet->cells[i], sheet->columns[i].kind);
    return TETMC_OK;
}

tetmc_status spreadsheet_rows(Spreadsheet *sheet, RowVisitor visit, void *user, tetmc_error *err) {
    const Scanner first_row = sheet->text;
    TRY(visit_rows(sheet, survey_row, NULL, err));
    sheet->text = first_row;
    return visit_rows(sheet, visit, user, err);
}

const char *spreadsheet_cell(const Spreadsheet *sheet, size_t column) {
    return column < sheet->count ? sheet->cells[column] : "";
}

tetmc_status spreadsheet_value(Spreadsheet *sheet, size_t column, CellValue *value, tetmc_error *err) {
    const char *cell = spreadsheet_cell(sheet, column), *unit = sheet->columns[column].unit;
    TRY(notation_rewrite(&sheet->notation, cell, sheet->columns[column].kind, sheet->at, value, err));
    if (value->is_in_doubt) {
        log_warn(sheet->log,
                 "%s:%ld: `%.80s` is read as `%.80s`, and others like it likewise; to leave no doubt, write "
                 "decimals with a point, thousands without a separator, and lists with spaces",
                 sheet->at.file, sheet->at.line, cell, value->text);
        sheet->log = NULL;
    }
    const size_t length = strlen(value->text);
    if (length && *unit && !quantity_first_unit(value->text))
        snprintf(value->text + length, sizeof value->text - length, " %s", unit);
    return TETMC_OK;
}
