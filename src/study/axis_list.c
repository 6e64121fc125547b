/* An axis from a list of values and ranges. */
#include "base/memory.h"
#include "base/text.h"
#include "study/sweep.h"

#include <string.h>

typedef struct {
    Axis axis;
    const tetmc_config *base;
    Location at;
    const char *unit_ahead; /* The next unit in the list, which holds for the bare numbers before it. */
} ListReader;

enum { LONGEST_ITEM = 1024, MOST_COMPONENTS = 3 };

static bool is_numeric(const Option *option) {
    const ValueKind kind = option->kind;
    return kind != KIND_BOOL && kind != KIND_CHOICE && kind != KIND_FLAGS && kind != KIND_TEXT &&
           kind != KIND_PATH;
}

/* The first unit that follows a number in the rest of a list, or "". */
static const char *next_unit(const char *rest) {
    while (*rest) {
        const size_t length = strcspn(rest, ",;:");
        char piece[LONGEST_ITEM];
        snprintf(piece, sizeof piece, "%.*s", (int)length, rest);
        const char *unit = quantity_first_unit(piece);
        if (unit && unit > piece + strspn(piece, " ")) return rest + (unit - piece);
        rest += length + (rest[length] != '\0');
    }
    return rest;
}

/* Copies a value of the list, with the unit that holds for it. */
static void complete_value(ListReader *reader, const char *start, size_t length, char value[LONGEST_ITEM]) {
    if (reader->unit_ahead < start) reader->unit_ahead = next_unit(start);
    const char *unit = reader->unit_ahead >= start + length ? reader->unit_ahead : "";
    snprintf(value, LONGEST_ITEM, "%.*s%s%.*s", (int)length, start, *unit ? " " : "",
             (int)strcspn(unit, ",;:"), unit);
}

typedef struct {
    double from[MOST_COMPONENTS], to[MOST_COMPONENTS], count;
    int components;
    bool logarithmic;
} Range;

static tetmc_status bad_range(const ListReader *reader, const char *cause, tetmc_error *err) {
    return BAD_INPUT(err, reader->at, "write from:to:count, or from:to:count:log", "%s", cause);
}

/* `text` is what follows the second colon: the count, then perhaps a unit and ":log". */
static tetmc_status parse_steps(const ListReader *reader, char *text, Range *range, tetmc_error *err) {
    char *mode = strchr(text, ':');
    if (mode) *mode++ = '\0';
    range->logarithmic = mode != NULL;
    if (mode && strcasecmp(text_trim(mode), "log") != 0)
        return BAD_INPUT(err, reader->at, "put a unit on the ends, as in 1:100/cm:3:log",
                         "only `log` may follow the count");
    const char *unit = quantity_first_unit(text);
    if (unit && strcasestr(unit, "log")) return bad_range(reader, "`log` lacks its colon", err);
    if (unit) text[unit - text] = '\0';
    if (quantity_parse((GivenValue){"count", text, reader->at}, QUANTITY_PLAIN, 1, 1, &range->count, NULL,
                       NULL) != TETMC_OK ||
        range->count < 2 || range->count != floor(range->count))
        return bad_range(reader, "a range's third number counts its points: a whole number, 2 or more", err);
    return TETMC_OK;
}

static tetmc_status parse_range(ListReader *reader, const char *item, size_t length, Range *range,
                                tetmc_error *err) {
    const Option *option = axis_option(reader->axis.columns);
    char text[LONGEST_ITEM];
    int counts[2] = {0};
    for (int end = 0; end < 2; end++) {
        const char *colon = memchr(item, ':', length);
        if (!colon) return bad_range(reader, "the range lacks its count", err);
        complete_value(reader, item, (size_t)(colon - item), text);
        TRY(quantity_parse((GivenValue){option->key, text, reader->at}, option->quantity, 1, MOST_COMPONENTS,
                           end ? range->to : range->from, &counts[end], err));
        length -= (size_t)(colon + 1 - item);
        item = colon + 1;
    }
    if (counts[0] != counts[1])
        return bad_range(reader, "the ends of the range have different counts of numbers", err);
    range->components = counts[0];
    snprintf(text, sizeof text, "%.*s", (int)length, item);
    TRY(parse_steps(reader, text, range, err));
    for (int i = 0; i < range->components; i++) {
        if (range->logarithmic && (range->from[i] <= 0 || range->to[i] <= 0))
            return BAD_INPUT(err, reader->at, "list 0 apart, as in 0,1e-3:1:4:log",
                             "a logarithmic range must stay above 0");
        if (option->kind == KIND_SEED && fmax(range->from[i], range->to[i]) > 1e15)
            return BAD_INPUT(err, reader->at, "list larger seeds one by one",
                             "a range of seeds must end by 1e15");
    }
    return TETMC_OK;
}

