/* The photons that detectors saved, a dataset for each column. */
#include "result/readings.h"

#include "base/memory.h"
#include "transport/source.h"

static int by_detector_and_number(const void *a, const void *b, void *records) {
    const Record *first = (const Record *)records + *(const size_t *)a,
                 *second = (const Record *)records + *(const size_t *)b;
    if (first->detector != second->detector) return first->detector < second->detector ? -1 : 1;
    if (first->is_emission != second->is_emission) return first->is_emission ? 1 : -1;
    if (first->number != second->number) return first->number < second->number ? -1 : 1;
    if (first->clock != second->clock) return first->clock < second->clock ? -1 : 1;
    return (first->stream > second->stream) - (first->stream < second->stream);
}

typedef struct {
    ArraySet *set;
    const char *detector, *suffix;
    size_t rows;
} Table;

/* `width` is 0 for a single value. */
static void *add_column(Table table, const char *name, tetmc_type type, size_t width, const char *units) {
    return arrays_add(table.set,
                      array_path("/detectors/%s/photons/%s%s", table.detector, name, table.suffix).text, type,
                      width ? h5_table(table.rows, width) : h5_list(table.rows), units);
}

static void add_table(const Outcome *outcome, Table table, const size_t *order) {
    const Scene *scene = outcome->scene;
    const size_t regions = scene->view.region_count;
    uint64_t *numbers = add_column(table, "number", TETMC_UINT64, 0, "1");
    uint32_t *sources = add_column(table, "source", TETMC_UINT32, 0, "1");
    float *weights = add_column(table, "weight", TETMC_FLOAT32, 0, "1");
    float *times = add_column(table, "time", TETMC_FLOAT32, 0, "ns");
    Vector *positions = add_column(table, "position", TETMC_FLOAT64, 3, "mm");
    Vec3 *directions = add_column(table, "direction", TETMC_FLOAT32, 3, "1");
    float *paths = add_column(table, "path", TETMC_FLOAT32, regions, "mm");
    float *transfers = settings_have_motion(scene->settings)
                           ? add_column(table, "momentum_transfer", TETMC_FLOAT32, regions, "1")
                           : NULL;
    Vec3 *stokes = scene->settings->run.polarised ? add_column(table, "stokes", TETMC_FLOAT32, 3, "1") : NULL;
    uint32_t *scatters = add_column(table, "scatters", TETMC_UINT32, regions, "1");
    for (size_t i = 0; scatters && i < table.rows; i++) {
        const Record *record = &outcome->harvest->records[order[i]];
        const RegionVisit *visits = &outcome->harvest->record_visits[order[i] * regions];
        numbers[i] = record->number;
        sources[i] = source_of_photon(&scene->view, halves(record->number));
        weights[i] = (float)(record->weight * outcome_row_weight(outcome, sources[i]));
        times[i] = (float)(record->clock / LIGHT_MM_PER_NS);
        positions[i] = geometry_world(scene->geometry, widen(record->position));
        directions[i] = vec3_renormalise(record->direction);
        if (stokes) stokes[i] = record->stokes;
        for (size_t region = 0; region < regions; region++) {
            paths[i * regions + region] = visits[region].path;
            scatters[i * regions + region] = visits[region].scatters;
            if (transfers) transfers[i * regions + region] = visits[region].transfer;
        }
    }
}

void photons_add(const Outcome *outcome, ArraySet *set) {
    const Harvest *harvest = outcome->harvest;
    size_t *order = memory_zeroed(harvest->record_count, sizeof *order);
    if (!arrays_have_memory(set, order != NULL) || !order) {
        free(order);
        return;
    }
    for (size_t i = 0; i < harvest->record_count; i++) order[i] = i;
    qsort_r(order, harvest->record_count, sizeof *order, by_detector_and_number, harvest->records);
    size_t end = 0;
    for (int i = 0; i < harvest->settings->detector_count; i++) {
        const DetectorSettings *detector = &harvest->settings->detectors[i];
        for (int colour = 0; colour < settings_colour_count(harvest->settings); colour++) {
            const size_t first = end;
            while (end < harvest->record_count && harvest->records[order[end]].detector == i &&
                   harvest->records[order[end]].is_emission == colour)
                end++;
            if (detector->save_photons)
                add_table(outcome,
                          (Table){set, detector->section.name, colour ? EMISSION_SUFFIX : "", end - first},
                          order + first);
        }
    }
    free(order);
}

static bool is_column(const Array *array) {
    const char *start = "/detectors/";
    const char *rest =
        strncmp(array->path, start, strlen(start)) == 0 ? strchr(array->path + strlen(start), '/') : NULL;
    return rest && array->type != NO_ELEMENTS && strncmp(rest, "/photons/", strlen("/photons/")) == 0;
}

void photons_join(ArraySet *set, ArraySet *other, bool before) {
    for (size_t i = 0; i < set->count; i++) {
        Array *own = set->arrays[i];
        if (!is_column(own) || !arrays_data(set, own->path, own->type, ANY_COUNT)) continue;
        const H5Shape shape = arrays_shape(other, own->path);
        const void *added = arrays_data(other, own->path, own->type, ANY_COUNT);
        if (!arrays_check(other, shape.rank == own->shape.rank && shape.size[1] == own->shape.size[1],
                          own->path))
            return;
        const size_t own_bytes = h5_element_count(own->shape) * own->width,
                     added_bytes = h5_element_count(shape) * own->width;
        if (!arrays_have_memory(set, memory_resize((void *)&own->data, own_bytes + added_bytes, 1))) return;
        if (before) memmove((char *)own->data + added_bytes, own->data, own_bytes);
        memcpy((char *)own->data + (before ? 0 : own_bytes), added, added_bytes);
        own->shape.size[0] += shape.size[0];
    }
}
