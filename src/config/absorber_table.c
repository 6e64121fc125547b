#include "config/absorber_table.h"

#include "base/memory.h"
#include "base/quantity.h"
#include "formats/spreadsheet.h"

#include <stdio.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 22 };

/* nm. A table in micrometres whose heading does not say so ends below this. */
#define SHORTEST_LIGHT 100

static const char headings_remedy[] =
    "head the columns `wavelength (nm)` and `mua (1/cm)` or `extinction (1/(cm M))`, with your own units";

static const char *const bare_names[] = {"mua", "mu_a", "µa", "μa", NULL};

typedef struct {
    AbsorberTable *table;
    size_t wavelength_column, value_column;
    double value_unit; /* In 1/mm or 1/(mm mol/L). */
} Reading;

static bool is_among(const char *word, const char *const *words) {
    while (*words && strcasecmp(*words, word) != 0) words++;
    return *words != NULL;
}

static bool is_wavelength_heading(const char *cell) {
    static const char *const names[] = {"wavelength", "wavelength_nm", "run.wavelength", "lambda", "λ", "nm",
                                        NULL};
    return is_among(spreadsheet_heading(cell).name, names);
}

/* Whether a heading has one of the words before its unit. */
static bool heading_has(const char *cell, const char *const *words) {
    char name[sizeof(Heading)], *rest = NULL;
    snprintf(name, sizeof name, "%.*s", (int)strcspn(cell, "(["), cell);
    static const char between[] = " '.-";
    for (const char *word = strtok_r(name, between, &rest); word; word = strtok_r(NULL, between, &rest))
        if (is_among(word, words)) return true;
    return false;
}

/* These share the absorption's unit, and often its table. */
static bool names_another_quantity(const char *cell) {
    static const char *const words[] = {"mus",        "musp",  "mu_s",  "µs",          "μs",
                                        "scattering", "error", "err",   "sd",          "std",
                                        "sem",        "stdev", "sigma", "uncertainty", NULL};
    return heading_has(cell, words);
}

/* The size of the unit in a heading's brackets, or 0 if there is none. A molar extinction is written in many
 * ways, such as 1/(cm M), M-1 cm-1 and L/(mol cm), and all of them divide by a length and a concentration. */
