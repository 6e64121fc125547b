#include "result/state.h"

#include "base/memory.h"

static uint64_t map_total(const TallyLayout *layout) {
    return layout_total(layout) - layout_summary_total(layout);
}

static void write_number(H5File *file, const char *name, uint64_t number) {
    h5_write_attribute(file, "/state", name, H5T_NATIVE_UINT64, (H5Shape){0}, &number);
}

static uint64_t read_number(H5File *file, const char *name) {
    uint64_t number = 0;
    h5_read_attribute(file, "/state", name, H5T_NATIVE_UINT64, 1, &number);
    return number;
}

void state_write(H5File *file, const Outcome *outcome, bool keeps_batches) {
    const Tally *tally = outcome->tally;
    const uint64_t summary = layout_summary_total(&tally->layout), maps = map_total(&tally->layout);
    h5_write(file, "/state/streams", H5T_NATIVE_UINT64, h5_table(outcome->stream_count, 2), outcome->streams,
             "1");
    write_number(file, "mesh_digest", outcome->scene->geometry->mesh->digest);
    write_number(file, "scene_digest", scene_digest(outcome->scene));
    write_number(file, "first_mapped", outcome->first_mapped);
    h5_write(file, "/state/summary", H5T_NATIVE_UINT64, h5_list(summary), tally->lows, "1");
    if (tally->highs)
        h5_write(file, "/state/summary_carries", H5T_NATIVE_UINT32, h5_list(summary), tally->highs, "1");
    if (!keeps_batches) return;
    h5_write(file, "/state/maps", H5T_NATIVE_UINT64, h5_list(maps), tally->lows + summary, "1");
    if (tally->highs)
        h5_write(file, "/state/map_carries", H5T_NATIVE_UINT32, h5_list(maps), tally->highs + summary, "1");
}

tetmc_status state_read(H5File *file, State *state) {
    H5Shape shape = {0};
    *state = (State){.streams = h5_read(file, "/state/streams", H5T_NATIVE_UINT64, &shape)};
    if (h5_check(file, shape.rank == 2 && shape.size[0] > 0 && shape.size[1] == 2, "/state/streams"))
        state->stream_count = shape.size[0];
    state->mesh_digest = read_number(file, "mesh_digest");
    state->scene_digest = read_number(file, "scene_digest");
    state->first_mapped = read_number(file, "first_mapped");
    state->has_batches = h5_exists(file, "/state/maps");
    return file->status;
}

static tetmc_status add_summary_carries(H5File *file, Tally *tally, uint64_t *scratch, tetmc_error *err) {
    const uint64_t count = layout_summary_total(&tally->layout);
    if (!h5_exists(file, "/state/summary_carries")) return TETMC_OK;
    TRY(tally_need_highs(tally, err));
    h5_read_into(file, "/state/summary_carries", H5T_NATIVE_UINT64, count, scratch);
    for (uint64_t cell = 0; cell < count; cell++) tally->highs[cell] += (uint32_t)scratch[cell];
    return file->status;
}

tetmc_status state_add_summary(H5File *file, Tally *tally, tetmc_error *err) {
    const uint64_t count = layout_summary_total(&tally->layout);
    uint64_t *cells = NULL;
    TRY(ALLOCATE(cells, count, err));
    h5_read_into(file, "/state/summary", H5T_NATIVE_UINT64, count, cells);
    tetmc_status status = file->status;
    if (status == TETMC_OK) status = tally_add(tally, 0, cells, count, err);
    if (status == TETMC_OK) status = add_summary_carries(file, tally, cells, err);
    free(cells);
    return status;
}

tetmc_status state_read_maps(H5File *file, Tally *tally, tetmc_error *err) {
    const uint64_t first = layout_summary_total(&tally->layout), count = map_total(&tally->layout);
    h5_read_into(file, "/state/maps", H5T_NATIVE_UINT64, count, tally->lows + first);
    if (!h5_exists(file, "/state/map_carries")) return file->status;
    TRY(tally_need_highs(tally, err));
    h5_read_into(file, "/state/map_carries", H5T_NATIVE_UINT32, count, tally->highs + first);
    return file->status;
}
