/* Means of the summary's cells with their derivatives by the regions' properties, and arithmetic on them that
 * carries both the derivatives and the noise, each to first order. */
#ifndef TETMC_RESULT_DUAL_H
#define TETMC_RESULT_DUAL_H

#include "result/estimate.h"

/* The covariance of two such numbers of one run is the sum of the products of their noises. */
typedef struct {
    double value, noise[SUMMARY_BATCHES];
    double photons; /* Of a reading: how many of equal weight would give its noise. */
} Noisy;

/* Element 0 is a reading, and element 1 + i its derivative i. */
typedef Noisy *Dual;

/* What a derivative is by. */
typedef struct {
    Property property;
    int region;
    double factor; /* From its cells' unit; NaN if the run cannot tell the derivative. */
} Variable;

const char *property_name(Property property);

typedef struct {
    const Outcome *outcome;
    const Settings *settings; /* Of the rows' point. */
    Rows rows;                /* May be changed between readings. */
    Batches batches;
    int count; /* Of the derivatives. */
    Variable *variables;
    Dual spare[3]; /* For the caller's use. */
    double *sums;
} DualReader;

/* False when out of memory. It must be freed then too. */
bool dual_reader_create(const Outcome *outcome, const Settings *settings, Rows rows, DualReader *reader);
void dual_reader_free(DualReader *reader);

/* Of element i, which is the reading itself for 0. */
Estimate dual_estimate(const DualReader *reader, const Noisy *dual, int i);

void dual_clear(const DualReader *reader, Dual dual);

/* Adds `factor` times a cell's mean per photon, in its unit. */
void dual_add_cell(const DualReader *reader, Dual dual, const Tally *tally, uint64_t cell, double factor);

/* Adds the mean absorption in a region, which depends on its mua directly too. It uses the last spare. */
void dual_add_absorbed(const DualReader *reader, Dual dual, int region);

/* NaN if the divisor is 0. */
void dual_divide(const DualReader *reader, Dual dual, const Noisy *divisor);

/* Turns the cosine's and the sine's part of a wave into its amplitude, and its phase in degrees of delay. */
void dual_to_polar(const DualReader *reader, Dual cosine, Dual sine);

#endif
