/* A strand is a path that grows into the body, from the source or backwards from the probe. This is its
 * geometry, which is the same both ways. */
#ifndef TETMC_TRANSPORT_OCT_STRAND_H
#define TETMC_TRANSPORT_OCT_STRAND_H

#include "transport/oct_probe.h"

/* After so many steps in a row that hardly move it, a strand is shoved; after the limit it is lost. */
enum { STRAND_SHOVE_STALLS = 16, STRAND_STALL_LIMIT = 2048 };

typedef enum {
    STRAND_FLIES,    /* Inside. */
    STRAND_SCATTERS, /* At a scattering site. */
    STRAND_AT_FACE,  /* On the face in its link, from inside, where it may be reflected. */
    STRAND_ARRIVES,  /* On the outer triangle in its link, from outside. */
    STRAND_LEAVES,   /* There too, and heading away. */
    STRAND_ENDED
} StrandPhase;

typedef struct {
    Vec3 position, direction;
    int32_t phase, tet, link;
    uint32_t region, stalls;
    float flight;         /* The integral of mus that is left until it scatters. */
    float absorption;     /* The integral of mua. */
    float path;           /* From the probe. */
    float depth, deepest; /* The integral of n along line_inward, and its greatest value so far. */
    float leg, thickness; /* The path, and the integral of mus, since the last scatter. */
} Strand;

typedef struct {
    float mua, mus;
} Coefficients;

TETMC_FN Coefficients coefficients_at(const OctShot *shot, int32_t tet, uint32_t region) {
    Coefficients own = {shot->media[region].mua, shot->media[region].mus};
    if (shot->scene->features & FEATURE_PER_TET) {
        own.mua = shot->scene->tet_optics[tet].mua;
        own.mus = (float)TETMC_LN2 * reciprocal(shot->scene->tet_optics[tet].half_path);
    }
    return own;
}

TETMC_FN float flight_of(uint32_t word) { return (float)TETMC_LN2 * halvings_until_event(word); }

TETMC_FN Strand strand_at(Vec3 position, Vec3 direction, float path, uint32_t word) {
    const Strand strand = {position,        direction, STRAND_ENDED, 0,    LINK_NONE, 0,    0,
                           flight_of(word), 0.0f,      path,         path, path,      0.0f, 0.0f};
    return strand;
}

TETMC_FN void strand_enter(const OctShot *shot, Strand *strand, int32_t tet) {
    strand->tet = tet;
    strand->region = shot->scene->mesh.regions[tet];
    strand->phase = STRAND_FLIES;
}

TETMC_FN void strand_pass(const OctShot *shot, Strand *strand, float n, float distance) {
    const float path = n * distance;
    strand->path += path;
    strand->leg += path;
    strand->depth = mad(path, vec3_dot(strand->direction, line_inward(shot->line, n)), strand->depth);
    strand->deepest = greater(strand->deepest, strand->depth);
}

TETMC_FN void strand_lose(OctShot *shot, Strand *strand) {
    shot->is_lost = true;
    strand->phase = STRAND_ENDED;
}

/* A ray exactly along an edge can circle it without advancing. */
TETMC_FN void strand_count_stall(OctShot *shot, Strand *strand, float step) {
    strand->stalls = step < shot->scene->least_step ? strand->stalls + 1 : 0;
    if (strand->stalls % STRAND_SHOVE_STALLS != STRAND_SHOVE_STALLS - 1) return;
    const Random r = shot_draw(shot);
    const float size =
        rounding_reach(&shot->scene->mesh, strand->position) * (float)strand->stalls / STRAND_SHOVE_STALLS;
    strand->position = vec3_step(strand->position,
                                 vec3(uniform_signed(r.a), uniform_signed(r.b), uniform_signed(r.c)), size);
    if (strand->stalls > STRAND_STALL_LIMIT) strand_lose(shot, strand);
}

/* For STRAND_FLIES: to the next scatter, change of index or outer face. */
TETMC_FN void strand_fly(OctShot *shot, Strand *strand) {
    const MeshView *mesh = &shot->scene->mesh;
    while (strand->phase == STRAND_FLIES) {
        const Planes *planes = &mesh->planes[strand->tet];
        const Exit exit =
            tet_exit(planes, &mesh->links[strand->tet], tet_gaps(planes, planes->offset, strand->position),
                     strand->direction, mesh->diameter);
        const Coefficients own = coefficients_at(shot, strand->tet, strand->region);
        const float n = shot->media[strand->region].n;
        const bool scatters = strand->flight < exit.distance * own.mus;
        const float step = scatters ? strand->flight * reciprocal(own.mus) : exit.distance;
        strand->position = vec3_step(strand->position, strand->direction, step);
        strand->flight = greater(mad(-own.mus, step, strand->flight), 0.0f);
        strand->thickness = mad(own.mus, step, strand->thickness);
        strand->absorption = mad(own.mua, step, strand->absorption);
        strand->link = exit.link;
        strand_pass(shot, strand, n, step);
        const int32_t next = exit.link & ~LINK_BORDER;
        if (strand->path >= shot->probe->path_stop)
            strand->phase = STRAND_ENDED;
        else if (scatters)
            strand->phase = STRAND_SCATTERS;
        else if (exit.link == LINK_NONE)
            strand_lose(shot, strand);
        else if (exit.link < 0 || shot->media[mesh->regions[next]].n != n)
            strand->phase = STRAND_AT_FACE;
        else
            strand_enter(shot, strand, next);
        strand_count_stall(shot, strand, step);
    }
}

