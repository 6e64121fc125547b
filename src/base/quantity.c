#include "base/quantity.h"

#include "base/guest.h"
#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* Its size is factor * 10^exponent base units. The first of each size is the one that is written. */
typedef struct {
    const char *name;
    int exponent;
    double factor;
} Unit;

// clang-format off
static const Unit *const units[] = {
    [QUANTITY_PLAIN] = (const Unit[]){{0}},
    [QUANTITY_FRACTION] = (const Unit[]){{"%", -2, 1}, {0}},
    [QUANTITY_LENGTH] = (const Unit[]){{"mm", 0, 1}, {"nm", -6, 1}, {"um", -3, 1}, {"cm", 1, 1}, {"m", 3, 1}, {0}},
    [QUANTITY_VOLUME] = (const Unit[]){{"mm3", 0, 1}, {"um3", -9, 1}, {"cm3", 3, 1}, {"m3", 9, 1}, {0}},
    [QUANTITY_COEFFICIENT] = (const Unit[]){{"/mm", 0, 1}, {"/um", 3, 1}, {"/cm", -1, 1}, {"/m", -3, 1}, {0}},
    [QUANTITY_TIME] = (const Unit[]){{"ns", 0, 1}, {"fs", -6, 1}, {"ps", -3, 1}, {"us", 3, 1}, {"ms", 6, 1},
                                     {"s", 9, 1}, {0}},
    [QUANTITY_DURATION] = (const Unit[]){{"s", 0, 1}, {"fs", -15, 1}, {"ps", -12, 1}, {"ns", -9, 1}, {"us", -6, 1},
                                         {"ms", -3, 1}, {"min", 0, 60}, {"h", 0, 3600}, {"d", 0, 86400}, {0}},
    [QUANTITY_POWER] = (const Unit[]){{"W", 0, 1}, {"pW", -12, 1}, {"nW", -9, 1}, {"uW", -6, 1}, {"mW", -3, 1},
                                      {"kW", 3, 1}, {"MW", 6, 1}, {0}},
    [QUANTITY_ANGLE] = (const Unit[]){{"deg", 0, 1}, {"degrees", 0, 1}, {"°", 0, 1}, {"rad", 0, 180 / M_PI},
                                      {"mrad", -3, 180 / M_PI}, {0}},
    [QUANTITY_FREQUENCY] = (const Unit[]){{"GHz", 0, 1}, {"Hz", -9, 1}, {"kHz", -6, 1}, {"MHz", -3, 1}, {0}},
    [QUANTITY_WAVELENGTH] = (const Unit[]){{"nm", 0, 1}, {"um", 3, 1}, {"mm", 6, 1}, {"m", 9, 1}, {0}},
    [QUANTITY_CONCENTRATION] = (const Unit[]){{"uM", 0, 1}, {"nM", -3, 1}, {"mM", 3, 1}, {"M", 6, 1},
                                              {"umol/L", 0, 1}, {"mmol/L", 3, 1}, {"mol/L", 6, 1}, {0}},
    [QUANTITY_POWER_PER_LENGTH] = (const Unit[]){{"W/mm", 0, 1}, {"mW/mm", -3, 1}, {"W/cm", -1, 1},
                                                 {"mW/cm", -4, 1}, {"W/m", -3, 1}, {0}},
    [QUANTITY_IRRADIANCE] = (const Unit[]){{"W/mm2", 0, 1}, {"mW/mm2", -3, 1}, {"W/cm2", -2, 1}, {"mW/cm2", -5, 1},
                                           {"uW/cm2", -8, 1}, {"kW/cm2", 1, 1}, {"W/m2", -6, 1}, {0}},
    [QUANTITY_DOSE] = (const Unit[]){{"J/mm2", 0, 1}, {"mJ/mm2", -3, 1}, {"J/cm2", -2, 1}, {"mJ/cm2", -5, 1},
                                     {"J/m2", -6, 1}, {0}},
    [QUANTITY_NUMBER_DENSITY] = (const Unit[]){{"/mm3", 0, 1}, {"/um3", 9, 1}, {"/cm3", -3, 1}, {"/m3", -9, 1},
                                               {"/uL", 0, 1}, {"/mL", -3, 1}, {"/L", -6, 1}, {0}},
    [QUANTITY_DIFFUSIVITY] = (const Unit[]){{"mm2/s", 0, 1}, {"um2/s", -6, 1}, {"cm2/s", 2, 1}, {"m2/s", 6, 1}, {0}}};

