/* What becomes of a photon at the edge of its region, and outside the body. */
#ifndef TETMC_TRANSPORT_BORDER_H
#define TETMC_TRANSPORT_BORDER_H

#include "transport/inner_detectors.h"
#include "transport/walls.h"

/* Reflects the photon, or refracts it and sets `beyond` to the next medium or returns its side. */
TETMC_FN int32_t photon_meet_border(Walk walk, Photon *photon, uint32_t *beyond) {
    const SceneView *scene = walk.scene;
    const int32_t link = photon->link, tet = link & ~LINK_BORDER;
    if (link == LINK_NONE) return FATE_LOST;
    if (walk.features & FEATURE_FINE) photon_touch_face(photon, link);
    const uint32_t place =
        link < 0 ? scene->region_count + scene->mesh.sides[~link] : scene->mesh.regions[tet];
    const uint32_t next = photon_row_start(scene, photon) + place;
    FarSide side = {next, scene->media[next].wall, scene->media[next].absorber.n, -1, 0.0f};
    if (walk.features & FEATURE_WALLS && link < 0) side = far_side_of_wall(walk, photon, side);
    const int32_t wall = side.wall;
    const float ratio = index_ratio(photon->absorber.n, side.n, wall);
    if (ratio != 1.0f || wall == WALL_MIRROR) {
        const Vec3 normal = tet_normal(&photon->planes, face_of_link(&photon->links, link));
        const Split split = fresnel_split(photon->direction, normal, ratio);
        const bool reflects =
            walk.features & FEATURE_POLARISED
                ? polarised_border_reflects(walk, photon, normal, ratio, wall)
                : wall == WALL_MIRROR ||
                      uniform(photon_draw(scene, walk.features, photon).a) < split.reflectance;
        photon->direction = reflects ? split.reflected : split.refracted;
        if (reflects) return FATE_ALIVE;
    }
    if (photon_rebounds(walk, photon, side.reflectance)) return FATE_ALIVE;
    if (link < 0 && side.tet < 0) return FATE_ESCAPED + (int32_t)(place - scene->region_count);
    if (watches_inside(walk.features) && link >= 0) inner_note_crossing(walk, photon, &scene->media[next]);
    *beyond = side.medium;
    photon_enter_tet(scene, photon, side.tet < 0 ? tet : side.tet);
    if (side.tet >= 0) photon_cross_seam(walk, photon);
    return FATE_ALIVE;
}

/* Follows a photon outside the body until it enters again, or leaves for good from the triangle in its link.
 */
TETMC_FN int32_t photon_fly_outside(Walk walk, Photon *photon, uint32_t root) {
    const SceneView *scene = walk.scene;
    const uint32_t row_start = photon_row_start(scene, photon);
    bool looks_behind = true;
    for (int bounce = 0; bounce < MAX_OUTSIDE_BOUNCES; bounce++) {
        const int32_t triangle = ~photon->link, escape = FATE_ESCAPED + scene->mesh.sides[triangle];
        const Medium *outside = medium_beyond(scene, row_start, triangle);
        if (outside->wall == WALL_MATCHED) return escape;
        const Vec3 direction = vec3_renormalise(photon->direction);
        if (!body_repeats(walk) && clears_horizon(scene, triangle, direction)) return escape;
        if (walk.features & FEATURE_DETECTORS && detectors_catch(walk, photon, triangle, outside->absorber.n))
            return escape;
        const Vec3 place = photon_place(walk.features, photon);
        const float slack = looks_behind ? rounding_reach(&scene->mesh, place) : 0.0f;
        const Contact contact = body_repeats(walk)
                                    ? search_ray_through_cells(scene, widen(place), direction, slack)
                                    : search_ray_under(&scene->mesh, bounce ? (uint32_t)WHOLE_TREE : root,
                                                       widen(place), direction, slack);
        if (contact.triangle < 0) return escape;
        const bool has_clipped = looks_behind && has_clipped_ridge(&scene->mesh, triangle, place, contact);
        looks_behind = !has_clipped;
        if (has_clipped) continue;
        photon_set_place(walk.features, photon, narrow(contact.point), rounding_remainder(contact.point));
        photon_pass_time(photon, (float)contact.distance, outside->absorber.n);
        if (photon->clock >= scene->gate_length * (float)scene->gate_count) return FATE_TIMED_OUT;
        const Split split = fresnel_entry(scene, row_start, contact.triangle, direction);
        const bool reflects = walk.features & FEATURE_POLARISED
                                  ? polarised_entry_reflects(walk, photon, contact.triangle, direction)
                                  : uniform(photon_draw(scene, walk.features, photon).a) < split.reflectance;
        photon->direction = reflects ? split.reflected : split.refracted;
        photon->link = ~contact.triangle;
        if (reflects) continue;
        const int32_t tet = scene->mesh.triangles[contact.triangle].tet;
        photon_enter_medium(scene, walk.features, photon, row_start + scene->mesh.regions[tet]);
        return photon_arrive(walk, photon, tet, photon->link);
    }
    return FATE_LOST;
}

