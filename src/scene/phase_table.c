#include "scene/phase_table.h"

#include "base/memory.h"
#include "base/quantity.h"
#include "base/text.h"
#include "formats/spreadsheet.h"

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

/* Blanks may part the two numbers, so they are read as one list, whatever cells they are in. */
static tetmc_status take_row(void *user, Spreadsheet *sheet, tetmc_error *err) {
    PhaseTable *table = user;
    char numbers[256] = "";
    for (size_t i = 0, used = 0; i < sheet->count; i++, used = strlen(numbers)) {
        CellValue cell;
        TRY(spreadsheet_value(sheet, i, &cell, err));
        if (*cell.text &&
            snprintf(numbers + used, sizeof numbers - used, " %s", cell.text) >= (int)(sizeof numbers - used))
            return BAD_INPUT(err, sheet->at, "give an angle and an intensity", "the row is too long");
    }
    double values[2];
    TRY(quantity_parse((GivenValue){"angle and intensity", text_trim(numbers), sheet->at}, QUANTITY_PLAIN, 2,
                       2, values, NULL, err));
    PhaseRow *row = &table->rows[table->count++];
    *row = (PhaseRow){values[0], values[1]};
    return check_row(row, table->count > 1 ? row - 1 : NULL, sheet->at, err);
}

static tetmc_status read_rows(Spreadsheet *sheet, const char *path, PhaseTable *table, tetmc_error *err) {
    TRY(spreadsheet_open_numbers(sheet, path, MAX_FILE_BYTES, err));
    /* A row takes at least four bytes with its line's end. */
    TRY(ALLOCATE(table->rows, scanner_bytes_left(&sheet->text) / 4 + 2, err));
    TRY(spreadsheet_rows(sheet, take_row, table, err));
    if (table->count == 0)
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
    Spreadsheet sheet;
    tetmc_status status = read_rows(&sheet, path, table, err);
    if (status == TETMC_OK) status = integrate(path, table, err);
    spreadsheet_close(&sheet);
    return status;
}

static tetmc_status take_numbers(NumberTable given, Location at, PhaseTable *table, tetmc_error *err) {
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

tetmc_status phase_table_of_region(const RegionSettings *region, PhaseTable *table, tetmc_error *err) {
    NumberTable given;
    *table = (PhaseTable){0};
    TRY(section_table(&region->section, "phase_function", &given, err));
    return given.values ? take_numbers(given, section_place(&region->section, "phase_function"), table, err)
                        : phase_table_read(region->phase_function, table, err);
}

void phase_table_free(PhaseTable *table) {
    free(table->rows);
    free(table->nodes);
    *table = (PhaseTable){0};
}
