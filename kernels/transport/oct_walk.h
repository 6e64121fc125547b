/* The walk of an OCT detector: bidirectional, with multiple importance sampling (Veach and Guibas 1995).
 *
 * A strand from the source, the trunk, goes as any photon does. Some of its scatters and reflections also
 * send a branch back towards the probe, and its first scatter sends a glance, which scatters no more. Another
 * strand runs backwards from the probe. A path of light is found when a forward strand leaves through the
 * aperture, or when one of its scattering sites is joined by a straight leg to one of the backward strand's.
 *
 * So one path can be found in many ways. Each find scores the path's power over the sum of the densities of
 * all those ways, which is unbiased, and is never more than any one way would score. In units of the plain
 * walk's density, and times the probe's étendue, the ways have these rivals:
 *
 *   leaving through the aperture      the étendue
 *   joining along a leg of length r   (n r)² / (p p' T), with the phase function at both ends and the leg's
 *                                     transmission; 0 if the leg is refracted or reflected
 *
 * Each counts once for the trunk, and for each earlier branch point with the odds of that branch. The strands
 * carry the sums, so a joint costs the same however long they are. */
#ifndef TETMC_TRANSPORT_OCT_WALK_H
#define TETMC_TRANSPORT_OCT_WALK_H

#include "transport/oct_joint.h"

/* For STRAND_LEAVES. */
TETMC_FN void forward_leave(OctShot *shot, Forward *forward) {
    Strand *strand = &forward->strand;
    const float rest = probe_takes(shot, ~strand->link, strand->position, strand->direction);
    if (rest >= 0.0f) {
        float ways = forward->ways;
        if (shot->probe->is_aimed) {
            ways += forward->rivals / probe_etendue(shot, ~strand->link);
            if (forward->scatters == 1) ways += forward->glance_odds / decay(strand->thickness);
        }
        oct_score(shot, shot->weight * decay(strand->absorption) / ways, strand->path + rest, strand->deepest,
                  forward->scatters == 1);
    }
    strand_leave(shot, strand);
}

/* The squared width of the cone in which once-scattered light can come back, by paraxial optics. */
TETMC_FN float glance_square(const OctShot *shot, const Strand *strand) {
    const OctLine *line = shot->line;
    const float n = shot->media[strand->region].n, gap = strand->path - strand->leg;
    const float defocus = (gap / line->n_gap - line->focus) / line->n_gap + strand->leg / (n * n);
    const float width =
        lesser(line->sine * line->n_gap, shot->probe->radius / greater(fabsf(defocus), 1e-9f)) / n;
    return lesser(greater(width * width, 1e-9f), 4.0f);
}

/* After a scatter into `direction`, whose chords from the way on and the way back have these squares.
 * `glance` is a glance_square, or 0. */
TETMC_FN Forward forward_turned(const OctShot *shot, Forward forward, float own_leg, float square,
                                float back_square, float glance, Vec3 direction, float flight) {
    const OctMedium *medium = &shot->media[forward.strand.region];
    strand_set_out(&forward.strand, direction, flight);
    forward.scatters++;
    if (!shot->probe->is_aimed) return forward;
    const float density = oct_phase_density(shot->oct, medium, square);
    const float over_density = reciprocal(greater(density, LEAST_DENSITY));
    if (density <= LEAST_DENSITY && !forward.is_trunk) forward.strand.phase = STRAND_ENDED;
    forward.rivals = mad(own_leg, over_density, forward.rivals);
    forward.ways_by_turn = forward.ways * over_density;
    forward.ways += turn_odds(medium, back_square, over_density);
    if (glance > 0.0f) forward.glance_odds = lobe_density(glance, back_square) * over_density;
    return forward;
}

/* The strands that wait while a branch is followed: the trunk, and at its first scatter one more. */
typedef struct {
    Forward strands[2];
    uint32_t count;
} Waiting;

