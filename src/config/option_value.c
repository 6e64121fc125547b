/* One option's value, from text and to text. */
#include "base/memory.h"
#include "base/range.h"
#include "base/text.h"
#include "config/options.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

enum { LONGEST_TEXT = 255 };

static tetmc_status parse_numbers(const Option *option, GivenValue given, int fewest, int most,
                                  double *values, int *count, tetmc_error *err) {
    TRY(quantity_parse(given, option->quantity, fewest, most, values, count, err));
    const bool whole = option->kind == KIND_COUNT || option->kind == KIND_COUNT_PAIR;
    for (int i = 0; i < *count; i++) {
        const bool in_range = values[i] >= option->lowest && values[i] <= option->highest;
        if (in_range && (!whole || values[i] == floor(values[i]))) continue;
        const char *unit = quantity_unit_name(option->quantity, 1);
        char remedy[160];
        snprintf(remedy, sizeof remedy, "give a value from %g to %g%s%s%s", option->lowest, option->highest,
                 *unit ? " " : "", unit,
                 option->quantity == QUANTITY_FRACTION ? ", or a percentage with %" : "");
        return BAD_INPUT(err, given.at, remedy, "`%s = %.80s` is %s", given.key, given.text,
                         in_range ? "not a whole number" : "out of range");
    }
    return TETMC_OK;
}

static tetmc_status parse_numeric(const Option *option, GivenValue given, void *field, tetmc_error *err) {
    Value_LIST list = {0};
    const double *v = list.values;
    const ValueKind kind = option->kind;
    const int size = kind == KIND_VECTOR ? 3 : kind == KIND_PAIR || kind == KIND_COUNT_PAIR ? 2 : 1;
    const int most = kind == KIND_LIST ? MAX_LIST_LENGTH : kind == KIND_TRIPLE ? 3 : size;
    TRY(parse_numbers(option, given, size, most, list.values, &list.count, err));
    if (kind == KIND_TRIPLE && list.count == 2)
        return BAD_INPUT(err, given.at, "give 1 or 3, with decimal points", "`%s = %.80s` has 2 numbers",
                         given.key, given.text);
    if (kind == KIND_COUNT) *(Value_COUNT *)field = (int64_t)v[0];
    if (kind == KIND_REAL) *(Value_REAL *)field = v[0];
    if (kind == KIND_PAIR) *(Value_PAIR *)field = (Value_PAIR){v[0], v[1]};
    if (kind == KIND_COUNT_PAIR)
        *(Value_COUNT_PAIR *)field = (Value_COUNT_PAIR){(int64_t)v[0], (int64_t)v[1]};
    if (kind == KIND_LIST) *(Value_LIST *)field = list;
    if (kind == KIND_VECTOR || kind == KIND_TRIPLE)
        *(Vector *)field = list.count == 3 ? vector(v[0], v[1], v[2]) : vector(v[0], v[0], v[0]);
    return TETMC_OK;
}

static tetmc_status parse_series(const Option *option, GivenValue given, Value_SERIES *series,
                                 tetmc_error *err) {
    *series = (Value_SERIES){0};
    if (!strchr(given.text, ':'))
        return parse_numbers(option, given, 1, MAX_SERIES_LENGTH, series->values, &series->count, err);
    Range range;
    TRY(range_parse(given, strlen(given.text), option->quantity, &range, err));
    if (range.components > 1 || range.count > MAX_SERIES_LENGTH)
        return BAD_INPUT(err, given.at, "give a list, or one range such as `1 us:10 ms:50:log`",
                         "`%s = %.80s` is not a range of up to %d numbers", given.key, given.text,
                         MAX_SERIES_LENGTH);
    for (; series->count < range.count; series->count++) {
        char text[sizeof(NumberText) + 16];
        int count = 0;
        snprintf(text, sizeof text, "%s %s", range_value(&range, 0, series->count, false).text,
                 quantity_unit_name(option->quantity, 1));
        TRY(parse_numbers(option, (GivenValue){given.key, text, given.at}, 1, 1,
                          &series->values[series->count], &count, err));
    }
    return TETMC_OK;
}