/* Inner points are rounded to 14 digits, so that the middle of 0.1:0.3:3 is the 0.2 that one would type. */
static NumberText range_value(const Range *range, int component, double step, bool whole) {
    const double from = range->from[component], to = range->to[component], share = step / (range->count - 1);
    if (share == 0 || share == 1) return number_text(share == 0 ? from : to, 0);
    double value = range->logarithmic ? from * pow(to / from, share) : from * (1 - share) + to * share;
    if (!range->logarithmic && fabs(value) < 1e-14 * fmax(fabs(from), fabs(to))) value = 0;
    return whole ? number_text(round(value), 0) : number_text(value, 14);
}

static tetmc_status add_range(ListReader *reader, const char *item, size_t length, tetmc_error *err) {
    Range range = {0};
    TRY(parse_range(reader, item, length, &range, err));
    const Option *option = axis_option(reader->axis.columns);
    const bool whole =
        option->kind == KIND_COUNT || option->kind == KIND_SEED || option->kind == KIND_COUNT_PAIR;
    for (size_t step = 0; (double)step < range.count; step++) {
        char text[MOST_COMPONENTS * sizeof(NumberText) + 16], *end = text;
        for (int i = 0; i < range.components; i++)
            end = stpcpy(stpcpy(end, range_value(&range, i, (double)step, whole).text), " ");
        stpcpy(end, quantity_unit_name(option->quantity, 1));
        TRY(axis_add_cell(&reader->axis, reader->base, text_trim(text), reader->at, ".", err));
    }
    return TETMC_OK;
}

static tetmc_status read_list(ListReader *reader, const char *key, const char *list, tetmc_error *err) {
    TRY(axis_add_column(&reader->axis, key, true, reader->at, err));
    const bool numeric = is_numeric(axis_option(reader->axis.columns));
    if (numeric && quantity_has_split_number(list))
        return BAD_INPUT(err, reader->at, "write decimals with a point, and thousands without a separator",
                         "the list has a comma inside a number");
    reader->unit_ahead = numeric ? next_unit(list) : list + strlen(list);
    const char *separator = strchr(list, ';') ? ";" : ",";
    for (const char *item = list;; item++) {
        const size_t length = strcspn(item, separator);
        if (length > LONGEST_ITEM / 2)
            return BAD_INPUT(err, reader->at, "shorten it", "a value of the list is too long");
        if (strspn(item, " \t") >= length)
            return BAD_INPUT(err, reader->at, "put one value between each two commas",
                             "the list has an empty value");
        if (numeric && memchr(item, ':', length)) {
            TRY(add_range(reader, item, length, err));
        } else {
            char value[LONGEST_ITEM];
            complete_value(reader, item, length, value);
            TRY(axis_add_cell(&reader->axis, reader->base, text_trim(value), reader->at, ".", err));
        }
        item += length;
        if (!*item) return TETMC_OK;
    }
}

tetmc_status sweep_add_axis(tetmc_sweep *sweep, const char *key, const char *values, tetmc_error *err) {
    char place[200];
    snprintf(place, sizeof place, "%.120s=%.60s%s", key, values, strlen(values) > 60 ? "..." : "");
    ListReader reader = {.base = sweep->base, .at = IN_FILE(place)};
    return sweep_take_axis(sweep, &reader.axis, read_list(&reader, key, values, err), reader.at, err);
}
