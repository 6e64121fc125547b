/* The two ends of a photon's life, and its coming into the mesh. */
#ifndef TETMC_TRANSPORT_LAUNCH_H
#define TETMC_TRANSPORT_LAUNCH_H

#include "transport/family.h"
#include "transport/start.h"

/* A pilot counts work in draws of random numbers. A photon's start and end take about as long as this many.
 */
enum { DRAWS_LIKE_AN_END = 8 };

/* For a photon that appears in the mesh, at launch or after a flight outside. `entry` is as a Start's. */
TETMC_FN int32_t photon_arrive(Walk walk, Photon *photon, int32_t tet, int32_t entry) {
    const float gate = photon->clock * reciprocal(walk.scene->gate_length);
    if (!(gate < (float)walk.scene->gate_count)) return FATE_TIMED_OUT;
    tally_open_gate(walk, photon, (uint32_t)gate);
    photon_enter_tet(walk.scene, photon, tet);
    if (walk.features & FEATURE_FINE) photon_touch_face(photon, entry);
    if (walk.features & FEATURE_INNER) lookout_reset(photon);
    if (walk.features & FEATURE_GRID)
        photon->voxel = grid_voxel_at(&walk.scene->grid, photon_place(walk.features, photon));
    return FATE_ALIVE;
}

/* Lets the photon go on, or ends it. */
TETMC_FN void photon_settle(Walk walk, Photon *photon, int32_t fate) {
    photon->phase = fate == FATE_ALIVE ? PHASE_RESUME : PHASE_ENDED;
    photon->room = photon_room(photon);
    if (watches_inside(walk.features)) lookout_limit_room(photon);
    if (fate == FATE_ALIVE) {
        photon->visit_start = photon_place(walk.features, photon);
        tally_choose_tier(walk, photon);
        return;
    }
    tally_ledger(walk, photon, fate, 1.0f);
    if (tally_is_pilot(walk.tally, walk.features))
        shared_add(summary_cells(walk, photon, 0, TALLY_WORK), photon->draw + DRAWS_LIKE_AN_END);
    /* A replay that ends with another weight took another path, and must not pass unnoticed. */
    const bool lost = walk.features & FEATURE_REPLAY
                          ? carried_weight(walk, photon, 0) != photon->detected_weight
                          : fate == FATE_LOST;
    if (lost) tally_loss(walk, photon);
}

/* `record` is the photon's among those of a replay, and is not read otherwise. */
TETMC_FN void photon_launch(Walk walk, Photon *photon, Halves number, Start start, uint32_t record) {
    const SceneView *scene = walk.scene;
    photon->number = number;
    photon->row = start.row;
    photon->stream = STREAM_WALK;
    photon->draw = photon->stalls = photon->scatters = 0;
    photon_set_place(walk.features, photon, start.position, start.remainder);
    photon->direction = start.direction;
    photon->clock = start.clock;
    photon->weight = photon->half_path = 1.0f;
    photon->floor = first_floor(walk);
    photon->debt = photon->path = photon->clock_carry = 0.0f;
    photon->flight = halvings_until_event(photon_draw(scene, walk.features, photon).a);
    photon_enter_medium(scene, walk.features, photon, start.medium);
    if (walk.features & FEATURE_DYE) {
        photon->quantum = 0.0f;
        photon->to_site = start.medium - scene->dye.emitted_media < media_row(scene, 1) ? INFINITY : 0.0f;
        photon->cutoff = scene->roulette;
    }
    if (walk.features & FEATURE_COMPANIONS)
        for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++)
            *companion_weight(walk, k) = 1.0f;
    if (walk.features & FEATURE_REPLAY) {
        photon->detected_weight = walk.tally->replayed.records[record].weight;
        photon->detector = walk.tally->replayed.records[record].detector;
        photon->detected_clock = walk.tally->replayed.records[record].clock;
    } else {
        if (walk.features & FEATURE_DETECTORS) region_totals_clear(walk);
        const RegionScores no_scores = {0.0f, 0.0f, 0.0f, 0.0f};
        if (walk.features & FEATURE_SCORES && walk.tally->layout.second_summary_tier)
            tally_light_tier(walk.tally, STORE_SUMMARY, 1);
        TETMC_ROLLED
        for (uint32_t region = 0; walk.features & FEATURE_SCORES && region < scene->region_count; region++)
            *region_scores(walk, region) = no_scores;
        if (scene->sources_apart) tally_count(walk, photon, TALLY_LAUNCHES);
    }
    if (walk.features & FEATURE_AIMED) {
        const Family founded = {0, 0, 0, record};
        *family_of_slot(walk.tally, walk.slot) = founded;
        photon->ceiling = scene->targets.most_depth ? TARGET_SLACK : INFINITY;
        if (scene->targets.starts_on_target)
            photon->weight =
                target_weight(scene, walk.features, photon, target_cell(&scene->targets, start.position));
    }
    if (start.reflected > 0.0f) {
        tally_ledger(walk, photon, FATE_SPECULAR, start.reflected);
        scale_weights(walk, photon, 1.0f - start.reflected);
    }
    stay_begin(photon);
    photon_settle(walk, photon,
                  start.fate == FATE_ALIVE ? photon_arrive(walk, photon, start.tet, start.entry)
                                           : start.fate);
}

/* Ends a photon in any phase, for a run that must stop. Its weight counts as timed out. */
TETMC_FN void photon_cut_short(Walk walk, Photon *photon) {
    stay_end(walk, photon);
    tally_ledger(walk, photon, FATE_TIMED_OUT, 1.0f);
    tally_count(walk, photon, TALLY_CUT_PHOTONS);
    photon->phase = PHASE_ENDED;
}

#endif
