/* Adding to the integer cells. Integer sums do not depend on their order, so neither do the results. */
#ifndef TETMC_TRANSPORT_TALLY_H
#define TETMC_TRANSPORT_TALLY_H

#include "transport/flight.h"

/* Rounds down after adding an offset that is uniform over the photons, so the mean is kept however small. For
 * amounts of 0 or more. */
TETMC_FN uint64_t to_units(const SceneView *scene, const Photon *photon, float amount, float scale) {
    const uint32_t turn = (photon->number.low + scene->key.rounds[0].low) * 0x9E3779B1u;
    return (uint64_t)(int64_t)mad(amount, scale, float_from_bits(turn >> 9 | 0x3F800000u) - 1.0f);
}

/* Adds an amount of either sign to the first tier of a cell in which it makes enough units. */
TETMC_FN void tally_add(Walk walk, const Photon *photon, StoreId store, uint64_t *cell, float amount,
                        float scale) {
    const StoreLayout *layout = &walk.tally->layout.stores[store];
    float size = fabsf(amount);
    if (size * scale < TIER_LEAST_UNITS) {
        if (size == 0.0f) return;
        const uint32_t short_by =
            (float_to_bits(TIER_LEAST_UNITS) - 1 - float_to_bits(size * scale)) >> 23; /* Bits */
        const uint32_t wanted = short_by / TIER_BITS + 1,
                       tier = wanted < layout->tiers ? wanted : layout->tiers - 1;
        size *= float_from_bits((127 + TIER_BITS * tier) << 23);
        uint32_t *lit = &walk.tally->lit_tiers[store][tier];
        if (!shared_flag(lit)) shared_raise(lit);
        cell += tier * store_tier_length(layout);
    }
    const uint64_t units = to_units(walk.scene, photon, size, scale);
    shared_add(cell, amount < 0.0f ? 0 - units : units);
}

/* The deeper tiers of the maps are large, so only faint photons touch them. */
TETMC_FN void tally_map(Walk walk, const Photon *photon, uint64_t *cell, float amount, float scale,
                        float weight) {
    if (weight < walk.tally->layout.faint_weight || amount < 0.0f)
        tally_add(walk, photon, STORE_MAPS, cell, amount, scale);
    else
        shared_add(cell, to_units(walk.scene, photon, amount, scale));
}

TETMC_FN void tally_weight(Walk walk, const Photon *photon, uint64_t *summary_cell, float weight) {
    tally_add(walk, photon, STORE_SUMMARY, summary_cell, weight, UNITS_PER_PHOTON);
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
    if (!tally_has_maps(tally)) return;
    uint64_t *row = photon->tet_cells = map_row(walk, photon);
    if (walk.features & FEATURE_REPLAY) return;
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

/* The copies of the first gate have no tiers. */
TETMC_FN void tally_faint_visit(Walk walk, const Photon *photon, Deposit deposit) {
    const bool in_copy = walk.tally->copy_count && photon->gate_end == walk.scene->gate_length;
    uint64_t *cells =
        in_copy ? map_row(walk, photon) + walk.tally->layout.first[TALLY_FLUENCE] : photon->tet_cells;
    tally_add(walk, photon, STORE_MAPS, cells + deposit.tet, deposit.track, photon->absorber.track_scale);
    if (walk.features & FEATURE_GRID && deposit.voxel >= 0)
        tally_add(walk, photon, STORE_MAPS, photon->voxel_cells + deposit.voxel, deposit.track,
                  walk.scene->grid.track_scale);
}

/* Light of one radiance has a fluence that goes with n squared, so that is divided out. A visit is counted
 * about where its middle was. */
TETMC_FN void tally_survey(Walk walk, const Photon *photon, Deposit deposit) {
    const TargetView *targets = &walk.scene->targets;
    const Vec3 place = vec3_step(photon_place(walk.features, photon), photon->direction,
                                 -0.5f * lesser(deposit.path, photon->lead));
    if (!targets_cover(targets, place)) return;
    const int32_t cell = target_cell(targets, place);
    const float n = photon->absorber.n, hits = deposit.track * targets->cells_per_mm *
                                               reciprocal(SURVEY_HIT_CELLS * n * n * targets->weights[cell]);
    shared_add(map_row(walk, photon) + walk.tally->layout.first[TALLY_SURVEY] + cell,
               to_units(walk.scene, photon, lesser(hits, 0x1p20f), UNITS_PER_HIT));
}

/* Tallies the usual visit, and returns false for any other. */
TETMC_HOT bool tally_plain_visit(Walk walk, const Photon *photon, Deposit deposit) {
    if (walk.features & FEATURE_REPLAY || !(photon->weight >= walk.tally->layout.faint_weight)) return false;
    shared_add(photon->tet_cells + deposit.tet,
               to_units(walk.scene, photon, deposit.track, photon->absorber.track_scale));
    if (walk.features & FEATURE_GRID && deposit.voxel >= 0)
        shared_add(photon->voxel_cells + deposit.voxel,
                   to_units(walk.scene, photon, deposit.track, walk.scene->grid.track_scale));
    return true;
}

/* If tally_takes_visits. */
TETMC_HOT void tally_other_visit(Walk walk, Photon *photon, Deposit deposit) {
    if (walk.features & FEATURE_REPLAY)
        tally_jacobian(walk, photon, deposit);
    else if (tally_is_pilot(walk.tally, walk.features))
        tally_survey(walk, photon, deposit);
    else
        tally_faint_visit(walk, photon, deposit);
}

#endif
