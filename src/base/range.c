#include "base/range.h"

#include "base/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

const char *list_next_unit(const char *rest) {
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

static tetmc_status bad_range(Location at, const char *cause, tetmc_error *err) {
    return BAD_INPUT(err, at, "write from:to:count, or from:to:count:log", "%s", cause);
}

/* `text` is what follows the second colon: the count, then perhaps a unit and ":log". */
static tetmc_status parse_steps(Location at, char *text, Range *range, tetmc_error *err) {
    char *mode = strchr(text, ':');
    if (mode) *mode++ = '\0';
    range->logarithmic = mode != NULL;
    if (mode && strcasecmp(text_trim(mode), "log") != 0)
        return BAD_INPUT(err, at, "put a unit on the ends, as in 1:100/cm:3:log",
                         "only `log` may follow the count");
    const char *unit = quantity_first_unit(text);
    if (unit && strcasestr(unit, "log")) return bad_range(at, "`log` lacks its colon", err);
    if (unit) text[unit - text] = '\0';
    if (quantity_parse((GivenValue){"count", text, at}, QUANTITY_PLAIN, 1, 1, &range->count, NULL, NULL) !=
            TETMC_OK ||
        range->count < 2 || range->count != floor(range->count))
        return bad_range(at, "a range's third number counts its points: a whole number, 2 or more", err);
    return TETMC_OK;
}

tetmc_status range_parse(GivenValue given, size_t length, Quantity quantity, Range *range, tetmc_error *err) {
    const Location at = given.at;
    const char *item = given.text;
    char text[LONGEST_ITEM];
    int counts[2] = {0};
    for (int end = 0; end < 2; end++) {
        const char *colon = memchr(item, ':', length);
        if (!colon) return bad_range(at, "the range lacks its count", err);
        const char *unit = list_next_unit(item);
        if (unit < colon) unit = "";
        snprintf(text, sizeof text, "%.*s%s%.*s", (int)(colon - item), item, *unit ? " " : "",
                 (int)strcspn(unit, ",;:"), unit);
        TRY(quantity_parse((GivenValue){given.key, text, at}, quantity, 1, MOST_COMPONENTS,
                           end ? range->to : range->from, &counts[end], err));
        length -= (size_t)(colon + 1 - item);
        item = colon + 1;
    }
    if (counts[0] != counts[1])
        return bad_range(at, "the ends of the range have different counts of numbers", err);
    range->components = counts[0];
    snprintf(text, sizeof text, "%.*s", (int)length, item);
    TRY(parse_steps(at, text, range, err));
    for (int i = 0; i < range->components; i++) {
        if (range->logarithmic && (range->from[i] <= 0 || range->to[i] <= 0))
            return BAD_INPUT(err, at, "list 0 apart, as in 0,1e-3:1:4:log",
                             "a logarithmic range must stay above 0");
    }
    return TETMC_OK;
}

NumberText range_value(const Range *range, int component, double step, bool whole) {
    const double from = range->from[component], to = range->to[component], share = step / (range->count - 1);
    if (share == 0 || share == 1) return number_text(share == 0 ? from : to, 0);
    double value = range->logarithmic ? from * pow(to / from, share) : from * (1 - share) + to * share;
    if (!range->logarithmic && fabs(value) < 1e-14 * fmax(fabs(from), fabs(to))) value = 0;
    return whole ? number_text(round(value), 0) : number_text(value, 14);
}
