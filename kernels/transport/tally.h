/* Adding to the integer cells. Integer sums do not depend on their order, so neither do the results. */
#ifndef TETMC_TRANSPORT_TALLY_H
#define TETMC_TRANSPORT_TALLY_H

#include "transport/flight.h"

TETMC_FN uint32_t rounding_turn(const SceneView *scene, const Photon *photon) {
    return (photon->number.low + scene->key.rounds[0].low) * 0x9E3779B1u;
}

TETMC_FN float rounding_offset(const SceneView *scene, const Photon *photon) {
    return float_from_bits(rounding_turn(scene, photon) >> 9 | 0x3F800000u) - 1.0f;
}

/* Rounds down after adding an offset that is uniform over the photons, so the mean is kept however small. For
 * amounts of 0 or more. */
TETMC_FN uint64_t to_units(const SceneView *scene, const Photon *photon, float amount, float scale) {
    return (uint64_t)(int64_t)mad(amount, scale, rounding_offset(scene, photon));
}

/* The same for either sign. */
TETMC_FN uint64_t to_signed_units(const SceneView *scene, const Photon *photon, float amount, float scale) {
    return (uint64_t)(int64_t)copysignf(mad(fabsf(amount), scale, rounding_offset(scene, photon)), amount);
}

TETMC_FN void tally_light_tier(const TallyView *tally, StoreId store, uint32_t tier) {
    uint32_t *lit = &tally->lit_tiers[store][tier];
    if (!shared_flag(lit)) shared_raise(lit);
}

/* Adds an amount of either sign to the first tier of a cell in which it makes enough units. */
TETMC_FN void tally_add_rounded(const TallyView *tally, StoreId store, uint64_t *cell, float amount,
                                float scale, float offset) {
    const StoreLayout *layout = &tally->layout.stores[store];
    float size = fabsf(amount);
    if (size * scale < TIER_LEAST_UNITS) {
        if (size == 0.0f) return;
        const uint32_t short_by =
            (float_to_bits(TIER_LEAST_UNITS) - 1 - float_to_bits(size * scale)) >> 23; /* Bits */
        const uint32_t wanted = short_by / TIER_BITS + 1,
                       tier = wanted < layout->tiers ? wanted : layout->tiers - 1;
        size *= float_from_bits((127 + TIER_BITS * tier) << 23);
        tally_light_tier(tally, store, tier);
        cell += tier * store_tier_length(layout);
    }
    const uint64_t units = (uint64_t)(int64_t)mad(size, scale, offset);
    shared_add(cell, amount < 0.0f ? 0 - units : units);
}

TETMC_FN void tally_add(Walk walk, const Photon *photon, StoreId store, uint64_t *cell, float amount,
                        float scale) {
    tally_add_rounded(walk.tally, store, cell, amount, scale, rounding_offset(walk.scene, photon));
}

/* The deeper tiers of the maps are large, so only faint photons touch them. */
TETMC_FN void tally_map(Walk walk, const Photon *photon, uint64_t *cell, float amount, float scale,
                        float weight) {
    if (weight < walk.tally->layout.faint_weight || amount < 0.0f || walk.features & FEATURE_SPECKS)
        tally_add(walk, photon, STORE_MAPS, cell, amount, scale);
    else
        shared_add(cell, to_units(walk.scene, photon, amount, scale));
}

/* The same for amounts that are as often negative. */
TETMC_FN void tally_signed_map(Walk walk, const Photon *photon, uint64_t *cell, float amount, float scale) {
    if (photon->weight < walk.tally->layout.faint_weight || walk.features & FEATURE_SPECKS)
        tally_add(walk, photon, STORE_MAPS, cell, amount, scale);
    else
        shared_add(cell, to_signed_units(walk.scene, photon, amount, scale));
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
    if (gate == 0 && tally->copy_count && !(walk.features & FEATURE_SPECKS)) {
        const uint32_t copy = walk.slot & (tally->copy_count - 1);
        const uint32_t index = map_batch(walk, photon) * tally->layout.stores[STORE_MAPS].rows + photon->row;
        photon->tet_cells = tally->copies + (index * tally->copy_count + copy) * tets;
    }
    if (!(walk.features & FEATURE_GRID)) return;
    photon->voxel_cells = row + tally->layout.first[TALLY_GRID_FLUENCE] + gate * walk.scene->grid.voxel_count;
    photon->voxel_scale = walk.scene->grid.track_scale;
}

TETMC_FN float first_floor(Walk walk) {
    return walk.features & FEATURE_SPECKS ? 0.0f : walk.tally->layout.faint_weight;
}

/* At the end of each event, since that may have changed the weight, or given the photon the cells or the
 * scale of the first tier. A visit then costs the same in any tier. */
TETMC_FN void tally_choose_tier(Walk walk, Photon *photon) {
    const float first = first_floor(walk);
    if (__builtin_expect(lesser(photon->weight, photon->floor) >= first, 1)) return;
    const StoreLayout *maps = &walk.tally->layout.stores[STORE_MAPS];
    const float scale = walk.scene->media[photon->medium].absorber.track_scale;
    float gain = 1.0f;
    uint32_t tier = 0;
    photon->floor = first;
    while (photon->weight < photon->floor) {
        /* A scale must stay within a float's range. */
        const bool is_last = ++tier + 1 == maps->tiers || scale * gain > 0x1p70f;
        photon->floor = is_last ? 0.0f : photon->floor / TIER_GAIN;
        gain *= TIER_GAIN;
    }
    if (walk.features & (FEATURE_REPLAY | FEATURE_MOMENTS)) return;
    const uint32_t gate = photon_gates_opened(walk.scene, photon) - 1;
    tally_open_gate(walk, photon, gate);
    photon->absorber.track_scale = scale * gain;
    photon->voxel_scale *= gain;
    if (!tier) return;
    tally_light_tier(walk.tally, STORE_MAPS, tier);
    /* The copies of the first gate have no tiers. */
    photon->tet_cells = map_row(walk, photon) + walk.tally->layout.first[TALLY_FLUENCE] +
                        (uint64_t)gate * walk.scene->mesh.tet_count + tier * store_tier_length(maps);
    if (walk.features & FEATURE_GRID) photon->voxel_cells += tier * store_tier_length(maps);
}

#endif
