/* The rare events of a photon's life: launch, borders, gates, roulette and its end. */
#ifndef TETMC_TRANSPORT_EVENTS_H
#define TETMC_TRANSPORT_EVENTS_H

#include "transport/detector.h"
#include "transport/start.h"

#define ROULETTE_ODDS 10.0f

/* Each review of a stuck photon adds 2 STALL_REVIEW to its stalls; at this many it is lost. */
enum { STALL_LIMIT = 4096 };

/* For a photon that appears in the mesh, at launch or after a flight outside. */
TETMC_FN int32_t photon_arrive(Walk walk, Photon *photon, int32_t tet) {
    const float gate = photon->clock * reciprocal(walk.scene->gate_length);
    if (!(gate < (float)walk.scene->gate_count)) return FATE_TIMED_OUT;
    tally_open_gate(walk, photon, (uint32_t)gate);
    photon_enter_tet(walk.scene, photon, tet);
    if (walk.features & FEATURE_GRID) photon->voxel = grid_voxel_at(&walk.scene->grid, photon->position);
    return FATE_ALIVE;
}

TETMC_FN void photon_settle(Walk walk, Photon *photon, int32_t fate) {
    photon->phase = fate == FATE_ALIVE ? PHASE_RESUME : PHASE_ENDED;
    photon->room = photon_room(photon);
    if (fate != FATE_ALIVE) tally_ledger(walk, photon, fate, 1.0f);
    /* A replay that ends with another weight took another path, and must not pass unnoticed. */
    if (walk.features & FEATURE_REPLAY && fate != FATE_ALIVE &&
        carried_weight(walk, photon, 0) != photon->detected_weight)
        shared_add(summary_cells(walk, photon, 0, TALLY_LOST_PHOTONS), 1);
}

/* `replayed` is the photon's record in a replay, and is not read otherwise. */
TETMC_FN void photon_launch(Walk walk, Photon *photon, Halves number, Start start, const Record *replayed) {
    const SceneView *scene = walk.scene;
    const RegionVisit no_visit = {0.0f, 0};
    photon->number = number;
    photon->row = start.row;
    photon->draw = photon->stalls = 0;
    photon->position = start.position;
    photon->direction = start.direction;
    photon->clock = start.clock;
    photon->weight = photon->half_path = 1.0f;
    photon->debt = photon->path = 0.0f;
    photon->track = 0;
    photon->visit = no_visit;
    photon->flight = halvings_until_event(photon_draw(scene, photon).a);
    photon_enter_medium(scene, photon, start.medium);
    if (walk.features & FEATURE_COMPANIONS)
        for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++)
            *companion_weight(walk, k) = 1.0f;
    if (walk.features & FEATURE_REPLAY) {
        photon->detected_weight = replayed->weight;
        photon->detector = replayed->detector;
        photon->tet_cells = map_row(walk, photon);
    } else {
        if (walk.features & FEATURE_DETECTORS)
            for (uint32_t region = 0; region < scene->region_count; region++)
                *region_visit(walk, region) = no_visit;
        if (scene->sources_apart) shared_add(summary_cells(walk, photon, 0, TALLY_LAUNCHES), 1);
    }
    if (start.reflected > 0.0f) {
        tally_ledger(walk, photon, FATE_SPECULAR, start.reflected);
        scale_weights(walk, photon, 1.0f - start.reflected);
    }
    photon_settle(walk, photon,
                  start.fate == FATE_ALIVE ? photon_arrive(walk, photon, start.tet) : start.fate);
}

/* The clock is within a few roundings of a gate's edge, or else this was a pause. */
TETMC_FN int32_t photon_tick(Walk walk, Photon *photon) {
    if (photon->clock < photon->gate_end * 0x1.fffffp-1f) return FATE_ALIVE;
    const uint32_t gate = (uint32_t)mad(photon->gate_end, reciprocal(walk.scene->gate_length), 0.5f);
    if (gate >= walk.scene->gate_count) return FATE_TIMED_OUT;
    photon->clock = photon->gate_end;
    tally_open_gate(walk, photon, gate);
    return FATE_ALIVE;
}

/* A ray exactly along an edge can circle it without advancing. A shove the size of rounding frees it. */
TETMC_FN int32_t photon_review(const SceneView *scene, Photon *photon) {
    const Random r = photon_draw(scene, photon);
    if (!(photon->stalls & STALL_REVIEW))
        return uniform(r.a) * ROULETTE_ODDS < 1.0f ? FATE_REVIVED : FATE_KILLED;
    photon->stalls += STALL_REVIEW;
    const Vec3 shove = vec3(uniform_signed(r.a), uniform_signed(r.b), uniform_signed(r.c));
    const float size = rounding_reach(&scene->mesh, photon->position) * (float)photon->stalls / STALL_REVIEW;
    photon->position = vec3_step(photon->position, shove, size);
    return photon->stalls < STALL_LIMIT ? (int32_t)FATE_ALIVE : (int32_t)FATE_LOST;
}

