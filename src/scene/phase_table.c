#include "scene/phase_table.h"

#include "base/memory.h"
#include "base/quantity.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 24 };

static tetmc_status check_row(const PhaseRow *row, const PhaseRow *previous, Location at, tetmc_error *err) {
    if (!(row->intensity >= 0))
        return BAD_INPUT(err, at, "give intensities, not their logarithms", "the intensity %g is negative",
                         row->intensity);
    if (previous ? !(row->degrees > previous->degrees && row->degrees <= 180) : row->degrees != 0)
        return BAD_INPUT(err, at, "list angles in degrees, rising from 0 to 180",
                         "the angle %g is out of place", row->degrees);
    return TETMC_OK;
}

static tetmc_status parse_row(char *line, Location at, const PhaseRow *previous, PhaseRow *row,
                              tetmc_error *err) {
    /* Spreadsheets part cells by semicolons where decimals have commas. */
    const bool decimal_commas = strchr(line, ';') && !strchr(line, '.');
    for (char *c = line; *c; c++) {
        if (*c == ';' || *c == '"') *c = ' ';
        if (*c == ',' && decimal_commas) *c = '.';
    }
    double values[2];
    TRY(quantity_parse((GivenValue){"angle and intensity", text_trim(line), at}, QUANTITY_PLAIN, 2, 2, values,
                       NULL, err));
    *row = (PhaseRow){values[0], values[1]};
    return check_row(row, previous, at, err);
}

/* Skips blank lines, comments after #, and the titles and headings before the first number. */
static tetmc_status parse_rows(char *text, const char *path, PhaseRow *rows, uint32_t *count,
                               tetmc_error *err) {
    Location at = {path, 0};

    for (char *rest = text + (text_after_bom(text) - text); rest;) {
        const bool ends_in_pair = strncmp(rest + strcspn(rest, "\r\n"), "\r\n", 2) == 0;
        char *line = strsep(&rest, "\r\n");
        if (ends_in_pair) rest++;
        at.line++;
        line[strcspn(line, "#")] = '\0';
        line = text_trim(line);
        if (!line[strspn(line, ",;")]) continue;
        if (*count == 0 && !isdigit((unsigned char)line[strspn(line, "\"+-.")])) continue;
        TRY(parse_row(line, at, *count ? &rows[*count - 1] : NULL, &rows[*count], err));
        ++*count;
    }
    if (*count == 0)
        return BAD_INPUT(err, IN_FILE(path), "give lines of an angle in degrees and an intensity",
                         "the phase function has no rows");
    return TETMC_OK;
}

/* Integrates a density that is linear in the cosine between rows, from 180 degrees to 0. */
static tetmc_status integrate(const char *path, PhaseTable *table, tetmc_error *err) {
    const PhaseRow *rows = table->rows;
    if (rows[table->count - 1].degrees != 180)
        return BAD_INPUT(err, IN_FILE(path), "list angles in degrees, rising from 0 to 180",
                         "the phase function ends at %g degrees", rows[table->count - 1].degrees);
    double total = 0, moment = 0, peak = rows[0].intensity;
    for (const PhaseRow *to = rows; to + 1 < rows + table->count; to++) {
        const double a = phase_row_cosine(to + 1), b = phase_row_cosine(to);
        total += (b - a) * (to[1].intensity + to->intensity) / 2;
        moment += (b - a) * (to[1].intensity * (2 * a + b) + to->intensity * (a + 2 * b)) / 6;
        peak = fmax(peak, to[1].intensity);
    }
    if (!(total > 0 && isfinite(total)))
        return BAD_INPUT(err, IN_FILE(path), "give finite intensities, some above 0",
                         "the phase function sums to %g", total);
    table->mean_cosine = moment / total;
    TRY(ALLOCATE(table->nodes, table->count, err));
    double sum = 0;
    for (uint32_t i = 0; i < table->count; i++) {
        const PhaseRow *row = &rows[table->count - 1 - i];
        if (i > 0)
            sum +=
                (phase_row_cosine(row) - phase_row_cosine(row + 1)) * (row[1].intensity + row->intensity) / 2;
        table->nodes[i] =
            (PhaseNode){(float)phase_row_cosine(row), (float)(row->intensity / peak), (float)(sum / total)};
    }
    return TETMC_OK;
}

tetmc_status phase_table_read(const char *path, PhaseTable *table, tetmc_error *err) {
    *table = (PhaseTable){0};
    char *text = NULL;

    TRY(text_read_file(path, MAX_FILE_BYTES, &text, err));
    /* A row takes at least four bytes with its line's end. */
    tetmc_status status = ALLOCATE(table->rows, strlen(text) / 4 + 2, err);
    if (status == TETMC_OK) status = parse_rows(text, path, table->rows, &table->count, err);
    if (status == TETMC_OK) status = integrate(path, table, err);

    free(text);
    return status;
}

tetmc_status phase_table_create(NumberTable given, Location at, PhaseTable *table, tetmc_error *err) {
    *table = (PhaseTable){.count = (uint32_t)given.rows};
    if (given.columns != 2)
        return BAD_INPUT(err, at, "give rows of an angle in degrees and an intensity",
                         "the phase function has %zu columns", given.columns);
    TRY(ALLOCATE(table->rows, given.rows, err));
    for (size_t i = 0; i < given.rows; i++) {
        table->rows[i] = (PhaseRow){given.values[2 * i], given.values[2 * i + 1]};
        TRY(check_row(&table->rows[i], i ? &table->rows[i - 1] : NULL, (Location){at.file, (long)i + 1},
                      err));
    }
    return integrate(at.file, table, err);
}

void phase_table_free(PhaseTable *table) {
    free(table->rows);
    free(table->nodes);
    *table = (PhaseTable){0};
}