static double unit_of_heading(const char *cell, bool *molar) {
    static const struct {
        const char *word;
        double length, concentration; /* mm, mol/L */
    } parts[] = {{"mm", 1, 0},    {"cm", 10, 0},   {"CM", 10, 0},   {"m", 1000, 0},
                 {"M", 0, 1},     {"mol", 0, 1},   {"mM", 0, 1e-3}, {"mmol", 0, 1e-3},
                 {"uM", 0, 1e-6}, {"µM", 0, 1e-6}, {"μM", 0, 1e-6}};
    const char *bracket = strpbrk(cell, "([");
    *molar = false;
    if (!bracket) return is_among(cell, bare_names) ? 1 : 0;
    if (!strpbrk(bracket, "/-") && !strstr(bracket, "⁻¹") && !strstr(bracket, "−1")) return 0;
    char unit[64], *rest = NULL;
    snprintf(unit, sizeof unit, "%s", bracket);
    static const char *const marks[] = {"⁻¹", "−1", "·", "⋅"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        for (char *mark = unit; (mark = strstr(mark, marks[i]));) memset(mark, ' ', strlen(marks[i]));
    double length = 0, concentration = 0;
    bool has_moles = false, has_litres = false;
    static const char between[] = "()[] */^-.1";
    for (const char *word = strtok_r(unit, between, &rest); word; word = strtok_r(NULL, between, &rest)) {
        if (strcasecmp(word, "L") == 0) {
            has_litres = true;
            continue;
        }
        size_t i = 0;
        while (i < COUNT_OF(parts) && strcmp(parts[i].word, word) != 0) i++;
        if (i == COUNT_OF(parts) || (parts[i].length > 0 ? length : concentration) > 0) return 0;
        length += parts[i].length;
        concentration += parts[i].concentration;
        has_moles |= strstr(word, "mol") != NULL;
    }
    *molar = concentration > 0;
    return length > 0 && has_moles == has_litres ? 1 / (length * (*molar ? concentration : 1)) : 0;
}

static bool has_bare_mua(const Spreadsheet *sheet) {
    for (size_t i = 0; i < sheet->count; i++)
        if (is_among(sheet->cells[i], bare_names)) return true;
    return false;
}

static tetmc_status choose_columns(Spreadsheet *sheet, const char *path, Reading *reading, tetmc_error *err) {
    if (!sheet->count)
        return BAD_INPUT(err, IN_FILE(path), headings_remedy, "the absorber has no column `wavelength`");
    while (!is_wavelength_heading(sheet->cells[reading->wavelength_column])) reading->wavelength_column++;
    for (size_t i = 0; i < sheet->count; i++) {
        bool molar = false;
        const double unit =
            is_wavelength_heading(sheet->cells[i]) ? 0 : unit_of_heading(sheet->cells[i], &molar);
        /* Beside a bare `mua`, such a column leaves its unit in doubt. */
        if (unit == 0 || (names_another_quantity(sheet->cells[i]) && !has_bare_mua(sheet))) continue;
        if (reading->value_unit > 0)
            return BAD_INPUT(err, sheet->at, "give each absorber a file of its own",
                             "both `%.80s` and `%.80s` could be the absorber",
                             sheet->cells[reading->value_column], sheet->cells[i]);
        reading->value_column = i;
        reading->value_unit = unit;
        reading->table->molar = molar;
    }
    if (reading->value_unit == 0)
        return BAD_INPUT(
            err, sheet->at, headings_remedy,
            "no column has the unit of `mua` or of a molar extinction in brackets, and is absorption");
    static const char *const decadic[] = {"absorbance", "OD", "density", NULL};
    if (!reading->table->molar && heading_has(sheet->cells[reading->value_column], decadic))
        return BAD_INPUT(err, sheet->at, "head it `mua` with its unit, and give `absorber_amount = 2.303`",
                         "`%.80s` counts powers of ten, and `mua` is ln 10 times that",
                         sheet->cells[reading->value_column]);
    spreadsheet_declare(sheet, reading->wavelength_column, COLUMN_NUMBER);
    spreadsheet_declare(sheet, reading->value_column, COLUMN_NUMBER);
    *sheet->columns[reading->value_column].unit = '\0';
    return TETMC_OK;
}

static tetmc_status cell_number(Spreadsheet *sheet, size_t column, const char *name, Quantity quantity,
                                double *number, tetmc_error *err) {
    CellValue cell;
    TRY(spreadsheet_value(sheet, column, &cell, err));
    if (!*cell.text)
        return BAD_INPUT(err, sheet->at, "fill it in, or remove the row", "the row has no %s", name);
    if (cell.is_in_doubt)
        return BAD_INPUT(err, sheet->at, "write thousands without a separator, or part the cells with commas",
                         "`%.80s` is ambiguous: between semicolons a point may mark decimals or thousands",
                         spreadsheet_cell(sheet, column));
    return quantity_parse((GivenValue){name, cell.text, sheet->at}, quantity, 1, 1, number, NULL, err);
}

/* Instruments scan either way, so the rows may rise or fall, as the first two do. */
static tetmc_status add_row(AbsorberTable *table, SpectrumRow row, Location at, tetmc_error *err) {
    const SpectrumRow *rows = table->rows;
    const size_t count = table->count;
    const double step = count ? row.wavelength - rows[count - 1].wavelength : 1;
    if (!(row.wavelength > 0 && isfinite(row.wavelength) && isfinite(row.value)))
        return BAD_INPUT(err, at, "give finite numbers, and wavelengths above 0",
                         "the absorber has %g at %g nm", row.value, row.wavelength);
    if (step == 0 || (count > 1 && (step > 0) != (rows[1].wavelength > rows[0].wavelength)))
        return BAD_INPUT(err, at, "sort the rows by wavelength, and give each wavelength once",
                         "the wavelength %.9g nm is %s", row.wavelength,
                         step == 0 ? "repeated" : "out of order");
    table->rows[table->count++] = row;
    return TETMC_OK;
}

static tetmc_status take_row(void *user, Spreadsheet *sheet, tetmc_error *err) {
    const Reading *reading = user;
    SpectrumRow row;
    for (size_t i = sheet->heading_count; i < sheet->count; i++)
        if (*sheet->cells[i])
            return BAD_INPUT(err, sheet->at, "write decimals with a point, or part the cells with semicolons",
                             "the row has more cells than there are headings");
    TRY(cell_number(sheet, reading->wavelength_column, "wavelength", QUANTITY_WAVELENGTH, &row.wavelength,
                    err));
    TRY(cell_number(sheet, reading->value_column, "absorption", QUANTITY_PLAIN, &row.value, err));
    row.value *= reading->value_unit;
    return add_row(reading->table, row, sheet->at, err);
}

static tetmc_status finish(AbsorberTable *table, Location at, tetmc_error *err) {
    if (!table->count)
        return BAD_INPUT(err, at, "give a row for each wavelength", "the absorber's table has no rows");
    SpectrumRow *first = table->rows, *last = first + table->count - 1;
    if (fmax(first->wavelength, last->wavelength) < SHORTEST_LIGHT)
        return BAD_INPUT(err, at, "give them in nm, or head the column `wavelength (um)`",
                         "the absorber's wavelengths are all below %d nm", SHORTEST_LIGHT);
    for (const bool falls = first->wavelength > last->wavelength; falls && first < last; first++, last--) {
        const SpectrumRow row = *first;
        *first = *last;
        *last = row;
    }
    return TETMC_OK;
}

static tetmc_status read_rows(Spreadsheet *sheet, const char *path, AbsorberTable *table, tetmc_error *err) {
    Reading reading = {.table = table};
    TRY(spreadsheet_open(sheet, path, MAX_FILE_BYTES, is_wavelength_heading, NULL, err));
    TRY(choose_columns(sheet, path, &reading, err));
    /* A row takes at least four bytes with its line's end. */
    TRY(ALLOCATE(table->rows, scanner_bytes_left(&sheet->text) / 4 + 2, err));
    TRY(spreadsheet_rows(sheet, take_row, &reading, err));
    return finish(table, IN_FILE(path), err);
}

tetmc_status absorber_table_read(const char *path, AbsorberTable *table, tetmc_error *err) {
    *table = (AbsorberTable){0};
    Spreadsheet sheet;
    const tetmc_status status = read_rows(&sheet, path, table, err);
    spreadsheet_close(&sheet);
    return status;
}

tetmc_status absorber_table_of_numbers(NumberTable numbers, Location at, AbsorberTable *table,
                                       tetmc_error *err) {
    *table = (AbsorberTable){0};
    if (numbers.columns != 2)
        return BAD_INPUT(err, at, "give rows of a wavelength in nm and the absorption there",
                         "the absorber has %zu columns", numbers.columns);
    TRY(ALLOCATE(table->rows, numbers.rows, err));
    for (size_t i = 0; i < numbers.rows; i++)
        TRY(add_row(table, (SpectrumRow){numbers.values[2 * i], numbers.values[2 * i + 1]},
                    (Location){at.file, (long)i + 1}, err));
    return finish(table, at, err);
}

void absorber_table_free(AbsorberTable *table) {
    free(table->rows);
    *table = (AbsorberTable){0};
}
