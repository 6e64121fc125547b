/* Ranges of numbers in a list: from:to:count, or from:to:count:log. */
#ifndef TETMC_BASE_RANGE_H
#define TETMC_BASE_RANGE_H

#include "base/quantity.h"

#include <stddef.h>

enum { LONGEST_ITEM = 1024, MOST_COMPONENTS = 3 };

/* Its ends may be vectors. */
typedef struct {
    double from[MOST_COMPONENTS], to[MOST_COMPONENTS], count;
    int components;
    bool logarithmic;
} Range;

/* The first unit that follows a number in the rest of a list, or "". */
const char *list_next_unit(const char *rest);

/* The range is the first `length` bytes of the given text. An end without a unit takes the next in that text.
 */
tetmc_status range_parse(GivenValue given, size_t length, Quantity quantity, Range *range, tetmc_error *err);

/* Inner points are rounded to 14 digits, so that the middle of 0.1:0.3:3 is the 0.2 that one would type. */
NumberText range_value(const Range *range, int component, double step, bool whole);

#endif
