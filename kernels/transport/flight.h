/* The frequent phases: scattering, and moving to the end of a visit. They change nothing but the photon, so
 * the CPU runs them in vector lanes.
 *
 * A visit is a photon's stay in one tet, gate and voxel. Within it a scatter only moves the photon and asks
 * whether it is still inside; attenuation, the clock and the tallies wait for the visit's end. */
#ifndef TETMC_TRANSPORT_FLIGHT_H
#define TETMC_TRANSPORT_FLIGHT_H

#include "transport/grid.h"
#include "transport/photon.h"
#include "transport/scatter.h"
#include "transport/targets.h"

/* A photon is reviewed whenever this bit of its stalls comes on. */
enum { STALL_REVIEW = 64 };

/* Takes the whole flight if it ends within the visit. */
TETMC_HOT void photon_fly(const SceneView *scene, int32_t features, Photon *photon) {
    const Vec3 end = vec3_step(photon->position, photon->direction, photon->flight);
    const float path = photon->path + photon->flight;
    const PerFace gaps = photon_gaps(features, photon, end);
    /* Gathering the signs takes fewer operations than finding the least. */
    uint32_t signs = float_to_bits(gaps.a) | float_to_bits(gaps.b) | float_to_bits(gaps.c) |
                     float_to_bits(gaps.d) | float_to_bits(photon->room - path);
    if (features & FEATURE_GRID)
        signs |= float_to_bits(grid_depth(&scene->grid, photon->voxel, place_in_mesh(features, photon, end)));
    const bool inside = (int32_t)signs >= 0;
    photon->position.x = inside ? end.x : photon->position.x;
    photon->position.y = inside ? end.y : photon->position.y;
    photon->position.z = inside ? end.z : photon->position.z;
    photon->path = inside ? path : photon->path;
    photon->phase = inside ? PHASE_SCATTER : PHASE_MOVE;
}

/* For a medium without a table. */
TETMC_HOT float photon_formula_cosine(int32_t features, const Photon *photon, uint32_t word) {
    const float t = uniform_signed(word);
    return features & FEATURE_TWO_TERMS ? two_term_cosine(photon->g, photon->g2, photon->g2_share, t)
                                        : hg_cosine(photon->g, t);
}

/* For a strip with a negative slope. */
TETMC_FN float photon_other_cosine(const SceneView *scene, int32_t features, const Photon *photon,
                                   PhaseStrip strip, uint32_t word) {
    return photon->table ? rest_cosine(scene, strip, word) : photon_formula_cosine(features, photon, word);
}

/* With FEATURE_SCORES, for each scatter. `word` is the one that gave the cosine. */
TETMC_HOT void photon_score_scatter(int32_t features, Photon *photon, float cosine, uint32_t word) {
    const Term only = {false, uniform_signed(word)};
    const Term term = features & FEATURE_TWO_TERMS ? pick_term(photon->g2_share, only.t) : only;
    photon->g_score += term.is_second ? photon->g * (1.0f / 3) : hg_score(photon->g, term.t);
    if (features & FEATURE_DETECTORS) photon->transfer += 1.0f - cosine;
}

/* Two words serve a scatter: their high bits give the flight and the cosine, their low bytes the azimuth. */
TETMC_HOT float scatter_azimuth(uint32_t first, uint32_t second) {
    return uniform_angle((first * 256u + second) << 16);
}

/* Their middle bytes, which move the flight and the cosine by 2^-16 of their ranges, make the choice that
 * polarised light needs besides. Multiples of the golden ratio and of root 2 spread it evenly. */
TETMC_HOT void photon_turn_polarised(Photon *photon, Amplitudes by, float cosine, float sine, uint32_t first,
                                     uint32_t second) {
    photon->direction = polarised_deflect(&photon->polarisation, photon->direction, by, cosine, sine,
                                          scatter_azimuth(first, second),
                                          (first >> 8) * 0x9E3779B1u + (second >> 8) * 0x6A09E667u);
}

TETMC_HOT void photon_scatter(const SceneView *scene, int32_t features, Photon *photon, float cosine,
                              uint32_t first, uint32_t second) {
    const float sine = sine_of_cosine(cosine);
    if (features & FEATURE_POLARISED)
        photon_turn_polarised(photon, scene->amplitudes[amplitude_index(photon->amplitudes, cosine, sine)],
                              cosine, sine, first, second);
    else
        photon->direction = deflect(photon->direction, cosine, sine, scatter_azimuth(first, second));
    photon->flight = halvings_until_event(first) * photon->half_path;
    photon->scatters += features != 0; /* Cheaper than asking for detectors. */
    photon_fly(scene, features, photon);
}

/* One draw feeds two scatters. Its second half is dropped when the first flight ends the visit. */
TETMC_HOT void photon_scatter_twice(const SceneView *scene, int32_t features, Photon *photon) {
    const Random r = photon_draw(scene, features, photon);
    float first, second;
    if (features & FEATURE_TABLES) {
        const PhaseStrip a = scene->phase_strips[strip_index(photon->table, r.b)],
                         b = scene->phase_strips[strip_index(photon->table, r.d)];
        first = strip_cosine(a, r.b);
        second = strip_cosine(b, r.d);
        if (lesser(a.slope, b.slope) < 0.0f) {
            if (a.slope < 0.0f) first = photon_other_cosine(scene, features, photon, a, r.b);
            if (b.slope < 0.0f) second = photon_other_cosine(scene, features, photon, b, r.d);
        }
    } else {
        first = photon_formula_cosine(features, photon, r.b);
        second = photon_formula_cosine(features, photon, r.d);
    }
    if (features & FEATURE_SCORES) photon_score_scatter(features, photon, first, r.b);
    photon_scatter(scene, features, photon, first, r.a, r.b);
    if (photon->phase != PHASE_SCATTER) return;
    if (features & FEATURE_SCORES) photon_score_scatter(features, photon, second, r.d);
    photon_scatter(scene, features, photon, second, r.c, r.d);
}