/* For STRAND_SCATTERS. */
TETMC_FN void forward_scatter(OctShot *shot, Forward *forward, const Waypoints *kept, Waiting *waiting) {
    const Strand *strand = &forward->strand;
    const OctMedium *medium = &shot->media[strand->region];
    const bool is_aimed = shot->probe->is_aimed;
    const float own_leg = is_aimed ? forward->ways_by_turn * leg_rival(strand->leg, strand->thickness) : 0.0f;
    TETMC_ROLLED
    for (uint32_t i = 0; i < kept->count; i++)
        join(shot, forward, own_leg, &kept->points[i], kept->etendue * (float)kept->stride);

    const Random r = shot_draw(shot);
    const float glance = is_aimed && forward->scatters == 0 ? glance_square(shot, strand) : 0.0f;
    const float square = oct_phase_draw(shot->scene, medium, r.a);
    Forward parent = *forward;
    *forward = forward_turned(shot, parent, own_leg, square, 4.0f - square, glance,
                              deflect_by_chord(strand->direction, square, r.b), flight_of(r.c));
    if (!parent.is_trunk) return;
    parent.is_trunk = false;
    TETMC_ROLLED
    for (int is_glance = 0; is_glance < 2; is_glance++) {
        if (is_glance ? glance == 0.0f : !(uniform(r.d) < medium->turn_chance)) continue;
        const Random own = shot_draw(shot);
        const float back_square = lobe_draw(is_glance ? glance : medium->turn_square, own.a);
        const Vec3 direction =
            deflect_by_chord(vec3_scale(parent.strand.direction, -1.0f), back_square, own.b);
        waiting->strands[waiting->count++] = *forward;
        *forward = forward_turned(shot, parent, own_leg, 4.0f - back_square, back_square, glance, direction,
                                  is_glance ? INFINITY : flight_of(own.c));
    }
}

/* For STRAND_AT_FACE. */
TETMC_FN void forward_meet_face(OctShot *shot, Forward *forward, Waiting *waiting) {
    const Random r = shot_draw(shot);
    const Split split = strand_split(shot, &forward->strand);
    const float chance = echo_chance(shot, forward->strand.direction, split.reflectance);
    forward->ways_by_turn = 0.0f;
    Forward echo = *forward;
    strand_reflect(&echo.strand, split);
    if (chance > 0.0f) echo.ways += chance / split.reflectance;
    if (uniform(r.a) < split.reflectance)
        *forward = echo;
    else
        strand_refract(shot, &forward->strand, split);
    if (!forward->is_trunk || !(uniform(r.b) < chance)) return;
    waiting->strands[waiting->count++] = *forward;
    *forward = echo;
    forward->is_trunk = false;
    forward->strand.flight = flight_of(r.c);
}

/* Whether light from the strand's site can reach the probe within its last bin. No way there is shorter than
 * its depth, less what the lens takes off a slanted ray. */
TETMC_FN bool can_return(const OctShot *shot, const Strand *strand) {
    const OctLine *line = shot->line;
    const float depth = vec3_dot(vec3_step(strand->position, line->aperture, -1.0f), shot->probe->axis);
    return strand->path + mad(line->focus, sine_of_cosine(line->sine), depth) < shot->probe->path_stop;
}

TETMC_FN void trace_forwards(OctShot *shot, const OctEntry *entry, uint32_t word, const Waypoints *kept) {
    Forward forward = {
        strand_at(entry->position, entry->direction, entry->path, word), 0, true, 1.0f, 0.0f, 0.0f, 0.0f};
    Strand *strand = &forward.strand;
    Waiting waiting;
    waiting.count = 0;
    strand_enter(shot, strand, entry->tet);
    for (;;) {
        strand_fly(shot, strand);
        if (strand->phase == STRAND_LEAVES)
            forward_leave(shot, &forward);
        else if (strand->phase == STRAND_ARRIVES)
            strand_arrive(shot, strand, shot_draw(shot).a);
        else if (strand->phase == STRAND_ENDED || !can_return(shot, strand)) {
            if (!waiting.count) return;
            forward = waiting.strands[--waiting.count];
        } else if (strand->phase == STRAND_SCATTERS)
            forward_scatter(shot, &forward, kept, &waiting);
        else
            forward_meet_face(shot, &forward, &waiting);
    }
}

/* Traces one photon number at one line. `scene` is an oct_scene. */
TETMC_FN void oct_shoot(const SceneView *scene, const OctView *oct, const TallyView *tally, uint32_t index,
                        uint64_t photon) {
    const OctLine *line = &oct->lines[index];
    const OctProbe *probe = &oct->probes[line->probe];
    const Halves number = halves(photon);
    const uint32_t source = source_of_photon(scene, number);
    const OctEntry entry = scene->starts_alike
                               ? line->entry
                               : oct_entry(scene, probe, line, index * scene->source_count + source, number);
    if (entry.tet < 0) return;
    const uint32_t stream = STREAM_OF_OCT_LINE | index;
    const Random forwards = rng_draw(&scene->key, number, stream, 0);
    OctShot shot = {scene,
                    oct,
                    tally,
                    probe,
                    line,
                    oct->media + probe->first_medium,
                    number,
                    stream,
                    1,
                    scene->sources_apart ? source : 0,
                    forwards.b,
                    uniform(forwards.c),
                    entry.weight,
                    0.0f,
                    0.0f,
                    false};
    Waypoints kept;
    kept.count = 0;
    kept.stride = 1;
    if (probe->is_aimed) trace_backwards(&shot, &entry, shot_draw(&shot), &kept);
    trace_forwards(&shot, &entry, forwards.a, &kept);
    shot_end(&shot);
}

#endif
