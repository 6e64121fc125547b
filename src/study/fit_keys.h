/* The parameters of a fit: region keys with their bounds, and the coordinates in which they are stepped. */
#ifndef TETMC_STUDY_FIT_KEYS_H
#define TETMC_STUDY_FIT_KEYS_H

#include "config/config.h"

enum { MAX_PARAMETERS = 16, MAX_TIED_KEYS = 16 };

typedef struct {
    char title[400];             /* Its keys, with commas between them. */
    KeyPath keys[MAX_TIED_KEYS]; /* All take the same value. */
    int key_count;
    const Option *option; /* Of the first key. */
    double low, high, middle, start;
} Parameter;

typedef struct {
    Parameter items[MAX_PARAMETERS];
    int count;
} Parameters;

/* From "KEY=LOW:HIGH" or "KEY,KEY=LOW:HIGH". It starts in the middle. */
tetmc_status parameters_add(Parameters *parameters, const char *text, tetmc_error *err);

/* Gives the config a value for each, but for those that are NaN. */
tetmc_status parameters_apply(const Parameters *parameters, const double *values, tetmc_config *config,
                              tetmc_error *err);

/* Whether its keys act on the light through mua, mus and g alone. */
bool parameter_is_optical(const Parameter *parameter);

/* Readings are near to powers of a positive key, and of 1 - g, so those are stepped in logarithms. `offset`
 * is added to a positive key first, which lets it reach 0. A step of 1 is a large one for every key. */
typedef struct {
    double sign; /* 0 for even steps. */
    double offset;
} Spacing;

Spacing parameter_spacing(const Parameter *parameter, double offset);
double spacing_position(Spacing spacing, double value);
double spacing_value(Spacing spacing, double position);

/* The value's change for a unit of position. */
double spacing_slope(Spacing spacing, double value);

#endif