#define SHORT_OPTICAL_PATH 0.125f

/* (1 - exp(-x)) / x up to SHORT_OPTICAL_PATH, by its series, which holds down to x = 0. */
TETMC_HOT float mean_transmission(float x) {
    return mad(mad(mad(mad(1.0f / 120, x, -1.0f / 24), x, 1.0f / 6), x, -0.5f), x, 1.0f);
}

/* Lowers the weight along a path, and returns the integral of weight over it: the track, in mm.
 * Short optical paths carry the subtraction's rounding forward (Kahan), so that what the weight loses is what
 * the track absorbs. */
TETMC_HOT float attenuate(float mua, float path, float *weight, float *debt) {
    const float x = mua * path, before = *weight;
    float track = before * path * mean_transmission(x);
    const float owed = mad(mua, track, *debt);
    float after = before - owed, unpaid = (after - before) + owed;
    if (x > SHORT_OPTICAL_PATH) {
        after = before * decay(x);
        unpaid = 0.0f;
        track = ((before - after) - *debt) * reciprocal(mua);
    }
    *weight = after;
    *debt = unpaid;
    return track;
}

TETMC_HOT float photon_room(const Photon *photon) {
    return lesser((photon->gate_end - photon->clock) * reciprocal(photon->absorber.n),
                  photon->absorber.pause);
}

/* What a finished visit leaves for the tallies. */
typedef struct {
    float track, path; /* mm; the track is weighted. */
    int32_t tet, voxel;
} Deposit;

/* Moves to the first of the next scatter, a face, and the end of the room, and ends the visit. */
TETMC_HOT Deposit photon_move(const SceneView *scene, int32_t features, Photon *photon) {
    photon->direction = vec3_renormalise(photon->direction);
    const Exit exit =
        tet_exit(&photon->planes, &photon->links, photon_gaps(features, photon, photon->position),
                 photon->direction, scene->mesh.diameter);
    const float to_tick = greater(photon->room - photon->path, 0.0f);
    float step = lesser(lesser(exit.distance, to_tick), photon->flight);
    photon->link = exit.link;
    photon->phase = (uint32_t)exit.link < LINK_BORDER ? PHASE_CROSS : PHASE_BORDER;
    /* An aimed walk pauses often, only to look at its target. */
    const bool only_looks = features & FEATURE_AIMED && photon->room == photon->absorber.pause;
    photon->phase = step != to_tick ? photon->phase : only_looks ? PHASE_RESUME : PHASE_TICK;
    Deposit deposit = {0.0f, 0.0f, photon->tet, -1};
    if (features & FEATURE_GRID) {
        Vec3 next;
        const float to_voxel =
            grid_exit(&scene->grid, photon->voxel, photon_place(features, photon), photon->direction, &next);
        const bool first = to_voxel < step;
        deposit.voxel = grid_index(&scene->grid, photon->voxel);
        photon->voxel = vec3(first ? next.x : photon->voxel.x, first ? next.y : photon->voxel.y,
                             first ? next.z : photon->voxel.z);
        photon->phase = first ? PHASE_RESUME : photon->phase;
        step = lesser(step, to_voxel);
    }
    /* Only rounding brings a scatter here. Ending the visit for it too spares every move a branch. */
    photon->phase = step == photon->flight ? PHASE_SCATTER : photon->phase;
    photon->position = vec3_step(photon->position, photon->direction, step);
    photon->flight -= step;

    deposit.path = photon->path + step;
    deposit.track = attenuate(photon->absorber.mua, deposit.path, &photon->weight, &photon->debt);
    photon_pass_time(photon, deposit.path, photon->absorber.n);
    const float least =
        features & FEATURE_FINE ? lesser(scene->least_step, 1e-3f * photon->half_path) : scene->least_step;
    photon->stalls = deposit.path < least ? photon->stalls + 1 : 0;
    photon->path = 0.0f;
    photon->room = photon_room(photon);
    return deposit;
}

/* Whether it must play roulette or be split. */
TETMC_HOT bool photon_is_off_weight(const SceneView *scene, int32_t features, const Photon *photon) {
    if (!(features & FEATURE_AIMED))
        return photon->weight < (features & FEATURE_DYE ? photon->cutoff : scene->roulette);
    const float target = photon_target(scene, features, photon);
    return (photon->weight * TARGET_SLACK < target) | (photon->weight > photon->ceiling * target);
}

/* Goes on after a visit's end. A review comes first, and sets the room again. */
TETMC_HOT void photon_resume(const SceneView *scene, int32_t features, Photon *photon) {
    if (features & FEATURE_FINE) photon_anchor(photon);
    const bool needs_review = ((photon->stalls & STALL_REVIEW) != 0) | (photon->weight < photon->floor) |
                              photon_is_off_weight(scene, features, photon);
    photon->room = needs_review ? 0.0f : photon->room;
    photon_fly(scene, features, photon);
    photon->phase = needs_review ? PHASE_REVIEW : photon->phase;
}

#endif
