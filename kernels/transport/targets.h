/* The weight that a photon should have at each place of an aimed run. Targets lie on a grid of their own, so
 * that they do not depend on the mesh. */
#ifndef TETMC_TRANSPORT_TARGETS_H
#define TETMC_TRANSPORT_TARGETS_H

#include "transport/dye.h"
#include "transport/place.h"

/* A photon of over this many times its target is split, and one of under its target over this plays roulette.
 */
#define TARGET_SLACK 2.0f

/* A pilot counts its survey in hits: tracks of SURVEY_HIT_CELLS cells' length at the place's target weight.
 */
#define SURVEY_HIT_CELLS 2.0f
#define UNITS_PER_HIT 0x1p12f

/* In cells from the grid's lower corner. */
TETMC_HOT Vec3 target_coordinates(const TargetView *targets, Vec3 place) {
    return vec3_step(targets->shift, place, targets->cells_per_mm);
}

/* A place beyond the grid belongs to the nearest cell. */
TETMC_HOT int32_t target_cell(const TargetView *targets, Vec3 place) {
    const Vec3 q = target_coordinates(targets, place);
    const int32_t i = (int32_t)lesser(greater(q.x, 0.0f), targets->last.x),
                  j = (int32_t)lesser(greater(q.y, 0.0f), targets->last.y),
                  k = (int32_t)lesser(greater(q.z, 0.0f), targets->last.z);
    return i + targets->columns * (j + targets->rows * k);
}

TETMC_FN bool targets_cover(const TargetView *targets, Vec3 place) {
    const Vec3 q = target_coordinates(targets, place), beyond = vec3_step(q, targets->last, -1.0f);
    return lesser(lesser(q.x, q.y), q.z) >= 0.0f && greater(greater(beyond.x, beyond.y), beyond.z) < 1.0f;
}

/* For the photon's colour. */
TETMC_HOT float target_weight(const SceneView *scene, int32_t features, const Photon *photon, int32_t cell) {
    const TargetView *targets = &scene->targets;
    return targets
        ->weights[cell + (photon_is_emission(scene, features, photon) ? targets->first_emission : 0)];
}

/* A photon keeps its heading for about a transport length, so it is worth what light is worth that far ahead.
 */
TETMC_HOT float photon_target(const SceneView *scene, int32_t features, const Photon *photon) {
    const Vec3 ahead = vec3_step(photon_place(features, photon), photon->direction, photon->lead);
    return target_weight(scene, features, photon, target_cell(&scene->targets, ahead));
}

#endif
