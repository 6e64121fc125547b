/* A channel's sensitivity, from the light of its source and that of its detector turned round.
 *
 * To first order in angle, with F the fluence, J the flux and ' the detector's light, the reading changes by
 * -(F F' - 3 J.J') / 4 pi for each mm³ and unit of mua, and by 3 J.J' / 4 pi for musp. The mean of
 * F F' over a cell exceeds the product of the means by the gradients times the cell's second moment, and
 * Fick's law gives those from the fluxes.
 *
 * A dye emits evenly in angle, so the emitted reading changes by its efficiency times F F' / 4 pi, where ' is
 * now the detector's light at the emission's wavelength. */
#ifndef TETMC_RESULT_SENSITIVITY_H
#define TETMC_RESULT_SENSITIVITY_H

#include "result/matrix_basis.h"
#include "result/matrix_row.h"
#include "result/optode_field.h"

typedef struct {
    const Settings *settings; /* The probe's. */
    const MatrixBasis *basis;
    const OptodeField *forward, *reverse[2]; /* By colour. */
    const Phasor *readings;                  /* Of each wave, from the forward run. */
    const SceneView *view;                   /* For the media of both colours. */
    double etendue, power;                   /* The detector's, in mm² sr, and the source's, in W. */
} ChannelLight;

/* `paths` gets the partial path that the row implies in each region, and then that in all. The row must be
 * freed after a failure too. */
tetmc_status sensitivity_row(const ChannelLight *light, MatrixRow *row, Estimate *paths, tetmc_error *err);

#endif
