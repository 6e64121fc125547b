/* What the end of a visit adds to the maps. */
#ifndef TETMC_TRANSPORT_VISIT_H
#define TETMC_TRANSPORT_VISIT_H

#include "transport/waves.h"

/* A detector's power changes with a tet's mua by minus the weighted path in it, and with its mus by the
 * weighted scatters over mus, less that path. */
TETMC_FN void tally_jacobian(Walk walk, Photon *photon, Deposit deposit) {
    const float weight = photon->detected_weight, scale = photon->absorber.track_scale;
    const float scatters_over_mus = (float)photon->scatters * photon->half_path * (float)(1 / TETMC_LN2);
    const uint64_t *first = walk.scene->detectors[photon->detector].first;
    uint64_t *cells = photon->tet_cells + deposit.tet;
    if (first[DETECTED_JACOBIAN_MUA] != NO_CELLS)
        tally_map(walk, photon, cells + first[DETECTED_JACOBIAN_MUA], weight * deposit.path, scale, weight);
    if (first[DETECTED_JACOBIAN_MUS] != NO_CELLS)
        tally_map(walk, photon, cells + first[DETECTED_JACOBIAN_MUS],
                  weight * (scatters_over_mus - deposit.path), scale, weight);
    photon->scatters = 0;
}

/* Light of one radiance has a fluence that goes with n squared, so that is divided out. A visit is counted
 * about where its middle was. */
TETMC_FN void tally_survey(Walk walk, const Photon *photon, Deposit deposit) {
    const TargetView *targets = &walk.scene->targets;
    const Vec3 place = vec3_step(photon_place(walk.features, photon), photon->direction,
                                 -0.5f * lesser(deposit.path, photon->lead));
    if (!targets_cover(targets, place)) return;
    const int32_t cell = target_cell(targets, place);
    const float n = photon->absorber.n, target = target_weight(walk.scene, walk.features, photon, cell);
    const float hits = deposit.track * targets->cells_per_mm * reciprocal(SURVEY_HIT_CELLS * n * n * target);
    shared_add(map_row(walk, photon) + walk.tally->layout.first[TALLY_SURVEY] + cell,
               to_units(walk.scene, photon, lesser(hits, 0x1p20f), UNITS_PER_HIT));
}

TETMC_HOT void tally_track(Walk walk, const Photon *photon, uint64_t *cell, float track, float scale) {
    if (walk.features & FEATURE_SPECKS)
        tally_add(walk, photon, STORE_MAPS, cell, track, scale);
    else
        shared_add(cell, to_units(walk.scene, photon, track, scale));
}

/* If tally_takes_visits. */
TETMC_HOT void tally_visit(Walk walk, Photon *photon, Deposit deposit) {
    if (walk.features & FEATURE_REPLAY) {
        tally_jacobian(walk, photon, deposit);
    } else if (tally_is_pilot(walk.tally, walk.features)) {
        tally_survey(walk, photon, deposit);
    } else {
        tally_track(walk, photon, photon->tet_cells + deposit.tet, deposit.track,
                    photon->absorber.track_scale);
        if (walk.features & FEATURE_GRID && deposit.voxel >= 0)
            tally_track(walk, photon, photon->voxel_cells + deposit.voxel, deposit.track,
                        photon->voxel_scale);
    }
}

/* A place's cells hold the steady moments, and then those of each wave's cosine and sine. The flux is the
 * integral of weight times direction, taken as the visit's displacement times its mean weight. */
TETMC_FN void tally_moments(Walk walk, const Photon *photon, Deposit deposit) {
    const SceneView *scene = walk.scene;
    const bool on_grid = walk.features & FEATURE_GRID;
    const int32_t place = on_grid ? deposit.voxel : deposit.tet;
    if (place < 0 || !(deposit.path > 0.0f)) return;
    const uint32_t waves = walk.features & FEATURE_WAVES ? scene->wave_count : 0;
    const float scale = on_grid ? scene->grid.track_scale : photon->absorber.track_scale;
    const Vec3 heading =
        vec3_scale(vec3_step(photon_place(walk.features, photon), photon->visit_start, -1.0f),
                   reciprocal(greater(deposit.path, 1e-30f)));
    uint64_t *cells = map_row(walk, photon) + walk.tally->layout.first[TALLY_MOMENTS] +
                      (uint64_t)place * MOMENT_COUNT * (1 + 2 * waves);
    Phasor track = {deposit.track, 0.0f};
    for (uint32_t part = 0; part <= 2 * waves; part++, cells += MOMENT_COUNT) {
        if (part % 2) track = passage_track(passage_of_visit(photon, deposit), scene->waves[part / 2]);
        const float amount = part == 0 || part % 2 ? track.cosine : track.sine;
        tally_signed_map(walk, photon, cells, amount, scale);
        tally_signed_map(walk, photon, cells + 1, amount * heading.x, scale);
        tally_signed_map(walk, photon, cells + 2, amount * heading.y, scale);
        tally_signed_map(walk, photon, cells + 3, amount * heading.z, scale);
    }
}

/* If tally_takes_extras. */
TETMC_FN void tally_visit_extras(Walk walk, Photon *photon, Deposit deposit) {
    if (walk.features & FEATURE_MOMENTS) tally_moments(walk, photon, deposit);
    if (walk.features & FEATURE_WAVES) tally_visit_waves(walk, photon, deposit);
    photon->visit_start = photon_place(walk.features, photon);
}

#endif
