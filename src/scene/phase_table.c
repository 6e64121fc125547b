#include "scene/phase_table.h"

#include "base/memory.h"
#include "base/quantity.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 24 };

typedef struct {
    double degrees, intensity;
} Row;

static tetmc_status parse_row(char *line, Location at, const Row *previous, Row *row, tetmc_error *err) {
    /* Spreadsheets part cells by semicolons where decimals have commas. */
    const bool decimal_commas = strchr(line, ';') && !strchr(line, '.');
    for (char *c = line; *c; c++) {
        if (*c == ';' || *c == '"') *c = ' ';
        if (*c == ',' && decimal_commas) *c = '.';
    }
    double values[2];
    TRY(quantity_parse((GivenValue){"angle and intensity", text_trim(line), at}, QUANTITY_PLAIN, 2, 2, values,
                       NULL, err));
    *row = (Row){values[0], values[1]};
    if (row->intensity < 0)
        return BAD_INPUT(err, at, "give intensities, not their logarithms", "the intensity %g is negative",
                         row->intensity);
    if (previous ? row->degrees <= previous->degrees || row->degrees > 180 : row->degrees != 0)
        return BAD_INPUT(err, at, "list angles in degrees, rising from 0 to 180",
                         "the angle %g is out of place", row->degrees);
    return TETMC_OK;
}

/* Skips blank lines, comments after #, and the titles and headings before the first number. */
static tetmc_status parse_rows(char *text, const char *path, Row *rows, uint32_t *count, tetmc_error *err) {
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
    if (rows[*count - 1].degrees == 180) return TETMC_OK;
    return BAD_INPUT(err, IN_FILE(path), "list angles in degrees, rising from 0 to 180",
                     "the phase function ends at %g degrees", *count ? rows[*count - 1].degrees : 0.0);
}

static double row_cosine(const Row *row) { return cos(row->degrees * TETMC_PI / 180); }

/* Integrates a density that is linear in the cosine between rows, from 180 degrees to 0. */
static tetmc_status integrate(const Row *rows, const char *path, PhaseTable *table, tetmc_error *err) {
    double total = 0, moment = 0, peak = rows[0].intensity;
    for (const Row *to = rows; to + 1 < rows + table->count; to++) {
        const double a = row_cosine(to + 1), b = row_cosine(to);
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
        const Row *row = &rows[table->count - 1 - i];
        if (i > 0) sum += (row_cosine(row) - row_cosine(row + 1)) * (row[1].intensity + row->intensity) / 2;
        table->nodes[i] =
            (PhaseNode){(float)row_cosine(row), (float)(row->intensity / peak), (float)(sum / total)};
    }
    return TETMC_OK;
}

tetmc_status phase_table_read(const char *path, PhaseTable *table, tetmc_error *err) {
    *table = (PhaseTable){0};
    char *text = NULL;
    Row *rows = NULL;
    TRY(text_read_file(path, MAX_FILE_BYTES, &text, err));
    /* A row takes at least four bytes with its line's end. */
    tetmc_status status = ALLOCATE(rows, strlen(text) / 4 + 2, err);
    if (status == TETMC_OK) status = parse_rows(text, path, rows, &table->count, err);
    if (status == TETMC_OK) status = integrate(rows, path, table, err);
    free(rows);
    free(text);
    return status;
}