static tetmc_status parse_seed(GivenValue given, Value_SEED *seed, tetmc_error *err) {
    errno = 0;
    *seed = strtoull(given.text, NULL, 10);
    if (errno == 0 && !given.text[strspn(given.text, "0123456789")]) return TETMC_OK;
    /* "1e3" and "7.0" will do, as long as a double holds them exactly. */
    double number = -1;
    if (quantity_parse(given, QUANTITY_PLAIN, 1, 1, &number, NULL, NULL) != TETMC_OK || number < 0 ||
        number >= 0x1p53 || number != floor(number))
        return BAD_INPUT(err, given.at, "give a whole number from 0 to 18446744073709551615",
                         "`%s = %.80s` is not a seed", given.key, given.text);
    *seed = (uint64_t)number;
    return TETMC_OK;
}

static tetmc_status parse_word(const char *const *words, GivenValue given, int *index, tetmc_error *err) {
    for (*index = 0; words[*index]; ++*index)
        if (strcasecmp(words[*index], given.text) == 0) return TETMC_OK;
    Suggestion suggestion = {.typed = given.text};
    for (const char *const *word = words; *word; word++) suggestion_offer(&suggestion, *word);
    return BAD_INPUT(err, given.at, suggestion_remedy(&suggestion), "`%.80s` is not a choice for `%s`",
                     given.text, given.key);
}

static tetmc_status parse_bool(GivenValue given, Value_BOOL *value, tetmc_error *err) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1", NULL};
    int index = 0;
    TRY(parse_word(words, given, &index, err));
    *value = index % 2;
    return TETMC_OK;
}

static tetmc_status parse_flags(const Option *option, GivenValue given, Value_FLAGS *flags,
                                tetmc_error *err) {
    *flags = 0;
    if (strcasecmp(given.text, "none") == 0) return TETMC_OK;
    for (const char *text = given.text; *text; text += strspn(text, " \t,")) {
        const size_t length = strcspn(text, " \t,");
        char word[80];
        snprintf(word, sizeof word, "%.*s", (int)length, text);
        int index = 0;
        TRY(parse_word(option->words, (GivenValue){given.key, word, given.at}, &index, err));
        *flags |= 1U << index;
        text += length;
    }
    return TETMC_OK;
}

static tetmc_status parse_text(const Option *option, GivenValue given, Value_TEXT *text, tetmc_error *err) {
    *text = given.text;
    if (option->kind == KIND_PATH ? strpbrk(given.text, "\r\n") != NULL : !text_is_printable(given.text))
        return BAD_INPUT(err, given.at, "write it on one line and save the file as UTF-8",
                         "`%s` has control characters or is not UTF-8", given.key);
    if (option->kind == KIND_TEXT && strlen(given.text) > LONGEST_TEXT)
        return BAD_INPUT(err, given.at, "shorten it", "`%s` is longer than %d bytes", given.key,
                         LONGEST_TEXT);
    return TETMC_OK;
}

static tetmc_status parse_unit(const Option *option, GivenValue given, Value_UNIT *size, tetmc_error *err) {
    TRY(quantity_parse_unit(given, option->quantity, size, err));
    if (*size >= 1e-9 && *size <= 1e9) return TETMC_OK;
    return BAD_INPUT(err, given.at, "name a unit such as cm, or give a length such as `0.5 mm`",
                     "`%s = %.80s` is out of range", given.key, given.text);
}

