/* The rare events of a photon's life: borders, gates, roulette and splitting. */
#ifndef TETMC_TRANSPORT_EVENTS_H
#define TETMC_TRANSPORT_EVENTS_H

#include "transport/border.h"
#include "transport/fluorescence.h"

#define ROULETTE_ODDS 10.0f

/* Each review of a stuck photon adds 2 STALL_REVIEW to its stalls; at this many it is lost. */
enum { STALL_LIMIT = 4096 };

/* The clock is within a few roundings of a gate's edge, or else this was a pause or a dye's site. */
TETMC_FN int32_t photon_tick(Walk walk, Photon *photon) {
    if (walk.features & FEATURE_DYE) photon_leave_site(walk, photon);
    if (photon->clock < photon->gate_end * 0x1.fffffp-1f) return FATE_ALIVE;
    const uint32_t gate = photon_gates_opened(walk.scene, photon);
    if (gate >= walk.scene->gate_count) return FATE_TIMED_OUT;
    photon->stalls = 0;
    tally_open_gate(walk, photon, gate);
    return FATE_ALIVE;
}

/* A ray exactly along an edge can circle it without advancing. A shove the size of rounding frees it. */
TETMC_FN int32_t photon_shove(Walk walk, Photon *photon) {
    const SceneView *scene = walk.scene;
    const Random r = photon_draw(scene, walk.features, photon);
    photon->stalls += STALL_REVIEW;
    const Vec3 shove = vec3(uniform_signed(r.a), uniform_signed(r.b), uniform_signed(r.c));
    const float size = rounding_reach(&scene->mesh, photon_place(walk.features, photon)) *
                       (float)photon->stalls / STALL_REVIEW;
    photon->position = vec3_step(photon->position, shove, size);
    return photon->stalls < STALL_LIMIT ? FATE_ALIVE : FATE_LOST;
}

/* Between two stays: brings a weight that is too faint or too heavy to where it should be, and keeps its
 * mean. */
TETMC_FN int32_t photon_reweigh(Walk walk, Photon *photon) {
    const float odds = walk.features & FEATURE_AIMED
                           ? photon_target(walk.scene, walk.features, photon) / photon->weight
                           : ROULETTE_ODDS;
    if (odds < 1.0f) {
        family_split(walk, photon, (uint32_t)lesser(reciprocal(odds) + 0.5f, MAX_COPIES_AT_ONCE));
        return FATE_ALIVE;
    }
    if (!(uniform(photon_draw(walk.scene, walk.features, photon).a) * odds < 1.0f)) return FATE_KILLED;
    tally_ledger(walk, photon, FATE_REVIVED, odds - 1.0f);
    scale_weights(walk, photon, odds);
    return FATE_ALIVE;
}

/* For PHASE_BORDER, PHASE_TICK and PHASE_REVIEW. Leaves the photon in PHASE_RESUME, PHASE_LEAVE or
 * PHASE_ENDED. */
TETMC_FN void photon_event(Walk walk, Photon *photon) {
    uint32_t beyond = photon->medium;
    const bool is_stuck = photon->stalls & STALL_REVIEW;
    const bool reweighs =
        photon->phase == PHASE_REVIEW && !is_stuck && photon_is_off_weight(walk.scene, walk.features, photon);
    int32_t fate = photon->phase == PHASE_BORDER ? photon_meet_border(walk, photon, &beyond)
                   : photon->phase == PHASE_TICK ? photon_tick(walk, photon)
                   : is_stuck                    ? photon_shove(walk, photon)
                                                 : FATE_ALIVE;
    if (fate == FATE_ALIVE && inner_is_due(walk.features, photon)) {
        inner_event(walk, photon);
        return;
    }
    const bool stay_ends = fate != FATE_ALIVE || beyond != photon->medium || reweighs;
    if (stay_ends) stay_end(walk, photon);
    if (beyond != photon->medium) photon_enter_medium(walk.scene, walk.features, photon, beyond);
    if (reweighs) fate = photon_reweigh(walk, photon);
    if (fate >= FATE_ESCAPED && leaving_takes_work(walk, photon)) {
        photon->phase = PHASE_LEAVE;
        return;
    }
    if (fate >= FATE_ESCAPED) tally_exitance(walk, photon);
    if (stay_ends) stay_begin(photon);
    photon_settle(walk, photon, fate);
}

#endif
