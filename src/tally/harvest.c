#include "tally/harvest.h"

#include "base/memory.h"

#include <string.h>

double harvest_bytes(const TallyTable *table) {
    const StoreLayout *maps = &table->layout.stores[STORE_MAPS];
    /* Each light's arrays, and their sum's, have a float for a cell's value and one for its error. */
    const double arrays = 8.0 * (maps->rows + 1) * (double)maps->row_length;
    return store_bytes(&table->layout.stores[STORE_SUMMARY]) + store_bytes(maps) + arrays;
}

const char *harvest_remedy(const TallyTable *table) {
    const StoreLayout *stores = table->layout.stores;
    if (table->layout.derivatives && store_bytes(&stores[STORE_SUMMARY]) > store_bytes(&stores[STORE_MAPS]))
        return "ask for fewer run.derivatives, or lower the detectors' time_bins and rings";
    if (job_tally(table, TALLY_GRID_FLUENCE)->length)
        return "raise grid.spacing, or lower time.gates or run.batches";
    if (table->count > JOB_TALLIES)
        return "lower time.gates, run.batches or the number of tets, or the detectors' pixels, bins and "
               "Jacobians";
    return "lower time.gates, run.batches or the number of tets";
}

tetmc_status harvest_require_memory(const TallyTable *table, const Settings *settings, tetmc_error *err) {
    /* A Due has 32 bits for a cell of the first two tiers. */
    if (table->layout.derivatives && store_tier_length(&table->layout.stores[STORE_SUMMARY]) > INT32_MAX)
        return BAD_INPUT(err, section_place(&settings->run.section, "derivatives"), harvest_remedy(table),
                         "the derivatives would take over 16 GB");
    return memory_require(harvest_bytes(table), IN_FILE(settings->run.section.at.file), "the job",
                          harvest_remedy(table), err);
}

tetmc_status harvest_create(const TallyTable *table, const Settings *settings, Harvest *harvest,
                            tetmc_error *err) {
    *harvest = (Harvest){.settings = settings};
    TRY(harvest_require_memory(table, settings, err));
    for (StoreId id = 0; id < STORES; id++)
        TRY(store_create(table->layout.stores[id], &harvest->stores[id], err));
    return TETMC_OK;
}

void harvest_free(Harvest *harvest) {
    for (StoreId id = 0; id < STORES; id++) store_free(&harvest->stores[id]);
    free(harvest->records);
    free(harvest->record_visits);
    *harvest = (Harvest){0};
}

tetmc_status harvest_reserve_records(Harvest *harvest, size_t count, tetmc_error *err) {
    if (count <= harvest->record_capacity) return TETMC_OK;
    const size_t capacity = count + count / 2, regions = (size_t)harvest->settings->region_count;
    /* The result takes about as much again. */
    const double bytes = 2.0 * (double)(capacity - harvest->record_capacity) *
                         (double)(sizeof(Record) + regions * sizeof(RegionVisit));
    TRY(memory_require(bytes, NOWHERE, "saving more detected photons",
                       "launch fewer photons, narrow the detectors, or turn `save_photons` off", err));
    TRY(RESIZE(harvest->records, capacity, err));
    TRY(RESIZE(harvest->record_visits, capacity * regions, err));
    harvest->record_capacity = capacity;
    return TETMC_OK;
}

tetmc_status harvest_add_records(Harvest *harvest, const Record *records, const RegionVisit *visits,
                                 size_t count, tetmc_error *err) {
    const size_t regions = (size_t)harvest->settings->region_count;
    for (size_t i = 0; i < count; i++) {
        if (!harvest->settings->detectors[records[i].detector].save_photons) continue;
        TRY(harvest_reserve_records(harvest, harvest->record_count + 1, err));
        memcpy(harvest->record_visits + harvest->record_count * regions, visits + i * regions,
               regions * sizeof *visits);
        harvest->records[harvest->record_count++] = records[i];
    }
    return TETMC_OK;
}
