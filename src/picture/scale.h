/* How numbers become places on an axis or a colour bar, and the marks along it. */
#ifndef TETMC_PICTURE_SCALE_H
#define TETMC_PICTURE_SCALE_H

#include <stdbool.h>

typedef struct {
    bool log;
    double low, high;        /* Magnitudes on a log scale. A linear one may run backwards. */
    bool positive, negative; /* The signs that it shows; with both, each gets half of a log scale. */
} Scale;

/* From 0 to 1; values beyond the ends get the ends. */
double scale_fraction(const Scale *scale, double value);

enum { MAX_TICKS = 32 };

typedef struct {
    int count;
    struct {
        double fraction;
        char text[48];
    } at[MAX_TICKS];
} Ticks;

/* Round values, in about `most` steps or fewer. */
Ticks scale_ticks(const Scale *scale, int most);

/* What is needed of the data to fit a scale to it. Starts as NO_VALUES. */
typedef struct {
    double lowest, highest, least_magnitude;
} ValueRange;

#define NO_VALUES ((ValueRange){INFINITY, -INFINITY, INFINITY})

void value_range_add(ValueRange *range, double value);

/* A log scale reaches down from the largest magnitude by at most six decades. */
Scale scale_fitted(const ValueRange *range, bool log);

/* A linear scale that starts at 0, or has it in the middle if any value is negative. */
Scale scale_from_zero(const ValueRange *range);

#endif