TETMC_FN void tally_exitance(Walk walk, const Photon *photon) {
    const float weight = carried_weight(walk, photon, 0);
    if (!tally_has_maps(walk.tally) || walk.features & FEATURE_REPLAY) return;
    tally_map(walk, photon, map_row(walk, photon) + walk.tally->layout.first[TALLY_EXITANCE] + ~photon->link,
              weight, UNITS_PER_PHOTON, weight);
    if (walk.features & FEATURE_WAVES) tally_exit_waves(walk, photon, weight);
}

TETMC_FN bool exit_is_watched(Walk walk, const Photon *photon) {
    const uint32_t *starts = walk.scene->watch_starts;
    return walk.features & FEATURE_DETECTORS && starts[~photon->link] != starts[~photon->link + 1];
}

/* Whether a photon that has just left the body needs photon_leave. Most do not. */
TETMC_FN bool leaving_takes_work(Walk walk, const Photon *photon) {
    return exit_is_watched(walk, photon) ||
           (walk.features & FEATURE_REENTRY &&
            (body_repeats(walk) || !clears_horizon(walk.scene, ~photon->link, photon->direction)));
}

/* Of the medium that the photon has left into. */
TETMC_FN float index_outside(const SceneView *scene, const Photon *photon, float tip_n) {
    if (tip_n > 0.0f) return tip_n;
    const Medium *outside = medium_beyond(scene, photon_row_start(scene, photon), ~photon->link);
    return outside->wall == WALL_MATCHED ? photon->absorber.n : outside->absorber.n;
}

/* For PHASE_LEAVE. Leaves the photon in PHASE_RESUME or PHASE_ENDED. All the triangles that it may meet next
 * are under the node `root`. */
TETMC_FN void photon_leave(Walk walk, Photon *photon, uint32_t root) {
    const SceneView *scene = walk.scene;
    if (watches_inside(walk.features) && photon->link == LINK_NONE) {
        inner_read(walk, photon);
        return;
    }
    const float tip_n = photon_tip_index(walk, photon); /* Light that enters a fibre does not come back. */
    const uint32_t draw = photon->draw; /* Each meeting with the outside of the body takes one. */
    if (walk.features & FEATURE_IMAGING && !(walk.features & FEATURE_REPLAY))
        detectors_estimate(walk, photon, ~photon->link, index_outside(scene, photon, tip_n));
    const int32_t fate = walk.features & FEATURE_REENTRY && tip_n == 0.0f
                             ? photon_fly_outside(walk, photon, root)
                             : FATE_ESCAPED + scene->mesh.sides[~photon->link];
    if (fate >= FATE_ESCAPED) tally_exitance(walk, photon);
    if (fate >= FATE_ESCAPED && walk.features & FEATURE_DETECTORS && !(walk.features & FEATURE_REPLAY))
        detectors_read(walk, photon, ~photon->link, index_outside(scene, photon, tip_n),
                       photon->draw != draw);
    stay_begin(photon);
    photon_settle(walk, photon, fate);
}

#endif
