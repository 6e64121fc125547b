#include "result/state.h"

#include "base/memory.h"
#include "formats/array_file.h"
#include "result/stored_layout.h"

static const char *const chances_path = "/state/source_chances";

static ArrayPath tier_path(const char *first, uint32_t tier) {
    return array_path(tier ? "%s_tier%u" : "%s", first, tier);
}
static ArrayPath lows_path(StoreId id, uint32_t tier) {
    return tier_path(id == STORE_MAPS ? "/state/maps" : "/state/summary", tier);
}
static ArrayPath highs_path(StoreId id, uint32_t tier) {
    return tier_path(id == STORE_MAPS ? "/state/map_carries" : "/state/summary_carries", tier);
}

static void lend_store(const Store *store, StoreId id, ArraySet *set) {
    const uint64_t length = store_tier_length(&store->layout);
    for (uint32_t tier = 0; tier < store->layout.tiers; tier++) {
        if (!store->lit[tier]) continue;
        arrays_lend(set, lows_path(id, tier).text, TETMC_UINT64, h5_list(length), store->lows + tier * length,
                    "1");
        if (store->highs)
            arrays_lend(set, highs_path(id, tier).text, TETMC_UINT32, h5_list(length),
                        store->highs + tier * length, "1");
    }
}

static void put_number(ArraySet *set, const char *name, uint64_t number) {
    arrays_put_attribute(set, "/state", name, TETMC_UINT64, (H5Shape){0}, &number);
}

static uint64_t read_number(ArraySet *set, const char *name) {
    uint64_t number = 0;
    arrays_read_attribute(set, "/state", name, TETMC_UINT64, 1, &number);
    return number;
}

void state_add_identity(const Outcome *outcome, ArraySet *set) {
    arrays_put(set, "/state/streams", TETMC_UINT64, h5_table(outcome->stream_count, 2), outcome->streams,
               "1");
    put_number(set, "mesh_digest", outcome->mesh->digest);
    put_number(set, "scene_digest", outcome->scene_digest);
    put_number(set, "first_mapped", outcome->first_mapped);
}

void state_add(const Outcome *outcome, bool keeps_batches, ArraySet *set) {
    state_add_identity(outcome, set);
    char *table = stored_layout_text(outcome->table);
    arrays_put_text(set, STATE_TABLE_PATH, table);
    free(table);
    if (outcome->source_chances)
        arrays_put(set, chances_path, TETMC_FLOAT64, h5_list(outcome->table->lights), outcome->source_chances,
                   "1");
    lend_store(&outcome->harvest->stores[STORE_SUMMARY], STORE_SUMMARY, set);
    if (keeps_batches) lend_store(&outcome->harvest->stores[STORE_MAPS], STORE_MAPS, set);
}

const double *state_source_chances(ArraySet *set, size_t sources) {
    return arrays_find(set, chances_path) ? arrays_data(set, chances_path, TETMC_FLOAT64, sources) : NULL;
}

tetmc_status state_read(ArraySet *set, State *state, tetmc_error *err) {
    const H5Shape shape = arrays_shape(set, "/state/streams");
    arrays_check(set, shape.rank == 2 && shape.size[0] > 0 && shape.size[1] == 2, "/state/streams");
    *state = (State){.streams = arrays_data(set, "/state/streams", TETMC_UINT64, ANY_COUNT),
                     .stream_count = shape.size[0],
                     .mesh_digest = read_number(set, "mesh_digest"),
                     .scene_digest = read_number(set, "scene_digest"),
                     .first_mapped = read_number(set, "first_mapped"),
                     .has_batches = arrays_find(set, lows_path(STORE_MAPS, 0).text) != NULL};
    return arrays_status(set, err);
}

/* `row` is a store of one row, as the file lays it out. */
static tetmc_status add_row(const StoredLayout *stored, const Store *row, Store *store, uint64_t start,
                            tetmc_error *err) {
    for (const Transfer *each = stored->transfers; each < stored->transfers + stored->count; each++)
        for (uint64_t i = 0; i < each->count; i++) {
            const WideSum amount = each->factor * store_cell(row, each->from + i * each->from_stride);
            const uint64_t cell = start + each->to + i;
            if (amount) TRY(store_set_cell(store, cell, store_cell(store, cell) + amount, err));
        }
    return TETMC_OK;
}

static tetmc_status add_tier(ArraySet *set, StoreId id, uint32_t tier, const StoredLayout *stored, Store *row,
                             Store *store, tetmc_error *err) {
    const ArrayPath lows = lows_path(id, tier), highs = highs_path(id, tier);
    const uint64_t rows = (uint64_t)store->layout.batches * store->layout.rows, length = stored->row_length;
    const uint64_t total = h5_element_count(arrays_shape(set, lows.text));
    arrays_check(set, tier < store->layout.tiers && total % rows == 0 && total / rows == length, lows.text);
    TRY(arrays_status(set, err));
    TRY(ALLOCATE(row->lows, length, err));
    if (arrays_find(set, highs.text)) TRY(ALLOCATE(row->highs, length, err));
    store->lit[tier] = 1;
    for (uint64_t i = 0; i < rows; i++) {
        arrays_read_part(set, lows.text, TETMC_UINT64, i * length, length, row->lows);
        if (row->highs) arrays_read_part(set, highs.text, TETMC_UINT32, i * length, length, row->highs);
        TRY(arrays_status(set, err));
        TRY(add_row(stored, row, store, (tier * rows + i) * store->layout.row_length, err));
    }
    return TETMC_OK;
}

tetmc_status state_add_store(ArraySet *set, const TallyTable *table, StoreId id, Harvest *harvest,
                             tetmc_error *err) {
    StoredLayout stored;
    tetmc_status status = stored_layout_read(set, table, id, &stored, err);
    for (uint32_t tier = 0; tier < MAX_TIERS && status == TETMC_OK; tier++) {
        Store row = {0};
        if (tier == 0 || arrays_find(set, lows_path(id, tier).text))
            status = add_tier(set, id, tier, &stored, &row, &harvest->stores[id], err);
        store_free(&row);
    }
    free(stored.transfers);
    return status;
}
