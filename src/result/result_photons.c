/* A detector's saved photons, a dataset for each column. */
#include "result/result_parts.h"

#include "base/memory.h"
#include "transport/source.h"

typedef enum { NUMBER, SOURCE, WEIGHT, TIME, POSITION, DIRECTION, PATH, SCATTERS, COLUMN_COUNT } ColumnKind;

typedef struct {
    const char *name, *units;
    hid_t type;
    size_t width; /* 0 for a single value. */
} Column;

typedef struct {
    uint64_t number;
    size_t record;
} Row;

static int compare_rows(const void *a, const void *b) {
    const uint64_t first = ((const Row *)a)->number, second = ((const Row *)b)->number;
    return (first > second) - (first < second);
}

static void fill_cell(const Outcome *outcome, ColumnKind kind, size_t index, void *cell) {
    const Scene *scene = outcome->scene;
    const Record *record = &outcome->tally->records[index];
    const RegionVisit *visits = &outcome->tally->record_visits[index * scene->view.region_count];
    if (kind == NUMBER) *(uint64_t *)cell = record->number;
    if (kind == SOURCE) *(uint32_t *)cell = source_of_photon(&scene->view, halves(record->number));
    if (kind == WEIGHT) *(float *)cell = record->weight;
    if (kind == TIME) *(float *)cell = (float)(record->clock / LIGHT_MM_PER_NS);
    if (kind == POSITION) *(Vector *)cell = geometry_world(scene->geometry, widen(record->position));
    if (kind == DIRECTION) *(Vec3 *)cell = vec3_renormalise(record->direction);
    for (uint32_t region = 0; kind >= PATH && region < scene->view.region_count; region++) {
        if (kind == PATH) ((float *)cell)[region] = visits[region].path;
        if (kind == SCATTERS) ((uint32_t *)cell)[region] = visits[region].scatters;
    }
}

static tetmc_status write_column(ResultWriter *writer, const char *group, ColumnKind kind, const Row *rows,
                                 size_t count) {
    const Outcome *outcome = writer->outcome;
    const size_t regions = writer->scene->view.region_count;
    const Column columns[COLUMN_COUNT] = {
        {"number", "1", H5T_NATIVE_UINT64, 0},     {"source", "1", H5T_NATIVE_UINT32, 0},
        {"weight", "1", H5T_NATIVE_FLOAT, 0},      {"time", "ns", H5T_NATIVE_FLOAT, 0},
        {"position", "mm", H5T_NATIVE_DOUBLE, 3},  {"direction", "1", H5T_NATIVE_FLOAT, 3},
        {"path", "mm", H5T_NATIVE_FLOAT, regions}, {"scatters", "1", H5T_NATIVE_UINT32, regions}};
    const Column *column = &columns[kind];
    const ResultPath path = result_array_path("%s/photons/%s", group, column->name);
    const size_t values = column->width ? column->width : 1, bytes = values * H5Tget_size(column->type);
    size_t total = count, filled = 0;
    for (size_t i = 0; i < outcome->earlier_count; i++)
        total += h5_shape(&outcome->earlier[i].file, path.text).size[0];
    char *cells = memory_zeroed(total, bytes);
    if (!cells) return OUT_OF_MEMORY(writer->err);
    tetmc_status status = TETMC_OK;
    for (size_t i = 0; i < outcome->earlier_count && status == TETMC_OK; i++) {
        H5File *file = &outcome->earlier[i].file;
        const size_t length = h5_shape(file, path.text).size[0];
        if (length) h5_read_into(file, path.text, column->type, length * values, cells + filled * bytes);
        filled += length;
        status = file->status;
    }
    for (size_t i = 0; i < count && status == TETMC_OK; i++)
        fill_cell(outcome, kind, rows[i].record, cells + (filled + i) * bytes);
    if (status == TETMC_OK)
        h5_write(&writer->file, path.text, column->type,
                 column->width ? h5_table(total, column->width) : h5_list(total), cells, column->units);
    free(cells);
    return status;
}

tetmc_status result_write_photons(ResultWriter *writer, uint32_t detector, const char *group) {
    const Tally *tally = writer->outcome->tally;
    Row *rows = NULL;
    size_t count = 0;
    TRY(ALLOCATE(rows, tally->record_count, writer->err));
    for (size_t i = 0; i < tally->record_count; i++)
        if (tally->records[i].detector == detector) rows[count++] = (Row){tally->records[i].number, i};
    qsort(rows, count, sizeof *rows, compare_rows);
    tetmc_status status = TETMC_OK;
    for (ColumnKind kind = 0; kind < COLUMN_COUNT && status == TETMC_OK; kind++)
        status = write_column(writer, group, kind, rows, count);
    free(rows);
    return status;
}
