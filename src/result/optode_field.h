/* The light of one optode of a probe, kept small enough to hold many at once.
 *
 * A quantity's noise is a number for each batch of the maps. The sum of their squares is its variance, and
 * that of their products with another's from the same run is the covariance. */
#ifndef TETMC_RESULT_OPTODE_FIELD_H
#define TETMC_RESULT_OPTODE_FIELD_H

#include "result/estimate.h"

#include <complex.h>

/* A zeroed one is empty. */
typedef struct {
    size_t parts, batches; /* The parts of a cell are as in moments.h. */
    float *means;          /* [cell][part], for one launched photon; the tets are in the mesh's order. */
    float *steps;          /* [cell][part]: the unit of the noise. */
    int8_t *noise;         /* [cell][part][batch] */
} OptodeField;

double optode_field_bytes(size_t cells, const Settings *settings);

/* From a job with moments. It must be freed after a failure too. */
tetmc_status optode_field_create(const Outcome *outcome, OptodeField *field, tetmc_error *err);
void optode_field_free(OptodeField *field);

/* What a detector read, for one launched photon. The angle is the delay. */
typedef struct {
    double complex value, noise[SUMMARY_BATCHES];
} Phasor;

/* Wave 0 is steady light, and wave i + 1 the detector's frequency i. */
Phasor phasor_of_detector(const Outcome *outcome, int detector, int wave);

#endif
