#include "result/state.h"

#include "base/memory.h"
#include "formats/array_file.h"
#include "result/stored_layout.h"

static const char *const low_paths[STORES] = {"/state/summary", "/state/maps"};
static const char *const high_paths[STORES] = {"/state/summary_carries", "/state/map_carries"};

static void put_number(ArraySet *set, const char *name, uint64_t number) {
    arrays_put_attribute(set, "/state", name, TETMC_UINT64, (H5Shape){0}, &number);
}

static uint64_t read_number(ArraySet *set, const char *name) {
    uint64_t number = 0;
    arrays_read_attribute(set, "/state", name, TETMC_UINT64, 1, &number);
    return number;
}

void state_add(const Outcome *outcome, bool keeps_batches, ArraySet *set) {
    arrays_put(set, "/state/streams", TETMC_UINT64, h5_table(outcome->stream_count, 2), outcome->streams,
               "1");
    put_number(set, "mesh_digest", outcome->mesh->digest);
    put_number(set, "scene_digest", outcome->scene_digest);
    put_number(set, "first_mapped", outcome->first_mapped);
    char *table = stored_layout_text(outcome->table);
    arrays_put_text(set, STATE_TABLE_PATH, table);
    free(table);
    for (StoreId id = 0; id < STORES; id++) {
        const Store *store = &outcome->harvest->stores[id];
        const H5Shape shape = h5_list(store_length(&store->layout));
        if (id == STORE_MAPS && !keeps_batches) continue;
        arrays_lend(set, low_paths[id], TETMC_UINT64, shape, store->lows, "1");
        if (store->highs) arrays_lend(set, high_paths[id], TETMC_UINT32, shape, store->highs, "1");
    }
}

tetmc_status state_read(ArraySet *set, State *state, tetmc_error *err) {
    const H5Shape shape = arrays_shape(set, "/state/streams");
    arrays_check(set, shape.rank == 2 && shape.size[0] > 0 && shape.size[1] == 2, "/state/streams");
    *state = (State){.streams = arrays_data(set, "/state/streams", TETMC_UINT64, ANY_COUNT),
                     .stream_count = shape.size[0],
                     .mesh_digest = read_number(set, "mesh_digest"),
                     .scene_digest = read_number(set, "scene_digest"),
                     .first_mapped = read_number(set, "first_mapped"),
                     .has_batches = arrays_find(set, low_paths[STORE_MAPS]) != NULL};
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

static tetmc_status add_rows(ArraySet *set, StoreId id, const StoredLayout *stored, Store *row, Store *store,
                             tetmc_error *err) {
    const uint64_t rows = (uint64_t)store->layout.batches * store->layout.rows, length = stored->row_length;
    const uint64_t total = h5_element_count(arrays_shape(set, low_paths[id]));
    arrays_check(set, total % rows == 0 && total / rows == length, low_paths[id]);
    TRY(arrays_status(set, err));
    TRY(ALLOCATE(row->lows, length, err));
    if (arrays_find(set, high_paths[id])) TRY(ALLOCATE(row->highs, length, err));
    for (uint64_t i = 0; i < rows; i++) {
        arrays_read_part(set, low_paths[id], TETMC_UINT64, i * length, length, row->lows);
        if (row->highs) arrays_read_part(set, high_paths[id], TETMC_UINT32, i * length, length, row->highs);
        TRY(arrays_status(set, err));
        TRY(add_row(stored, row, store, i * store->layout.row_length, err));
    }
    return TETMC_OK;
}

tetmc_status state_add_store(ArraySet *set, const TallyTable *table, StoreId id, Harvest *harvest,
                             tetmc_error *err) {
    StoredLayout stored;
    Store row = {0};
    tetmc_status status = stored_layout_read(set, table, id, &stored, err);
    if (status == TETMC_OK) status = add_rows(set, id, &stored, &row, &harvest->stores[id], err);
    store_free(&row);
    free(stored.transfers);
    return status;
}
