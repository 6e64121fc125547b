/* Adding to the integer cells. Integer sums do not depend on their order, so neither do the results. */
#ifndef TETMC_TRANSPORT_TALLY_H
#define TETMC_TRANSPORT_TALLY_H

#include "transport/flight.h"

/* Rounds down after adding an offset that is uniform over the photons, so the mean is kept however small. */
TETMC_FN uint64_t to_units(const SceneView *scene, const Photon *photon, float amount, float scale) {
    const uint32_t turn = (photon->number.low + scene->key.rounds[0].low) * 0x9E3779B1u;
    return (uint64_t)(int64_t)mad(amount, scale, float_from_bits(turn >> 9 | 0x3F800000u) - 1.0f);
}

TETMC_FN void tally_weight(Walk walk, const Photon *photon, uint64_t *cell, float weight) {
    shared_add(cell, to_units(walk.scene, photon, weight, UNITS_PER_PHOTON));
}

/* `companion` is 0 unless the walk carries several points. */
TETMC_FN uint64_t *summary_row(Walk walk, const Photon *photon, int32_t companion) {
    return walk.tally->stores[STORE_SUMMARY] + store_row_start(&walk.tally->layout.stores[STORE_SUMMARY],
                                                               photon->number.low % SUMMARY_BATCHES,
                                                               photon->row + (uint32_t)companion);
}

TETMC_FN uint64_t *summary_cells(Walk walk, const Photon *photon, int32_t companion, JobTally tally) {
    return summary_row(walk, photon, companion) + walk.tally->layout.first[tally];
}

TETMC_FN uint32_t map_batch(Walk walk, const Photon *photon) {
    return photon->number.low & (walk.tally->layout.stores[STORE_MAPS].batches - 1);
}

TETMC_FN uint64_t *map_row(Walk walk, const Photon *photon) {
    return walk.tally->stores[STORE_MAPS] +
           store_row_start(&walk.tally->layout.stores[STORE_MAPS], map_batch(walk, photon), photon->row);
}

TETMC_FN void tally_open_gate(Walk walk, Photon *photon, uint32_t gate) {
    const TallyView *tally = walk.tally;
    const uint64_t tets = walk.scene->mesh.tet_count;
    photon->gate_end = (float)(gate + 1) * walk.scene->gate_length;
    if (walk.features & FEATURE_REPLAY || !tally_has_maps(tally)) return;
    uint64_t *row = map_row(walk, photon);
    photon->tet_cells = row + tally->layout.first[TALLY_FLUENCE] + gate * tets;
    if (gate == 0 && tally->copy_count) {
        const uint32_t copy = walk.slot & (tally->copy_count - 1);
        const uint32_t index = map_batch(walk, photon) * tally->layout.stores[STORE_MAPS].rows + photon->row;
        photon->tet_cells = tally->copies + (index * tally->copy_count + copy) * tets;
    }
    if (walk.features & FEATURE_GRID)
        photon->voxel_cells =
            row + tally->layout.first[TALLY_GRID_FLUENCE] + gate * walk.scene->grid.voxel_count;
}

/* A detector's power changes with a tet's mua by minus the weighted path in it, and with its mus by the
 * weighted scatters over mus, less that path. */
TETMC_FN void tally_jacobian(const SceneView *scene, Photon *photon, Deposit deposit) {
    const float scale = photon->detected_weight * photon->absorber.track_scale;
    const float scatters_over_mus =
        (float)photon->visit.scatters * photon->half_path * (float)(1 / TETMC_LN2);
    const uint64_t *first = scene->detectors[photon->detector].first;
    const uint64_t path = to_units(scene, photon, deposit.path, scale);
    uint64_t *cells = photon->tet_cells + deposit.tet;
    if (first[DETECTED_JACOBIAN_MUA] != NO_CELLS) shared_add(cells + first[DETECTED_JACOBIAN_MUA], path);
    if (first[DETECTED_JACOBIAN_MUS] != NO_CELLS)
        shared_add(cells + first[DETECTED_JACOBIAN_MUS],
                   to_units(scene, photon, scatters_over_mus, scale) - path);
    photon->visit.scatters = 0;
}