tetmc_status option_parse(const Option *option, GivenValue given, void *field, tetmc_error *err) {
    switch (option->kind) {
    case KIND_SEED:
        return parse_seed(given, field, err);
    case KIND_UNIT:
        return parse_unit(option, given, field, err);
    case KIND_BOOL:
        return parse_bool(given, field, err);
    case KIND_CHOICE:
        return parse_word(option->words, given, field, err);
    case KIND_FLAGS:
        return parse_flags(option, given, field, err);
    case KIND_TEXT:
    case KIND_PATH:
        return parse_text(option, given, field, err);
    case KIND_SERIES:
        return parse_series(option, given, field, err);
    default:
        return parse_numeric(option, given, field, err);
    }
}

static void print_numbers(const Option *option, const double *values, int count, FILE *stream) {
    for (int i = 0; i < count; i++) fprintf(stream, "%s%s", i ? " " : "", number_text(values[i], 0).text);
    if (option->kind == KIND_UNIT || option->quantity == QUANTITY_DURATION ||
        option->quantity == QUANTITY_FREQUENCY)
        fprintf(stream, " %s", quantity_unit_name(option->quantity, 1));
}

static void print_flags(const Option *option, Value_FLAGS flags, FILE *stream) {
    if (!flags) fputs("none", stream);
    for (int i = 0; option->words[i]; i++)
        if (flags >> i & 1) fprintf(stream, "%s%s", option->words[i], flags >> (i + 1) ? " " : "");
}

static void print_text(const char *text, FILE *stream) {
    if (strpbrk(text, ";#\"'"))
        text_put_quoted(text, stream);
    else
        fputs(text, stream);
}

void option_print(const Option *option, const void *field, FILE *stream) {
    const Value_PAIR *pair = field;
    const Value_COUNT_PAIR *counts = field;
    const Value_LIST *list = field;
    const Value_SERIES *series = field;
    switch (option->kind) {
    case KIND_COUNT:
        fprintf(stream, "%" PRId64, *(const Value_COUNT *)field);
        break;
    case KIND_SEED:
        fprintf(stream, "%" PRIu64, *(const Value_SEED *)field);
        break;
    case KIND_UNIT:
    case KIND_REAL: {
        const char *unit =
            option->kind == KIND_UNIT ? quantity_unit_name(option->quantity, *(const double *)field) : "";
        fputs(unit, stream);
        if (!*unit) print_numbers(option, field, 1, stream);
        break;
    }
    case KIND_BOOL:
        fputs(*(const Value_BOOL *)field ? "true" : "false", stream);
        break;
    case KIND_CHOICE:
        fputs(option->words[*(const Value_CHOICE *)field], stream);
        break;
    case KIND_FLAGS:
        print_flags(option, *(const Value_FLAGS *)field, stream);
        break;
    case KIND_TEXT:
    case KIND_PATH:
        print_text(*(const Value_TEXT *)field, stream);
        break;
    case KIND_VECTOR:
    case KIND_TRIPLE:
        print_numbers(option, ((const Vector *)field)->axis, 3, stream);
        break;
    case KIND_PAIR:
        print_numbers(option, (double[]){pair->x, pair->y}, 2, stream);
        break;
    case KIND_COUNT_PAIR:
        fprintf(stream, "%" PRId64 " %" PRId64, counts->x, counts->y);
        break;
    case KIND_LIST:
        print_numbers(option, list->values, list->count, stream);
        break;
    case KIND_SERIES:
        print_numbers(option, series->values, series->count, stream);
        break;
    }
}

bool option_equal(const Option *option, const void *a, const void *b) {
    if (option->kind == KIND_TEXT || option->kind == KIND_PATH)
        return strcmp(*(const Value_TEXT *)a, *(const Value_TEXT *)b) == 0;
    if (option->kind == KIND_SERIES) {
        const Value_SERIES *first = a, *second = b;
        return first->count == second->count &&
               memcmp(first->values, second->values, (size_t)first->count * sizeof(double)) == 0;
    }
    if (option->kind != KIND_LIST) return memcmp(a, b, option->size) == 0;
    const Value_LIST *first = a, *second = b;
    return first->count == second->count &&
           memcmp(first->values, second->values, (size_t)first->count * sizeof(double)) == 0;
}
