/* Takes a photon from its source to its first tet. */
#ifndef TETMC_TRANSPORT_START_H
#define TETMC_TRANSPORT_START_H

#include "transport/fresnel.h"
#include "transport/photon.h"
#include "transport/search.h"
#include "transport/source.h"

/* A photon that reflects more often than this outside the body is lost. */
enum { MAX_OUTSIDE_BOUNCES = 100000 };

typedef struct __attribute__((aligned(16))) {
    Vec3 position;
    float reflected; /* The part of its weight that stayed outside. */
    Vec3 direction;
    float clock;
    int32_t tet, fate;
    uint32_t medium, row;
} Start;

/* A point nearer than this to the outer surface, in mm, is on it. */
TETMC_FN double surface_thickness(const MeshView *mesh) { return 1e-9 * mesh->diameter; }

/* The tet that light from `position` sets out in, or -1 if that is outside the mesh or on its surface. On a
 * face between regions, it is the tet that the light heads into. */
TETMC_FN int32_t start_tet(const MeshView *mesh, Vector position, Vec3 direction) {
    const Vec3 rough = narrow(position);
    const float reach = rounding_reach(mesh, rough);
    const Contact near = search_nearest(mesh, position, 8.0 * reach);
    if (near.triangle < 0) return search_tet(mesh, vec3_step(rough, direction, 2.0f * reach), reach);
    const Triangle *triangle = &mesh->triangles[near.triangle];
    const double depth = vector_dot(vector_sub(near.point, position), widen(triangle->normal));
    return depth > surface_thickness(mesh) ? search_tet(mesh, rough, reach) : -1;
}

/* The reflection is split off the weight, unless it would meet the body again: then chance picks one way. */
TETMC_FN void start_from_outside(const SceneView *scene, Halves number, Contact contact, Start *start) {
    const MeshView *mesh = &scene->mesh;
    start->fate = contact.triangle < 0 ? FATE_MISSED : FATE_LOST;
    for (uint32_t bounce = 0; contact.triangle >= 0 && bounce < MAX_OUTSIDE_BOUNCES; bounce++) {
        const Split split = fresnel_entry(scene, start->medium, contact.triangle, start->direction);
        start->clock +=
            (float)contact.distance * medium_beyond(scene, start->medium, contact.triangle)->absorber.n;
        Contact next = {-1, 0.0, contact.point};
        if (scene->features & FEATURE_REENTRY && split.reflectance > 0.0f)
            next = search_ray(mesh, contact.point, split.reflected, surface_thickness(mesh));
        if (next.triangle < 0) {
            start->reflected = split.reflectance;
        } else if (uniform(rng_draw(&scene->key, number, STREAM_SOURCE, DRAW_ENTRY + bounce).a) <
                   split.reflectance) {
            start->direction = vec3_renormalise(split.reflected);
            contact = next;
            continue;
        }
        start->fate = start->reflected < 1.0f ? (int32_t)FATE_ALIVE : (int32_t)FATE_SPECULAR;
        start->position = narrow(contact.point);
        start->direction = split.refracted;
        start->tet = mesh->triangles[contact.triangle].tet;
        return;
    }
}

TETMC_FN Start start_from_source(const SceneView *scene, uint32_t walk, uint32_t source, Halves number) {
    const MeshView *mesh = &scene->mesh;
    const Emission emission =
        source_emit(scene, &scene->sources[walk * scene->source_count + source], number);
    const uint32_t first_medium = media_row(scene, scene->first_walk_row + walk);
    const uint32_t row = scene->sources_apart ? source : (uint32_t)scene->media[first_medium].point;
    Start start = {narrow(emission.position),
                   0.0f,
                   emission.direction,
                   0.0f,
                   emission.tet,
                   FATE_ALIVE,
                   first_medium,
                   row};
    if (emission.tet < 0 && emission.triangle < 0)
        start.tet = start_tet(mesh, emission.position, emission.direction);
    if (start.tet < 0) {
        Contact contact = {emission.triangle, 0.0, emission.position};
        if (contact.triangle < 0)
            contact = search_ray(mesh, emission.position, emission.direction,
                                 2.0 * rounding_reach(mesh, start.position));
        start_from_outside(scene, number, contact, &start);
    }
    if (start.fate == FATE_ALIVE) start.medium += mesh->regions[start.tet];
    return start;
}

TETMC_FN Start start_of_photon(const SceneView *scene, uint32_t walk, Halves number) {
    return start_from_source(scene, walk, source_of_photon(scene, number), number);
}

#endif
