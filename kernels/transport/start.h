/* Takes a photon from its source to its first tet. */
#ifndef TETMC_TRANSPORT_START_H
#define TETMC_TRANSPORT_START_H

#include "transport/periods.h"
#include "transport/polarised_fresnel.h"
#include "transport/source.h"
#include "transport/tips.h"

/* A photon that reflects more often than this outside the body is lost. */
enum { MAX_OUTSIDE_BOUNCES = 100000 };

typedef struct __attribute__((aligned(16))) {
    Vec3 position;
    float reflected; /* The part of its weight that stayed outside. */
    Vec3 direction;
    float clock;
    int32_t tet, fate;
    uint32_t medium, row;
    Vec3 remainder; /* What rounding took from `position`. */
    int32_t entry;  /* The link of the outer face that it came through, or LINK_NONE. */
} Start;

/* Where light sets out: in a tet, or else towards its first contact with the outer surface, if it has one. */
typedef struct {
    int32_t tet;
    Contact contact; /* In a tet, only its point counts. */
} Outset;

TETMC_FN uint32_t mirror_sides(const SceneView *scene, uint32_t row_start) {
    uint32_t sides = 0;
    for (uint32_t side = 0; side < SIDE_COUNT; side++)
        sides |= (uint32_t)(scene->media[row_start + scene->region_count + side].wall == WALL_MIRROR) << side;
    return sides;
}

/* Light from a point on the surface acts as from just outside it, and as from just inside a mirror. */
TETMC_FN Outset outset_on_surface(const SceneView *scene, uint32_t row_start, Contact near, Vec3 direction) {
    const MeshView *mesh = &scene->mesh;
    const Vicinity vicinity = surface_vicinity(mesh, near, mirror_sides(scene, row_start), direction);
    const Vector lifted = vector_step(near.point, vicinity.outward, 4 * surface_blur(mesh));
    Outset outset = {-1, {-1, 0.0, near.point}};
    if (vicinity.only_mirrors)
        outset.tet = search_tet(mesh, narrow(lifted), rounding_reach(mesh, narrow(lifted)));
    if (outset.tet >= 0) return outset;
    outset.contact = search_outside(scene, lifted, direction, 0.0);
    const Triangle *met = &mesh->triangles[outset.contact.triangle < 0 ? 0 : outset.contact.triangle];
    const Vector foot = nearest_on_triangle(met, near.point);
    if (outset.contact.triangle >= 0 && vector_length(vector_sub(foot, near.point)) <= surface_blur(mesh)) {
        outset.contact.distance = 0.0;
        outset.contact.point = foot;
    } else if (vicinity.entry >= 0) {
        /* The lift took a ray that runs along a face, or nearly so, past the body. */
        const Contact grazing = {vicinity.entry, 0.0, near.point};
        outset.contact = grazing;
    }
    return outset;
}

/* On a face between regions, light starts in the tet that it heads into. */
TETMC_FN Outset outset_at(const SceneView *scene, uint32_t row_start, Vector position, Vec3 direction) {
    const MeshView *mesh = &scene->mesh;
    position = place_in_cell(scene, position);
    const Vec3 rough = narrow(position);
    const float reach = rounding_reach(mesh, rough);
    const Contact near = search_nearest(mesh, position, 8.0 * reach + surface_blur(mesh));
    Outset outset = {-1, {-1, 0.0, position}};
    if (near.triangle < 0) {
        outset.tet = search_tet(mesh, vec3_step(rough, direction, 2.0f * reach), reach);
    } else {
        const bool inside = near.distance > surface_thickness(mesh) &&
                            vector_dot(vector_sub(near.point, position), surface_normal(mesh, near)) > 0;
        if (!inside && near.distance <= surface_blur(mesh))
            return outset_on_surface(scene, row_start, near, direction);
        if (inside) outset.tet = search_tet(mesh, rough, reach);
    }
    if (outset.tet < 0) outset.contact = search_outside(scene, position, direction, 0.0);
    return outset;
}

TETMC_FN Outset outset_of(const SceneView *scene, uint32_t row_start, Emission emission) {
    if (emission.tet < 0 && emission.triangle < 0)
        return outset_at(scene, row_start, emission.position, emission.direction);
    const Outset given = {emission.tet, {emission.triangle, 0.0, emission.position}};
    return given;
}

/* A fibre that touches the body is cut to fit it, so its light sets out on the surface. */
TETMC_FN Outset outset_of_source(const SceneView *scene, uint32_t row_start, const Source *source,
                                 Emission emission) {
    if (!source->tip_touches) return outset_of(scene, row_start, emission);
    Outset outset = {-1, search_outside(scene, place_in_cell(scene, emission.position), emission.direction,
                                        2.0 * source->radius + surface_blur(&scene->mesh))};
    outset.contact.distance = 0.0;
    return outset;
}

/* Where the reflection of light from outside meets the body again, if that is followed. */
TETMC_FN Contact reflection_contact(const SceneView *scene, Contact contact, Split split) {
    const Contact none = {-1, 0.0, contact.point};
    if (!(scene->features & FEATURE_REENTRY) || split.reflectance <= 0.0f) return none;
    return search_outside(scene, contact.point, split.reflected, surface_thickness(&scene->mesh));
}

