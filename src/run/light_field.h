/* The fluence on a target grid, as pilots have found it. It is smooth and above 0 everywhere, however few
 * photons came.
 */
#ifndef TETMC_RUN_LIGHT_FIELD_H
#define TETMC_RUN_LIGHT_FIELD_H

#include "scene/target_grid.h"

/* Corrects `fluence` by a pilot. A cell got `hits`, and would get `exposure` of them for each unit of
 * fluence. Where that expects few, the correction is that of a wider neighbourhood; where many were expected
 * and none came, the fluence falls to what would just have gone unseen. */
tetmc_status light_field_correct(const TargetGrid *grid, const float *hits, const float *exposure,
                                 float *fluence, tetmc_error *err);

#endif
