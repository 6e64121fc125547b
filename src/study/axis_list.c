/* An axis from a list of values and ranges. */
#include "base/memory.h"
#include "base/range.h"
#include "base/text.h"
#include "study/sweep.h"

#include <string.h>

typedef struct {
    Axis axis;
    const tetmc_config *base;
    Location at;
    const char *unit_ahead; /* The next unit in the list, which holds for the bare numbers before it. */
} ListReader;

static bool is_numeric(const Option *option) {
    const ValueKind kind = option->kind;
    return kind != KIND_BOOL && kind != KIND_CHOICE && kind != KIND_FLAGS && kind != KIND_TEXT &&
           kind != KIND_PATH;
}

/* Copies a value of the list, with the unit that holds for it. */
static void complete_value(ListReader *reader, const char *start, size_t length, char value[LONGEST_ITEM]) {
    if (reader->unit_ahead < start) reader->unit_ahead = list_next_unit(start);
    const char *unit = reader->unit_ahead >= start + length ? reader->unit_ahead : "";
    snprintf(value, LONGEST_ITEM, "%.*s%s%.*s", (int)length, start, *unit ? " " : "",
             (int)strcspn(unit, ",;:"), unit);
}

static tetmc_status add_range(ListReader *reader, const char *item, size_t length, tetmc_error *err) {
    const Option *option = axis_option(reader->axis.columns);
    Range range;
    /* The unit may be meant for another key, as mW/cm is for a `power`. */
    const KeyPath *key = &reader->axis.columns->path;
    char first[LONGEST_ITEM];
    complete_value(reader, item, strcspn(item, ":"), first);
    const Quantity quantity =
        section_spec(key->kind)->options[option_for_value(key->kind, key->option, first)].quantity;
    TRY(range_parse((GivenValue){option->key, item, reader->at}, length, quantity, &range, err));
    if (option->kind == KIND_SEED && fmax(range.from[0], range.to[0]) > 1e15)
        return BAD_INPUT(err, reader->at, "list larger seeds one by one",
                         "a range of seeds must end by 1e15");
    const bool whole =
        option->kind == KIND_COUNT || option->kind == KIND_SEED || option->kind == KIND_COUNT_PAIR;
    for (size_t step = 0; (double)step < range.count; step++) {
        char text[MOST_COMPONENTS * sizeof(NumberText) + 16], *end = text;
        for (int i = 0; i < range.components; i++)
            end = stpcpy(stpcpy(end, range_value(&range, i, (double)step, whole).text), " ");
        stpcpy(end, quantity_unit_name(quantity, 1));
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
    reader->unit_ahead = numeric ? list_next_unit(list) : list + strlen(list);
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