/* Takes light from a fibre of index `n` into the start's tet, through a face whose normal points into that.
 * The fibre keeps the reflection. */
TETMC_FN void start_through_tip(const SceneView *scene, float n, Vec3 normal, Start *start,
                                Polarisation *light) {
    const Medium *inside = &scene->media[start->medium + scene->mesh.regions[start->tet]];
    const float ratio = index_ratio(n, inside->absorber.n, WALL_FRESNEL);
    const Split split = fresnel_split(start->direction, normal, ratio);
    start->reflected = split.reflectance;
    if (light) {
        const Encounter met = polarisation_meet(light, start->direction, normal, ratio, false);
        polarisation_part(light, met, false);
        start->reflected = met.reflectance;
    }
    start->direction = split.refracted;
    start->fate = start->reflected < 1.0f ? FATE_ALIVE : FATE_SPECULAR;
}

/* The reflection is split off the weight, unless it would meet the body again: then chance picks one way.
 * `own_n` is that of the fibre that the light comes down, or 0. */
TETMC_FN void start_from_outside(const SceneView *scene, Halves number, float own_n, Contact *contact,
                                 Start *start, Polarisation *light) {
    start->fate = contact->triangle < 0 ? FATE_MISSED : FATE_LOST;
    for (uint32_t bounce = 0; contact->triangle >= 0 && bounce < MAX_OUTSIDE_BOUNCES; bounce++) {
        const Triangle *face = &scene->mesh.triangles[contact->triangle];
        const float tip_n =
            own_n > 0.0f ? own_n : tip_index(scene, start->medium, contact->triangle, narrow(contact->point));
        start->clock +=
            (float)contact->distance * medium_beyond(scene, start->medium, contact->triangle)->absorber.n;
        if (tip_n > 0.0f) {
            start->tet = face->tet;
            start->entry = ~contact->triangle;
            start_through_tip(scene, tip_n, vec3_scale(face->normal, -1.0f), start, light);
            return;
        }
        Split split = fresnel_entry(scene, start->medium, contact->triangle, start->direction);
        Encounter met = {0.0f, {0.0f, 0.0f, 0.0f, 0}, {0.0f, 0.0f, 0.0f, 0}};
        if (light) {
            met = polarisation_meet_entry(scene, start->medium, contact->triangle, start->direction, light);
            split.reflectance = met.reflectance;
        }
        const Contact next = reflection_contact(scene, *contact, split);
        if (next.triangle < 0) {
            start->reflected = split.reflectance;
        } else if (uniform(rng_draw(&scene->key, number, STREAM_SOURCE, DRAW_ENTRY + bounce).a) <
                   split.reflectance) {
            if (light) polarisation_part(light, met, true);
            start->direction = vec3_renormalise(split.reflected);
            *contact = next;
            continue;
        }
        if (light) polarisation_part(light, met, false);
        start->fate = start->reflected < 1.0f ? FATE_ALIVE : FATE_SPECULAR;
        start->direction = split.refracted;
        start->tet = face->tet;
        start->entry = ~contact->triangle;
        return;
    }
}

/* `light` is null unless it is polarised. It is no part of a Start, which other jobs would then have to
 * carry. */
TETMC_FN Start start_with_light(const SceneView *scene, uint32_t walk, uint32_t source, Halves number,
                                Polarisation *light) {
    const Source *emitter = &scene->sources[walk * scene->source_count + source];
    const Emission emission = source_emit(scene, emitter, number);
    const uint32_t row_start = media_row(scene, scene->first_walk_row + walk);
    const uint32_t row = scene->sources_apart ? source : (uint32_t)scene->media[row_start].point;
    const Vec3 zero = vec3(0, 0, 0);
    Outset outset = outset_of_source(scene, row_start, emitter, emission);
    Start start = {zero, 0.0f, emission.direction, emitter->delay, outset.tet, FATE_ALIVE, row_start,
                   row,  zero, LINK_NONE};
    if (light)
        *light = polarisation_of_stokes(emitter->stokes,
                                        carry_axis(emitter->up, emitter->axis, emission.direction));
    if (start.tet < 0)
        start_from_outside(scene, number, emitter->tip_n, &outset.contact, &start, light);
    else if (emitter->tip_n > 0.0f)
        start_through_tip(scene, emitter->tip_n, emitter->axis, &start, light);
    start.position = narrow(outset.contact.point);
    start.remainder = rounding_remainder(outset.contact.point);
    if (start.fate == FATE_ALIVE) start.medium += scene->mesh.regions[start.tet];
    return start;
}

TETMC_FN Start start_from_source(const SceneView *scene, uint32_t walk, uint32_t source, Halves number) {
    return start_with_light(scene, walk, source, number, NULL);
}

TETMC_FN Start polarised_start(const SceneView *scene, uint32_t walk, Halves number, Polarisation *light) {
    return start_with_light(scene, walk, source_of_photon(scene, number), number, light);
}

TETMC_FN Start start_of_photon(const SceneView *scene, uint32_t walk, Halves number) {
    return polarised_start(scene, walk, number, NULL);
}

#endif