/* Other ways to write a unit's parts. */
static const char *const spellings[][2] = {
    {"µ", "u"}, {"μ", "u"}, {"^", ""}, {"²", "2"}, {"³", "3"}, {"⁻¹", "-1"}, {"1/", "/"}, {" ", ""}};
// clang-format on

static const char digits_and_point[] = "0123456789.";
static const char separators[] = " \t,";
enum { LONGEST_NUMBER = 100, LONGEST_UNIT = 24 };

NumberText number_text(double value, int digits) {
    GUEST_SCOPE();
    NumberText number;
    for (int tried = digits ? digits : 15;; tried++) {
        snprintf(number.text, sizeof number.text, "%.*g", tried < 17 ? tried : 17, value);
        if (digits || tried >= 17 || strtod(number.text, NULL) == value) break;
    }
    return number;
}

/* The length of the decimal number that `text` starts with, or 0. */
static size_t number_length(const char *text) {
    char *end = NULL;
    (void)strtod_l(text, &end, guest_c_locale());
    const size_t length = (size_t)(end - text);
    return length <= strspn(text, "0123456789.+-eE") && length <= LONGEST_NUMBER ? length : 0;
}

/* The unit moves the decimal exponent before rounding, so that `1.1 /cm` has the bits of `0.11`. */
static double number_in_unit(const char *text, const Unit *unit) {
    const int mantissa = (int)strspn(text + 1, digits_and_point) + 1;
    const long exponent = (size_t)mantissa < number_length(text) ? strtol(text + mantissa + 1, NULL, 10) : 0;
    char moved[LONGEST_NUMBER + 32];
    snprintf(moved, sizeof moved, "%.*se%.0f", mantissa, text, (double)exponent + unit->exponent);
    const double value = strtod_l(moved, NULL, guest_c_locale()) * unit->factor;
    return value + 0.0; /* No negative zero. */
}

/* "1/cm", "cm^-1" and "cm⁻¹" all become "/cm". */
static void respell_unit(const char *text, size_t length, char *name) {
    size_t used = 0;
    for (const char *end = text + length; text < end && used + 3 < LONGEST_UNIT;) {
        size_t i = 0;
        while (i < COUNT_OF(spellings) && strncmp(text, spellings[i][0], strlen(spellings[i][0])) != 0) i++;
        if (i == COUNT_OF(spellings)) {
            name[used++] = *text++;
            continue;
        }
        used = (size_t)(stpcpy(name + used, spellings[i][1]) - name);
        text += strlen(spellings[i][0]);
    }
    name[used] = '\0';
    if (used <= 2 || strcmp(name + used - 2, "-1") != 0) return;
    memmove(name + 1, name, used - 2);
    name[0] = '/';
    name[used - 1] = '\0';
}

static const char *list_units(Quantity quantity, Suggestion *list) {
    *list = (Suggestion){.typed = ""};
    for (const Unit *unit = units[quantity]; unit->name; unit++) suggestion_offer(list, unit->name);
    return *list->all ? suggestion_remedy(list) : "give a bare number";
}

static bool could_be_mega(Quantity quantity) {
    return quantity == QUANTITY_POWER || quantity == QUANTITY_FREQUENCY ||
           quantity == QUANTITY_POWER_PER_LENGTH || quantity == QUANTITY_IRRADIANCE ||
           quantity == QUANTITY_DOSE;
}

/* Letter case counts only where it tells milli from mega. */
static tetmc_status find_unit(GivenValue given, Quantity quantity, const char *text, size_t length,
                              const Unit **found, tetmc_error *err) {
    char name[LONGEST_UNIT];
    respell_unit(text, length, name);
    const bool exact = could_be_mega(quantity) && tolower((unsigned char)*name) == 'm';
    for (*found = units[quantity]; (*found)->name; ++*found)
        if ((exact ? strcmp : strcasecmp)((*found)->name, name) == 0) return TETMC_OK;
    Suggestion list;
    return BAD_INPUT(err, given.at, list_units(quantity, &list), "`%.*s` in `%s = %.80s` is not a unit of it",
                     length < 40 ? (int)length : 40, text, given.key, given.text);
}

static bool is_zero_padded(const char *number) {
    return number[0] == '0' && isdigit((unsigned char)number[1]);
}

bool quantity_has_split_number(const char *text) {
    if (is_zero_padded(text + strcspn(text, "0123456789"))) return false;
    for (const char *comma = text; (comma = strchr(comma, ',')); comma++)
        if (comma > text && isdigit((unsigned char)comma[-1]) && is_zero_padded(comma + 1)) return true;
    return false;
}