/* Reflects the photon, or refracts it and sets `beyond` to the next medium or returns its side. */
TETMC_FN int32_t photon_meet_border(const SceneView *scene, Photon *photon, uint32_t *beyond) {
    const int32_t link = photon->link, tet = link & ~LINK_BORDER;
    if (link == LINK_NONE) return FATE_LOST;
    const uint32_t place =
        link < 0 ? scene->region_count + scene->mesh.sides[~link] : scene->mesh.regions[tet];
    const uint32_t next = photon_row_start(scene, photon) + place;
    const int32_t wall = scene->media[next].wall;
    const float ratio = index_ratio(photon->absorber.n, scene->media[next].absorber.n, wall);
    if (ratio != 1.0f || wall == WALL_MIRROR) {
        const Vec3 normal = tet_normal(&photon->planes, face_of_link(&photon->links, link));
        const Split split = fresnel_split(photon->direction, normal, ratio);
        const bool reflects =
            wall == WALL_MIRROR || uniform(photon_draw(scene, photon).a) < split.reflectance;
        photon->direction = reflects ? split.reflected : split.refracted;
        if (reflects) return FATE_ALIVE;
    }
    if (link < 0) return FATE_ESCAPED + (int32_t)(place - scene->region_count);
    *beyond = next;
    photon_enter_tet(scene, photon, tet);
    return FATE_ALIVE;
}

/* Follows a photon outside the body until it enters again, or leaves for good from the triangle in its link.
 */
TETMC_FN int32_t photon_fly_outside(Walk walk, Photon *photon) {
    const SceneView *scene = walk.scene;
    const uint32_t row_start = photon_row_start(scene, photon);
    for (int bounce = 0; bounce < MAX_OUTSIDE_BOUNCES; bounce++) {
        const int32_t triangle = ~photon->link, escape = FATE_ESCAPED + scene->mesh.sides[triangle];
        const Medium *outside = medium_beyond(scene, row_start, triangle);
        if (outside->wall == WALL_MATCHED) return escape;
        if (walk.features & FEATURE_DETECTORS &&
            detectors_catch(scene, photon, triangle, outside->absorber.n))
            return escape;
        photon->direction = vec3_renormalise(photon->direction);
        const Contact contact = search_ray(&scene->mesh, widen(photon->position), photon->direction,
                                           rounding_reach(&scene->mesh, photon->position));
        if (contact.triangle < 0) return escape;
        photon->position = narrow(contact.point);
        photon->clock = mad((float)contact.distance, outside->absorber.n, photon->clock);
        if (photon->clock >= scene->gate_length * (float)scene->gate_count) return FATE_TIMED_OUT;
        const Split split = fresnel_entry(scene, row_start, contact.triangle, photon->direction);
        const bool reflects = uniform(photon_draw(scene, photon).a) < split.reflectance;
        photon->direction = reflects ? split.reflected : split.refracted;
        photon->link = ~contact.triangle;
        if (reflects) continue;
        const int32_t tet = scene->mesh.triangles[contact.triangle].tet;
        photon_enter_medium(scene, photon, row_start + scene->mesh.regions[tet]);
        return photon_arrive(walk, photon, tet);
    }
    return FATE_LOST;
}

TETMC_FN void photon_escape(Walk walk, const Photon *photon) {
    const SceneView *scene = walk.scene;
    const int32_t triangle = ~photon->link;
    if (tally_has_maps(walk.tally))
        tally_weight(walk, photon,
                     map_row(walk, photon) + walk.tally->layout.first[TALLY_EXITANCE] + triangle,
                     carried_weight(walk, photon, 0));
    if (!(walk.features & FEATURE_DETECTORS)) return;
    const Medium *outside = medium_beyond(scene, photon_row_start(scene, photon), triangle);
    detectors_read(walk, photon, triangle,
                   outside->wall == WALL_MATCHED ? photon->absorber.n : outside->absorber.n);
}

/* For PHASE_BORDER, PHASE_TICK and PHASE_REVIEW. Leaves the photon in PHASE_RESUME or PHASE_ENDED. */
TETMC_FN void photon_event(Walk walk, Photon *photon) {
    uint32_t beyond = photon->medium;
    int32_t fate = photon->phase == PHASE_BORDER ? photon_meet_border(walk.scene, photon, &beyond)
                   : photon->phase == PHASE_TICK ? photon_tick(walk, photon)
                                                 : photon_review(walk.scene, photon);
    if (fate != FATE_ALIVE || beyond != photon->medium) tally_region(walk, photon);
    if (beyond != photon->medium) photon_enter_medium(walk.scene, photon, beyond);
    if (fate == FATE_REVIVED) {
        tally_ledger(walk, photon, FATE_REVIVED, ROULETTE_ODDS - 1.0f);
        scale_weights(walk, photon, ROULETTE_ODDS);
        fate = FATE_ALIVE;
    }
    if (walk.features & FEATURE_REENTRY && fate >= FATE_ESCAPED) fate = photon_fly_outside(walk, photon);
    if (!(walk.features & FEATURE_REPLAY) && fate >= FATE_ESCAPED) photon_escape(walk, photon);
    photon_settle(walk, photon, fate);
}

#endif