/* For STRAND_AT_FACE. */
TETMC_FN Split strand_split(const OctShot *shot, const Strand *strand) {
    const SceneView *scene = shot->scene;
    const MeshView *mesh = &scene->mesh;
    const Medium *far = strand->link < 0 ? medium_beyond(scene, 0, ~strand->link)
                                         : &scene->media[mesh->regions[strand->link & ~LINK_BORDER]];
    const Vec3 normal =
        tet_normal(&mesh->planes[strand->tet], face_of_link(&mesh->links[strand->tet], strand->link));
    Split split = fresnel_split(strand->direction, normal,
                                index_ratio(shot->media[strand->region].n, far->absorber.n, far->wall));
    if (far->wall == WALL_MIRROR) split.reflectance = 1.0f;
    return split;
}

TETMC_FN void strand_reflect(Strand *strand, Split split) {
    strand->direction = vec3_renormalise(split.reflected);
    strand->phase = STRAND_FLIES;
}

TETMC_FN void strand_refract(const OctShot *shot, Strand *strand, Split split) {
    strand->direction = vec3_renormalise(split.refracted);
    if (strand->link < 0)
        strand->phase = STRAND_LEAVES;
    else
        strand_enter(shot, strand, strand->link & ~LINK_BORDER);
}

/* For STRAND_ARRIVES. */
TETMC_FN void strand_arrive(const OctShot *shot, Strand *strand, uint32_t word) {
    const Split split = fresnel_entry(shot->scene, 0, ~strand->link, strand->direction);
    const bool reflects = uniform(word) < split.reflectance;
    strand->direction = vec3_renormalise(reflects ? split.reflected : split.refracted);
    if (reflects)
        strand->phase = STRAND_LEAVES;
    else
        strand_enter(shot, strand, shot->scene->mesh.triangles[~strand->link].tet);
}

/* For STRAND_LEAVES: to where it meets the body again, if that is followed. */
TETMC_FN void strand_leave(OctShot *shot, Strand *strand) {
    const SceneView *scene = shot->scene;
    const Medium *outside = medium_beyond(scene, 0, ~strand->link);
    strand->phase = STRAND_ENDED;
    if (!(scene->features & FEATURE_REENTRY) || outside->wall == WALL_MATCHED ||
        clears_horizon(scene, ~strand->link, strand->direction))
        return;
    Contact contact = surface_return(&scene->mesh, WHOLE_TREE, strand->position, strand->direction);
    if (has_clipped_ridge(&scene->mesh, ~strand->link, strand->position, contact))
        contact = search_ray(&scene->mesh, widen(strand->position), strand->direction, 0.0);
    if (contact.triangle < 0) return;
    strand->position = narrow(contact.point);
    strand->link = ~contact.triangle;
    strand_pass(shot, strand, outside->absorber.n, (float)contact.distance);
    if (strand->path < shot->probe->path_stop) strand->phase = STRAND_ARRIVES;
    strand_count_stall(shot, strand, (float)contact.distance);
}

/* For STRAND_SCATTERS. */
TETMC_FN void strand_set_out(Strand *strand, Vec3 direction, float flight) {
    strand->direction = direction;
    strand->flight = flight;
    strand->leg = strand->thickness = 0.0f;
    strand->phase = STRAND_FLIES;
}

/* The integrals of mua and mus from a strand's site along a straight line to a point in the tet `goal`. That
 * of mus is infinite where the line meets another index or leaves the body. */
TETMC_FN Coefficients strand_look(OctShot *shot, const Strand *strand, Vec3 direction, float distance,
                                  int32_t goal) {
    const MeshView *mesh = &shot->scene->mesh;
    const Coefficients blocked = {0.0f, INFINITY};
    Coefficients sums = {0.0f, 0.0f};
    float done = 0.0f;
    int32_t tet = strand->tet;
    for (uint32_t stalls = 0; stalls < STRAND_STALL_LIMIT;) {
        const uint32_t region = mesh->regions[tet];
        if (shot->media[region].n != shot->media[strand->region].n) return blocked;
        const Planes *planes = &mesh->planes[tet];
        Exit exit = {distance, LINK_NONE};
        if (tet != goal)
            exit = tet_exit(planes, &mesh->links[tet], tet_gaps(planes, planes->offset, strand->position),
                            direction, distance);
        const Coefficients own = coefficients_at(shot, tet, region);
        const float step = greater(exit.distance - done, 0.0f);
        sums.mua = mad(own.mua, step, sums.mua);
        sums.mus = mad(own.mus, step, sums.mus);
        if (exit.link < 0) return exit.link == LINK_NONE ? sums : blocked;
        done = greater(done, exit.distance);
        stalls = step > 0.0f ? 0 : stalls + 1;
        tet = exit.link & ~LINK_BORDER;
    }
    shot->is_lost = true;
    return blocked;
}

#endif
