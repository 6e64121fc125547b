/* The strand that runs backwards from an OCT probe, and the sites that it leaves to be joined; see
 * oct_walk.h for the sums that they carry. */
#ifndef TETMC_TRANSPORT_OCT_BACKWARD_H
#define TETMC_TRANSPORT_OCT_BACKWARD_H

#include "transport/oct_lobes.h"
#include "transport/oct_strand.h"

enum { MOST_WAYPOINTS = 16 };

/* The chance, with its own reflectance, that light on its way down also sends a reflected branch. */
#define ECHO_CHANCE 0.25f

/* Stands for a density of 0, which a draw can reach only by rounding. */
#define LEAST_DENSITY 1e-15f

typedef struct {
    Vec3 position, onward; /* The direction in which light goes on from here to the probe. */
    int32_t tet;
    uint32_t region;
    float path, absorption;
    float below;    /* How much deeper than here that light gets. */
    float own_leg;  /* The rival of the leg that starts here, times the density of this site's scatter. */
    float rivals;   /* The sum of those of the later legs and of the aperture... */
    float branched; /* ...and of each times the branches between this site and its leg. */
} Waypoint;

/* Of a long strand, every stride-th is kept, from a random one on. */
typedef struct {
    Waypoint points[MOST_WAYPOINTS];
    uint32_t count, stride;
    float etendue;
} Waypoints;

TETMC_FN float echo_chance(const OctShot *shot, Vec3 incoming, float reflectance) {
    const bool heads_down = vec3_dot(incoming, shot->probe->axis) > 0.0f;
    return shot->probe->is_aimed && heads_down && reflectance > 0.0f
               ? greater(ECHO_CHANCE - reflectance, 0.0f)
               : 0.0f;
}

/* How often a branch takes a scatter of this angle, over how often chance alone does. */
TETMC_FN float turn_odds(const OctMedium *medium, float back_square, float over_density) {
    return medium->turn_chance * lobe_density(medium->turn_square, back_square) * over_density;
}

/* The rival of a straight leg, times the densities of the scatters at its two ends. */
TETMC_FN float leg_rival(float path, float thickness) { return path * path * reciprocal(decay(thickness)); }

/* Offers the site of this index. The bits of `word` choose which are kept. */
TETMC_FN void waypoints_offer(Waypoints *kept, const Waypoint *site, uint32_t index, uint32_t word) {
    if (index == MOST_WAYPOINTS * kept->stride) {
        const uint32_t odd = (word & kept->stride) != 0;
        kept->count = MOST_WAYPOINTS / 2;
        kept->stride *= 2;
        for (uint32_t i = 0; i < kept->count; i++) kept->points[i] = kept->points[2 * i + odd];
    }
    if (((index ^ word) & (kept->stride - 1)) == 0) kept->points[kept->count++] = *site;
}

/* A ray that is uniform in the probe's étendue, where it meets the body. */
TETMC_FN Strand backward_strand(OctShot *shot, uint32_t word) {
    const OctProbe *probe = shot->probe;
    const OctLine *line = shot->line;
    const Random r = shot_draw(shot);
    float sine, cosine;
    sine_cosine(uniform_angle(r.b), &sine, &cosine);
    const float reach = probe->radius * sqrtf(uniform(r.a)), square = line->sine * line->sine * uniform(r.c);
    const Vec3 through =
        vec3_step(vec3_step(line->aperture, probe->across, reach * cosine), probe->up, reach * sine);
    const Vec3 direction =
        vec3_renormalise(deflect(probe->axis, sqrtf(1.0f - square), sqrtf(square), uniform_angle(r.d)));
    const Contact contact = probe_contact(&shot->scene->mesh, probe, line, through, direction);
    const double distance = vector_dot(vector_sub(contact.point, widen(through)), widen(direction));
    Strand strand = strand_at(narrow(contact.point), direction, gap_path(line, (float)distance), word);
    strand.link = ~contact.triangle;
    if (contact.triangle >= 0) strand.phase = STRAND_ARRIVES;
    return strand;
}

/* Whether light from the source can pass the strand's site and still reach the probe within its last bin. */
TETMC_FN bool is_within_reach(const OctShot *shot, const Strand *strand, const OctEntry *entry) {
    const Vec3 offset = vec3_step(strand->position, entry->position, -1.0f);
    return mad(shot->probe->least_n, sqrtf(vec3_dot(offset, offset)), strand->path + entry->path) <
           shot->probe->path_stop;
}

TETMC_FN void trace_backwards(OctShot *shot, const OctEntry *entry, Random first, Waypoints *kept) {
    Strand strand = backward_strand(shot, first.a);
    if (strand.phase == STRAND_ENDED) return;
    kept->etendue = probe_etendue(shot, ~strand.link);
    strand_arrive(shot, &strand, first.b);
    float rivals = kept->etendue, branched = 0.0f;
    float over_density = 0.0f; /* Of the last scatter; 0 once the leg from there is bent. */
    for (uint32_t index = 0; strand.phase != STRAND_ENDED;) {
        strand_fly(shot, &strand);
        if (strand.phase == STRAND_LEAVES) strand_leave(shot, &strand);
        if (strand.phase == STRAND_ENDED || !is_within_reach(shot, &strand, entry)) return;
        const Random r = shot_draw(shot);
        if (strand.phase == STRAND_SCATTERS) {
            const OctMedium *medium = &shot->media[strand.region];
            const Waypoint site = {strand.position,
                                   vec3_scale(strand.direction, -1.0f),
                                   strand.tet,
                                   strand.region,
                                   strand.path,
                                   strand.absorption,
                                   strand.deepest - strand.depth,
                                   over_density * leg_rival(strand.leg, strand.thickness),
                                   rivals,
                                   branched};
            waypoints_offer(kept, &site, index++, first.c);
            const float square = oct_phase_draw(shot->scene, medium, r.a);
            over_density = reciprocal(greater(oct_phase_density(shot->oct, medium, square), LEAST_DENSITY));
            branched = mad(turn_odds(medium, 4.0f - square, over_density), rivals, branched);
            rivals = mad(site.own_leg, over_density, rivals);
            strand_set_out(&strand, deflect_by_chord(strand.direction, square, r.b), flight_of(r.c));
            continue;
        }
        over_density = 0.0f;
        if (strand.phase == STRAND_ARRIVES) {
            strand_arrive(shot, &strand, r.a);
            continue;
        }
        const Split split = strand_split(shot, &strand);
        if (uniform(r.a) < split.reflectance) {
            strand_reflect(&strand, split);
            const float chance = echo_chance(shot, vec3_scale(strand.direction, -1.0f), split.reflectance);
            branched = mad(chance / split.reflectance, rivals, branched);
        } else {
            strand_refract(shot, &strand, split);
        }
    }
}

#endif
