#include "scene/profile_table.h"

#include "base/memory.h"
#include "base/quantity.h"
#include "base/text.h"
#include "formats/spreadsheet.h"
#include "transport/portable.h"

#include <ctype.h>
#include <string.h>

enum { MAX_FILE_BYTES = 1 << 22 };

static tetmc_status append(ProfileTable *table, const double pair[2], Location at, tetmc_error *err) {
    ProfileRow *rows = table->rows;
    const size_t index = table->count++;
    rows[index] = (ProfileRow){pair[0], pair[1]};
    if (!(fabs(pair[0]) <= 1e15 && pair[1] >= 0 && pair[1] <= 1e100))
        return BAD_INPUT(err, at, "give finite numbers, and intensities of 0 or more, not in dB",
                         "the profile has the intensity %g at %g", pair[1], pair[0]);
    if (index == 0) return TETMC_OK;
    const double step = pair[0] - rows[index - 1].place;
    if (step != 0 && (step > 0) == (rows[1].place > rows[0].place)) return TETMC_OK;
    return BAD_INPUT(err, at, "sort the rows by their first number, and give each place once",
                     "%g is out of order in the profile", pair[0]);
}

static tetmc_status finish(ProfileTable *table, Location at, tetmc_error *err) {
    if (table->count < 2)
        return BAD_INPUT(err, at, "give lines of an angle or a distance, and an intensity",
                         "the profile has fewer than two rows");
    if (table->rows[0].place < table->rows[1].place) return TETMC_OK;
    for (ProfileRow *a = table->rows, *b = a + table->count - 1; a < b; a++, b--) {
        const ProfileRow first = *a;
        *a = *b;
        *b = first;
    }
    return TETMC_OK;
}

/* Whether the line above the numbers is a heading such as "Intensity, Angle (°)". Read the other way round,
 * intensities in percent would pass for angles. */
static bool intensity_comes_first(const Spreadsheet *sheet) {
    static const char *const places[] = {"angle", "theta", "deg", "distance", "position"};
    const char *end = sheet->text.cursor;
    while (end > sheet->text.bytes && strchr(" \t\r\n,;\"", end[-1])) end--;
    const char *start = end;
    while (start > sheet->text.bytes && start[-1] != '\n') start--;
    char first[256];
    snprintf(first, sizeof first, "%.*s", (int)(end - start), start);
    for (char *c = first; *c; c++) *c = (char)tolower((unsigned char)*c);
    char *second = first + strcspn(first, ",;\t");
    if (!*second) return false;
    *second++ = '\0';
    second += strspn(second, " \t\"");
    bool place_is_second = false;
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (strstr(first, places[i])) return false;
        place_is_second |= strncmp(second, places[i], strlen(places[i])) == 0;
    }
    return place_is_second && (strstr(first, "intensity") || strstr(first, "power"));
}

typedef struct {
    ProfileTable *table;
    bool is_swapped;
} Reader;

/* The two numbers may share a cell. */
static tetmc_status take_row(void *user, Spreadsheet *sheet, tetmc_error *err) {
    const Reader *reader = user;
    CellValue cells[2];
    char both[sizeof cells + 2];
    double pair[2];
    for (size_t column = 2; column < sheet->count; column++)
        if (*spreadsheet_cell(sheet, column))
            return BAD_INPUT(err, sheet->at, "give one place and one intensity, and decimals with a point",
                             "the row has more than two cells");
    for (size_t column = 0; column < 2; column++) TRY(spreadsheet_value(sheet, column, &cells[column], err));
    snprintf(both, sizeof both, "%s %s", cells[0].text, cells[1].text);
    TRY(quantity_parse((GivenValue){"place and intensity", text_trim(both), sheet->at}, QUANTITY_PLAIN, 2, 2,
                       pair, NULL, err));
    const double ordered[2] = {pair[reader->is_swapped], pair[!reader->is_swapped]};
    return append(reader->table, ordered, sheet->at, err);
}

tetmc_status profile_table_read(const char *path, ProfileTable *table, tetmc_error *err) {
    Spreadsheet sheet;
    *table = (ProfileTable){0};
    tetmc_status status = spreadsheet_open_numbers(&sheet, path, MAX_FILE_BYTES, err);
    /* No row is shorter than "0 1\n". */
    if (status == TETMC_OK) status = ALLOCATE(table->rows, scanner_bytes_left(&sheet.text) / 4 + 2, err);
    if (status == TETMC_OK)
        status = spreadsheet_rows(&sheet, take_row, &(Reader){table, intensity_comes_first(&sheet)}, err);
    spreadsheet_close(&sheet);
    return status == TETMC_OK ? finish(table, IN_FILE(path), err) : status;
}

tetmc_status profile_table_of_numbers(NumberTable given, Location at, ProfileTable *table, tetmc_error *err) {
    *table = (ProfileTable){0};
    if (given.columns != 2)
        return BAD_INPUT(err, at, "give rows of an angle or a distance, and an intensity",
                         "the profile has %zu columns", given.columns);
    TRY(ALLOCATE(table->rows, given.rows, err));
    for (size_t i = 0; i < given.rows; i++)
        TRY(append(table, given.values + 2 * i, (Location){at.file, (long)i + 1}, err));
    return finish(table, at, err);
}

static double versine(double degrees) { return 2 * pow(sin(degrees * TETMC_PI / 360), 2); }

/* Linear in the cosine between rows, and across the axis in the angle. NaN beyond the table. */
static double intensity_at(const ProfileTable *table, double degrees) {
    size_t low = 0, high = table->count - 1;
    if (degrees < table->rows[low].place || degrees > table->rows[high].place) return NAN;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(table->rows[middle].place <= degrees ? &low : &high) = middle;
    }
    const ProfileRow a = table->rows[low], b = table->rows[high];
    const double span = versine(b.place) - versine(a.place);
    const double share = a.place * b.place < 0 || span == 0 ? (degrees - a.place) / (b.place - a.place)
                                                            : (versine(degrees) - versine(a.place)) / span;
    return fmax(0, a.intensity + share * (b.intensity - a.intensity));
}

static int by_place(const void *a, const void *b) {
    const double difference = ((const ProfileRow *)a)->place - ((const ProfileRow *)b)->place;
    return (difference > 0) - (difference < 0);
}

tetmc_status profile_table_fold_angles(ProfileTable *table, Location at, tetmc_error *err) {
    const double first = table->rows[0].place, last = table->rows[table->count - 1].place;
    if (first < -180 || last > 180)
        return BAD_INPUT(err, at, "give degrees from the axis, within -180 to 180",
                         "the profile has the angle %g", last > 180 ? last : first);
    ProfileRow *folded = NULL;
    TRY(ALLOCATE(folded, table->count + 1, err));
    /* The spare row is the axis itself. */
    const size_t count = table->count + (first < 0 && last > 0);
    for (size_t i = 0; i < count; i++) {
        const double degrees = i < table->count ? fabs(table->rows[i].place) : 0;
        const double right = intensity_at(table, degrees), left = intensity_at(table, -degrees);
        folded[i] = (ProfileRow){versine(degrees), isnan(left)    ? right
                                                   : isnan(right) ? left
                                                                  : (left + right) / 2};
    }
    qsort(folded, count, sizeof *folded, by_place);
    free(table->rows);
    *table = (ProfileTable){folded, count};
    return TETMC_OK;
}
