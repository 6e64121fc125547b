/* Joins a site of a forward strand to one of the backward strand; see oct_walk.h. */
#ifndef TETMC_TRANSPORT_OCT_JOINT_H
#define TETMC_TRANSPORT_OCT_JOINT_H

#include "transport/oct_backward.h"

typedef struct {
    Strand strand;
    uint32_t scatters;
    bool is_trunk;
    float ways;   /* 1 for the trunk, and the odds of each branch that could have come this way. */
    float rivals; /* Of the legs before the last scatter, each times its ways. */
    float
        ways_by_turn; /* The ways to the last scatter, over its density; 0 once the leg from there is bent. */
    float glance_odds; /* Of the first scatter. */
} Forward;

/* A faint joint is made only now and then, and counts for more. Returns that factor, or 0. */
TETMC_FN float joint_roulette(OctShot *shot, float guess, float faint) {
    if (guess >= faint) return 1.0f;
    const uint32_t step = (uint32_t)(int32_t)(guess * reciprocal(faint) * 0x1p30f) * 2u + 2u;
    shot->credit += step;
    return shot->credit < step ? 0x1p32f * reciprocal((float)step) : 0.0f;
}

/* `own_leg` is as a Waypoint's, for the leg that ends at the forward strand's site. */
TETMC_FN void join(OctShot *shot, const Forward *from, float own_leg, const Waypoint *site, float scale) {
    const Strand *strand = &from->strand;
    const OctMedium *near = &shot->media[strand->region], *far = &shot->media[site->region];
    const Vec3 offset = vec3_step(site->position, strand->position, -1.0f);
    const float distance = sqrtf(vec3_dot(offset, offset)), leg = near->n * distance;
    const float path = strand->path + leg + site->path;
    if (path >= shot->probe->path_stop || path < shot->probe->path_start || far->n != near->n ||
        distance == 0.0f)
        return;
    const Vec3 direction = vec3_scale(offset, reciprocal(distance));
    const float near_square = chord_square_between(strand->direction, direction),
                far_square = chord_square_between(direction, site->onward);
    const float near_density = oct_phase_density(shot->oct, near, near_square),
                far_density = oct_phase_density(shot->oct, far, far_square);
    if (!(lesser(near_density, far_density) > LEAST_DENSITY)) return;
    /* The guess of the transmission falls slowly, as the way between may be clearer than its ends. */
    const float dimmed = leg * mad(lesser(near->mus, far->mus), distance, 1.0f);
    const float factor =
        joint_roulette(shot, scale * near_density * far_density * reciprocal(dimmed * dimmed * from->ways),
                       lesser(near->faint, far->faint));
    if (factor == 0.0f) return;

    const Coefficients between = strand_look(shot, strand, direction, distance, site->tet);
    if (between.mus == INFINITY) return;
    const float over_near = reciprocal(near_density), over_far = reciprocal(far_density);
    const float ways_on = from->ways + turn_odds(near, 4.0f - near_square, over_near);
    const float before = mad(own_leg, over_near, from->rivals);
    const float own = leg_rival(leg, between.mus) * over_near * over_far * from->ways;
    const float after = ways_on * mad(site->own_leg, over_far, site->rivals) +
                        mad(turn_odds(far, 4.0f - far_square, over_far), site->rivals, site->branched);
    const float kept = decay(strand->absorption + between.mua + site->absorption);
    const float depth = mad(leg, vec3_dot(direction, line_inward(shot->line, near->n)), strand->depth);
    oct_score(shot, shot->weight * kept * factor * scale / (before + own + after), path,
              greater(strand->deepest, depth + site->below), false);
}

#endif
