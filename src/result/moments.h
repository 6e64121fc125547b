/* The fluence and its flux, from a job with MOMENTS_ON_TETS or MOMENTS_ON_VOXELS. */
#ifndef TETMC_RESULT_MOMENTS_H
#define TETMC_RESULT_MOMENTS_H

#include "result/estimate.h"

/* Voxels with x fastest, or tets in the scene's order; geometry->input_tets gives the mesh's. */
static inline size_t moments_place_count(const Outcome *outcome) {
    return job_tally(outcome->table, TALLY_MOMENTS)->shape.size[0];
}

/* Fills sums[batch][place][part] for `count` places from `first` on, over the batches of map_batches.
 *
 * A place has tally_moment_parts: MOMENT_COUNT for steady light, and then, for each of time.frequencies, as
 * many weighted by cos(2 pi f t) and as many by sin(2 pi f t). Each is the sum over the batch's photons of
 * the integral of weight along their paths in the place, in mm; the last three of a group have the
 * direction's x, y and z under the integral. Over the photons and the place's volume, they give its mean
 * fluence and flux. */
void moments_read(const Outcome *outcome, size_t first, size_t count, double *sums);

#endif