/* Whether a comma stands between two digits where it cannot be what separates the numbers. */
static bool has_decimal_comma(const char *text, int most) {
    bool tight_comma = false, other_separator = false;
    for (const char *c = text; *c; c++) {
        const size_t gap = strspn(c + 1, separators);
        if (*c < '0' || *c > '9' || !gap || !number_length(c + 1 + gap)) continue;
        if (gap == 1 && c[1] == ',')
            tight_comma = tight_comma || (c[2] >= '0' && c[2] <= '9');
        else
            other_separator = other_separator || !memchr(c + 1, ',', gap);
    }
    return tight_comma && (most == 1 || other_separator);
}

/* The length of the unit at `text`, which may hold spaces, as "/ cm" does; 0 if a number or nothing is there.
 */
static size_t unit_length(const char *text) {
    if (strncmp(text, "1/", 2) != 0 && number_length(text)) return 0;
    size_t length = strcspn(text, " \t,])");
    if (length && text[length - 1] == '/' && text[length] == ' ')
        length += 1 + strcspn(text + length + 1, separators);
    return length;
}

const char *quantity_first_unit(const char *text) {
    for (text += strspn(text, " \t,[]()"); *text; text += strspn(text, " \t,[]()")) {
        if (unit_length(text)) return text;
        text += number_length(text);
    }
    return NULL;
}

/* The unit that holds for a number: the next one that is written after it. */
static tetmc_status unit_after(GivenValue given, Quantity quantity, const char *text, const Unit **unit,
                               tetmc_error *err) {
    text = quantity_first_unit(text);
    if (text) return find_unit(given, quantity, text, unit_length(text), unit, err);
    static const Unit base = {"", 0, 1};
    *unit = &base;
    const bool needs_unit = quantity == QUANTITY_DURATION || quantity == QUANTITY_FREQUENCY;
    if (!needs_unit || strspn(given.text, "0.") == strlen(given.text)) return TETMC_OK;
    Suggestion list;
    return BAD_INPUT(err, given.at, list_units(quantity, &list), "`%s = %.80s` needs a unit", given.key,
                     given.text);
}

static tetmc_status wrong_count(GivenValue given, int fewest, int most, tetmc_error *err) {
    char remedy[64];
    if (fewest == most)
        snprintf(remedy, sizeof remedy, "give %d", most);
    else
        snprintf(remedy, sizeof remedy, "give %d to %d", fewest, most);
    return BAD_INPUT(err, given.at, remedy, "`%s = %.80s` has the wrong count of numbers", given.key,
                     given.text);
}

tetmc_status quantity_parse(GivenValue given, Quantity quantity, int fewest, int most, double *values,
                            int *count, tetmc_error *err) {
    if (has_decimal_comma(given.text, most) || (fewest < most && quantity_has_split_number(given.text)))
        return BAD_INPUT(err, given.at, "write decimals with a point, and thousands without a separator",
                         "`%s = %.80s` has a comma inside a number", given.key, given.text);
    int found = 0;
    for (const char *text = given.text + strspn(given.text, " \t[("); *text; text += strspn(text, " \t,])")) {
        const size_t length = number_length(text);
        if (!length || (text[length] && strchr(".+-", text[length])))
            return BAD_INPUT(err, given.at, "write a number such as 0.25 or 1e-3", "`%s = %.80s` is not %s",
                             given.key, given.text, most == 1 ? "a number" : "a list of numbers");
        if (found == most) return wrong_count(given, fewest, most, err);
        const Unit *unit = NULL;
        TRY(unit_after(given, quantity, text + length, &unit, err));
        values[found] = number_in_unit(text, unit);
        if (!isfinite(values[found++]))
            return BAD_INPUT(err, given.at, "check its exponent", "`%s = %.80s` is out of range", given.key,
                             given.text);
        text += length + strspn(text + length, " \t])");
        text += unit_length(text);
    }
    if (count) *count = found;
    return found >= fewest ? TETMC_OK : wrong_count(given, fewest, most, err);
}

tetmc_status quantity_parse_unit(GivenValue given, Quantity quantity, double *size, tetmc_error *err) {
    const Unit *unit = NULL;
    if (number_length(given.text)) return quantity_parse(given, quantity, 1, 1, size, NULL, err);
    TRY(find_unit(given, quantity, given.text, strlen(given.text), &unit, err));
    *size = number_in_unit("1", unit);
    return TETMC_OK;
}

const char *quantity_unit_name(Quantity quantity, double size) {
    for (const Unit *unit = units[quantity]; unit->name; unit++)
        if (number_in_unit("1", unit) == size) return unit->name;
    return "";
}