TETMC_HOT void tally_visit(Walk walk, Photon *photon, Deposit deposit) {
    if (walk.features & FEATURE_REPLAY) {
        tally_jacobian(walk.scene, photon, deposit);
        return;
    }
    const uint64_t units = to_units(walk.scene, photon, deposit.track, photon->absorber.track_scale);
    photon->track += units;
    if (tally_has_maps(walk.tally)) shared_add(photon->tet_cells + deposit.tet, units);
    if (walk.features & FEATURE_GRID && deposit.voxel >= 0)
        shared_add(photon->voxel_cells + deposit.voxel,
                   to_units(walk.scene, photon, deposit.track, walk.scene->grid.track_scale));
}

/* A walk carries one weight, or with companions one for each of their points. The photon's own weight then
 * has the least absorption of them all and serves only the roulette, so that no companion meets roulette
 * early. */
TETMC_FN int32_t carried_count(Walk walk, const Photon *photon) {
    return walk.features & FEATURE_COMPANIONS ? walk.scene->media[photon->medium].companions : 1;
}

TETMC_FN float *companion_weight(Walk walk, int32_t k) {
    return &walk.tally->companion_weights[(size_t)k * walk.tally->slot_count + walk.slot];
}

TETMC_FN float carried_weight(Walk walk, const Photon *photon, int32_t k) {
    return walk.features & FEATURE_COMPANIONS ? *companion_weight(walk, k) : photon->weight - photon->debt;
}

TETMC_FN RegionVisit *region_visit(Walk walk, uint32_t region) {
    return &walk.tally->visits[(size_t)region * walk.tally->slot_count + walk.slot];
}

/* Adds a multiple of each carried weight to its ledger. */
TETMC_FN void tally_ledger(Walk walk, const Photon *photon, int32_t fate, float multiple) {
    if (walk.features & FEATURE_REPLAY) return;
    for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++) {
        tally_weight(walk, photon, summary_cells(walk, photon, k, TALLY_LEDGER) + fate,
                     multiple * carried_weight(walk, photon, k));
        if (fate == FATE_LOST) shared_add(summary_cells(walk, photon, k, TALLY_LOST_PHOTONS), 1);
    }
}

TETMC_FN void scale_weights(Walk walk, Photon *photon, float factor) {
    photon->weight *= factor;
    photon->debt *= factor;
    if (!(walk.features & FEATURE_COMPANIONS)) return;
    for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++)
        *companion_weight(walk, k) *= factor;
}

/* Enters what the photon has done since it came into its region, and brings the companions up to date. */
TETMC_FN void tally_region(Walk walk, Photon *photon) {
    if (walk.features & FEATURE_REPLAY) return;
    const SceneView *scene = walk.scene;
    const Medium *medium = &scene->media[photon->medium];
    const int32_t region = medium->region, point = medium->point;
    for (int32_t k = 0, count = carried_count(walk, photon); k < count; k++) {
        uint64_t units = photon->track;
        if (walk.features & FEATURE_COMPANIONS) {
            const Absorber own =
                scene->media[media_row(scene, (uint32_t)(point + k)) + (uint32_t)region].absorber;
            float debt = 0.0f;
            const float track = attenuate(own.mua, photon->visit.path, companion_weight(walk, k), &debt);
            units = to_units(scene, photon, track, own.track_scale);
        }
        shared_add(summary_cells(walk, photon, k, TALLY_TRACK) + region, units);
    }
    if (walk.features & FEATURE_DETECTORS) {
        RegionVisit *total = region_visit(walk, (uint32_t)region);
        total->path += photon->visit.path;
        total->scatters += photon->visit.scatters;
    }
    photon->track = 0;
    photon->visit.path = 0.0f;
    photon->visit.scatters = 0;
}

#endif
