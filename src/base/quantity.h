/* Numbers with units, read and written alike in every locale. */
#ifndef TETMC_BASE_QUANTITY_H
#define TETMC_BASE_QUANTITY_H

#include "base/error.h"

#include <stdbool.h>

/* The base units are mm, 1/mm, ns, s (DURATION), W, J, degrees and GHz; nm for a WAVELENGTH, and µmol/L for a
 * CONCENTRATION. */
typedef enum {
    QUANTITY_PLAIN,
    QUANTITY_FRACTION,
    QUANTITY_LENGTH,
    QUANTITY_VOLUME,
    QUANTITY_COEFFICIENT,
    QUANTITY_TIME,
    QUANTITY_DURATION,
    QUANTITY_POWER,
    QUANTITY_ANGLE,
    QUANTITY_FREQUENCY,
    QUANTITY_WAVELENGTH,
    QUANTITY_CONCENTRATION,
    QUANTITY_POWER_PER_LENGTH,
    QUANTITY_IRRADIANCE,
    QUANTITY_DOSE,
    QUANTITY_NUMBER_DENSITY,
    QUANTITY_DIFFUSIVITY
} Quantity;

/* A value as the user gave it. Messages name its key and its place. */
typedef struct {
    const char *key, *text;
    Location at;
} GivenValue;

/* Reads `fewest` to `most` finite numbers, in the base unit. Spaces or commas separate them, and a unit holds
 * for the bare numbers before it: "1 2 3 cm". `count` may be null. */
tetmc_status quantity_parse(GivenValue given, Quantity quantity, int fewest, int most, double *values,
                            int *count, tetmc_error *err);

/* Reads a unit alone, as its size in the base unit. */
tetmc_status quantity_parse_unit(GivenValue given, Quantity quantity, double *size, tetmc_error *err);

/* Whether a list has a number that a comma has cut in two, as the leading zeros in 0,05 and 1,000 show. A
 * list that is padded throughout, such as 08,09,10, has none. */
bool quantity_has_split_number(const char *text);

/* Where the first unit starts in a list of numbers; null if they are all bare. */
const char *quantity_first_unit(const char *text);

/* The name of the unit that is `size` base units; empty if there is none. */
const char *quantity_unit_name(Quantity quantity, double size);

typedef struct {
    char text[32];
} NumberText;

/* Rounded to `digits` significant ones; with 0, the fewest that read back as the same bits. */
NumberText number_text(double value, int digits);

#endif
