/* From the fields that pilots have found to target weights. `light` is the sources' fluence, and `worth` the
 * fluence of light sent backwards from the aims, which by reciprocity is what a photon there will give them.
 */
#ifndef TETMC_RUN_TARGET_RULES_H
#define TETMC_RUN_TARGET_RULES_H

#include "scene/target_grid.h"
#include "transport/targets.h"

/* No target is lower. It leaves room under a reading of 1e-15 of the launched power. */
#define LOWEST_TARGET 1e-18f

/* That of a packet of the cell's colour as it sets out. */
static inline float usual_weight(const TargetGrid *grid, size_t cell) {
    return grid->colours > 1 && cell >= (size_t)grid->view.first_emission ? grid->emitted_weight : 1;
}

/* Each of these fills `weights`, and returns the view that has them. */

/* Photons are never split, and play roulette under `weight` times their usual one. */
TargetView targets_for_roulette(const TargetGrid *grid, float weight, float *weights);

/* Photons are equally dense wherever the light is faint (MAGIC; Davis and Turner 2011). They leave `effort`
 * times the track that they would if they were absorbed whole. */
TargetView targets_for_even_density(const TargetGrid *grid, const float *light, double effort,
                                    float *weights);

/* For light that goes backwards: weight times the sources' fluence is the same everywhere. */
TargetView targets_towards_sources(const TargetGrid *grid, const float *light, float *weights);

/* Weight times worth is the same everywhere (CADIS; Wagner and Haghighat 1998). A photon leaves at most about
 * `most_track` cells of track. */
TargetView targets_towards_aims(const TargetGrid *grid, const float *light, const float *worth,
                                double most_track, float *weights);

/* Fills `raised` with a worth that is up to four times higher where few of the photons that count pass. A
 * probe's matrix is wanted there too, as in the brain. */
void worth_raise_byways(const TargetGrid *grid, const float *light, const float *worth, float *raised);

/* Each time halves the decades by which the weights differ from 1. */
void targets_flatten(const TargetGrid *grid, int times, float *weights);

static inline float field_at(const TargetGrid *grid, const float *field, Vec3 place) {
    return field[target_cell(&grid->view, place)];
}

#endif
