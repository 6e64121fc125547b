#include "tally/sums.h"

#include "base/memory.h"

#include <string.h>

double tally_host_bytes(const Scene *scene) {
    const TallyLayout *layout = &scene->layout;
    const double rows =
        (double)SUMMARY_BATCHES * layout->summary_cells + (double)layout->batches * (double)layout->map_cells;
    /* Writing holds up to four floats for each cell of the largest array, which is less than a row. */
    return 8 * rows * layout->channels + 16 * (double)layout->map_cells;
}

const char *tally_remedy(const Scene *scene) {
    if (scene->view.features & FEATURE_GRID) return "raise grid.spacing, or lower time.gates or run.batches";
    if (scene->view.features & FEATURE_DETECTORS)
        return "lower time.gates, run.batches or the number of tets, or the detectors' pixels, bins and "
               "Jacobians";
    return "lower time.gates, run.batches or the number of tets";
}

tetmc_status tally_require_memory(const Scene *scene, tetmc_error *err) {
    return memory_require(tally_host_bytes(scene), IN_FILE(scene->settings->run.section.at.file), "the job",
                          tally_remedy(scene), err);
}

tetmc_status tally_create(const Scene *scene, Tally *tally, tetmc_error *err) {
    *tally = (Tally){.layout = scene->layout};
    TRY(tally_require_memory(scene, err));
    return ALLOCATE(tally->lows, layout_total(&tally->layout), err);
}

void tally_free(Tally *tally) {
    free(tally->lows);
    free(tally->highs);
    free(tally->records);
    free(tally->record_visits);
    *tally = (Tally){0};
}

tetmc_status tally_need_highs(Tally *tally, tetmc_error *err) {
    return tally->highs ? TETMC_OK : ALLOCATE(tally->highs, layout_total(&tally->layout), err);
}

tetmc_status tally_carry(Tally *tally, uint64_t first, uint64_t count, tetmc_error *err) {
    for (uint64_t cell = first; cell < first + count; cell++) {
        if (tally->lows[cell] < TALLY_CARRY) continue;
        TRY(tally_need_highs(tally, err));
        tally->highs[cell] += (uint32_t)(tally->lows[cell] / TALLY_CARRY);
        tally->lows[cell] %= TALLY_CARRY;
    }
    return TETMC_OK;
}

tetmc_status tally_add(Tally *tally, uint64_t first, const uint64_t *amounts, size_t count,
                       tetmc_error *err) {
    uint64_t *lows = tally->lows + first, bits = 0;
    /* Cells that no light reached stay untouched, and so do their pages. */
#pragma omp parallel for reduction(| : bits) if (count > 100000)
    for (size_t i = 0; i < count; i++) {
        if (!amounts[i]) continue;
        lows[i] += amounts[i] % TALLY_CARRY;
        bits |= lows[i] | amounts[i];
    }
    if (bits < TALLY_CARRY) return TETMC_OK;
    TRY(tally_need_highs(tally, err));
    for (size_t i = 0; i < count; i++)
        if (amounts[i] >= TALLY_CARRY) tally->highs[first + i] += (uint32_t)(amounts[i] / TALLY_CARRY);
    return tally_carry(tally, first, count, err);
}

tetmc_status tally_reserve_records(Tally *tally, const Scene *scene, size_t count, tetmc_error *err) {
    if (count <= tally->record_capacity) return TETMC_OK;
    const size_t capacity = count + count / 2, regions = scene->view.region_count;
    /* Writing takes about as much again. */
    const double bytes = 2.0 * (double)(capacity - tally->record_capacity) *
                         (double)(sizeof(Record) + regions * sizeof(RegionVisit));
    TRY(memory_require(bytes, NOWHERE, "saving more detected photons",
                       "launch fewer photons, narrow the detectors, or turn `save_photons` off", err));
    TRY(RESIZE(tally->records, capacity, err));
    TRY(RESIZE(tally->record_visits, capacity * regions, err));
    tally->record_capacity = capacity;
    return TETMC_OK;
}

tetmc_status tally_add_records(Tally *tally, const Scene *scene, const Record *records,
                               const RegionVisit *visits, size_t count, tetmc_error *err) {
    const size_t regions = scene->view.region_count;
    for (size_t i = 0; i < count; i++) {
        if (!scene->settings->detectors[records[i].detector].save_photons) continue;
        TRY(tally_reserve_records(tally, scene, tally->record_count + 1, err));
        memcpy(tally->record_visits + tally->record_count * regions, visits + i * regions,
               regions * sizeof *visits);
        tally->records[tally->record_count++] = records[i];
    }
    return TETMC_OK;
}
