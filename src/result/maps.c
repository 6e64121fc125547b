/* The arrays of the maps' store, made from its batches. */
#include "result/readings.h"

#include "base/memory.h"
#include "result/estimate.h"

/* Cells are taken a tile at a time, so that each batch is read in runs. */
enum { TILE_SUMS = 8192 };

typedef struct {
    const Outcome *outcome;
    const Reading *reading;
    Batches batches;
    size_t length, parts; /* The cells of one gate, and of one place. */
    double power;
    double *units; /* Of each region, and last of any. */
    float *values, *errors, *phases, *phase_errors;
} Mapper;

typedef struct {
    size_t index;  /* In the result, which keeps the mesh's own order. */
    double factor; /* From a cell to the array's unit. */
} Place;

static Place place_of(const Mapper *mapper, size_t place) {
    const Scene *scene = mapper->outcome->scene;
    const Geometry *geometry = scene->geometry;
    const Tally *tally = mapper->reading->tally;
    size_t index = place, region = scene->view.region_count;
    double size = 1;
    if (tally->places == PLACES_TETS) {
        index = (size_t)geometry->input_tets[place];
        region = geometry->view.regions[place];
        size = geometry_tet_volume(geometry, (uint32_t)place);
    } else if (tally->places == PLACES_TRIANGLES) {
        index = (size_t)geometry->input_triangles[place];
        size = geometry_triangle_area(geometry, (uint32_t)place);
    } else if (tally->places == PLACES_VOXELS) {
        size = fabs(lattice_signed_volume(&scene->lattice));
    }
    if (!tally_is_per_size(tally)) size = 1;
    return (Place){index, size > 0 ? mapper->units[region] / size : 0};
}

/* Returns whether any light came. */
static bool sum_tile(const Mapper *mapper, uint64_t first, size_t count, double *sums) {
    const Reading *reading = mapper->reading;
    const Store *store = &mapper->outcome->harvest->stores[STORE_MAPS];
    const uint32_t added_gates = reading->gates_apart || mapper->parts > 1 ? 1 : reading->tally->gates;
    const size_t total = count * store->layout.batches;
    for (size_t i = 0; i < total; i++) sums[i] = 0;
    for (uint32_t batch = 0; batch < store->layout.batches; batch++)
        for (uint32_t row = reading->rows.first; row < reading->rows.first + reading->rows.count; row++)
            for (uint32_t gate = 0; gate < added_gates; gate++)
                store_read(store, store_row_start(&store->layout, batch, row) + first + gate * mapper->length,
                           count, outcome_row_weight(mapper->outcome, row), sums + batch * count);
    for (size_t i = 0; i < total; i++)
        if (sums[i] != 0) return true;
    return false;
}

/* A tile's cells are pairs. Turned by the mean's angle, a pair's errors are those of the amplitude and the
 * angle. */
static void map_wave_tile(const Mapper *mapper, size_t first, size_t count, const Place *places) {
    double sums[TILE_SUMS], means[TILE_SUMS / 2], errors[TILE_SUMS / 2];
    const Reading *reading = mapper->reading;
    if (!sum_tile(mapper, reading->tally->first + reading->wave * mapper->length + first, count, sums))
        return;
    estimate_means(&mapper->batches, sums, count, means, errors);
    for (size_t i = 0; i < count; i += 2) {
        const double length = hypot(means[i], means[i + 1]), x = means[i] / length, y = means[i + 1] / length;
        mapper->phases[places[i].index] = (float)degrees_of_delay(means[i], means[i + 1]);
        for (double *pair = sums + i; length > 0 && pair < sums + count * mapper->batches.count;
             pair += count) {
            const double along = pair[0] * x + pair[1] * y;
            pair[1] = pair[1] * x - pair[0] * y;
            pair[0] = along;
        }
    }
    estimate_means(&mapper->batches, sums, count, means, errors);
    for (size_t i = 0; i < count; i += 2) {
        const size_t index = places[i].index;
        if (means[i] == 0) continue;
        mapper->values[index] = (float)(means[i] * mapper->power * places[i].factor);
        mapper->errors[index] = (float)(errors[i] / means[i]);
        mapper->phase_errors[index] = (float)relative_error(
            (Estimate){mapper->phases[index], phase_error((Estimate){means[i], errors[i]}, errors[i + 1])});
    }
}

static void map_tile(const Mapper *mapper, size_t gate, size_t first, size_t count, const Place *places) {
    double sums[TILE_SUMS], means[TILE_SUMS / 2], errors[TILE_SUMS / 2];
    if (!sum_tile(mapper, mapper->reading->tally->first + gate * mapper->length + first, count, sums)) return;
    estimate_means(&mapper->batches, sums, count, means, errors);
    for (size_t i = 0; i < count; i++) {
        const size_t index = gate * mapper->length + places[i].index;
        mapper->values[index] = (float)(means[i] * mapper->power * places[i].factor);
        mapper->errors[index] = (float)relative_error((Estimate){means[i], errors[i]});
    }
}

static void map_batches_of_harvest(const Mapper *mapper) {
    const size_t tile = TILE_SUMS / mapper->batches.count, tiles = (mapper->length + tile - 1) / tile;
    const size_t gates = mapper->reading->gates_apart ? mapper->reading->tally->gates : 1;
#pragma omp parallel for schedule(dynamic, 4) if (tiles * gates > 64)
    for (size_t index = 0; index < tiles; index++) {
        const size_t first = index * tile,
                     count = mapper->length - first < tile ? mapper->length - first : tile;
        Place places[TILE_SUMS / 2];
        for (size_t i = 0; i < count; i++) places[i] = place_of(mapper, (first + i) / mapper->parts);
        if (mapper->parts > 1)
            map_wave_tile(mapper, first, count, places);
        else
            for (size_t gate = 0; gate < gates; gate++) map_tile(mapper, gate, first, count, places);
    }
}

/* No photon scatters where mus is 0, so the run cannot tell what a scatter there would do. */
static void mark_clear_tets(const Mapper *mapper) {
    const Outcome *outcome = mapper->outcome;
    const Array *own = arrays_find(&outcome->scene->inputs, TET_MUS_PATH);
    for (size_t tet = 0; tet < mapper->length; tet++) {
        const RegionSettings *region = &outcome->harvest->settings->regions[outcome->mesh->tet_region[tet]];
        if (own ? ((const float *)own->data)[tet] == 0 : region->mus == 0 && region->musp == 0)
            mapper->values[tet] = mapper->errors[tet] = NAN;
    }
}

void map_add(const Outcome *outcome, const Reading *reading, ArraySet *set) {
    const Settings *settings = outcome->harvest->settings;
    const Tally *tally = reading->tally;
    const int regions = settings->region_count;
    Mapper mapper = {.outcome = outcome,
                     .reading = reading,
                     .batches = map_batches(outcome),
                     .length = tally->length / tally->gates,
                     .parts = tally->sign == SIGN_COMPLEX ? 2 : 1,
                     .power = settings_power(settings),
                     .units = memory_zeroed((size_t)regions + 1, sizeof(double))};
    mapper.values = arrays_add(set, reading->path.text, TETMC_FLOAT32, reading->shape, tally->unit);
    mapper.errors = arrays_add(set, errors_path(reading->path.text).text, TETMC_FLOAT32, reading->shape, "1");
    if (mapper.parts > 1) {
        mapper.phases = arrays_add(set, reading->phase_path.text, TETMC_FLOAT32, reading->shape, "deg");
        mapper.phase_errors =
            arrays_add(set, errors_path(reading->phase_path.text).text, TETMC_FLOAT32, reading->shape, "1");
    }
    if (arrays_have_memory(set, mapper.units != NULL) && mapper.units) {
        const Settings own = settings_in_colour(settings, reading->colour);
        for (int i = 0; i <= regions; i++)
            mapper.units[i] = tally_unit(tally, &own, i < regions ? i : ANY_REGION);
        if (mapper.batches.used) map_batches_of_harvest(&mapper);
        const int detector = tally->detector ? (int)(tally->detector - settings->detectors) : -1;
        if (detector >= 0 && tally == detector_tally(outcome->table, detector, DETECTED_JACOBIAN_MUS))
            mark_clear_tets(&mapper);
    }
    free(mapper.units);
    const double earlier = (double)outcome->first_mapped;
    if (earlier > 0)
        map_pool(reading, set, &outcome->earlier->result.arrays, outcome->earlier->map_group,
                 earlier / (earlier + mapper.batches.total));
}

void map_add_fluence(const Outcome *outcome, ArraySet *set) {
    Reading reading;
    if (reading_at(outcome, job_tally(outcome->table, TALLY_FLUENCE), 0, &reading))
        map_add(outcome, &reading, set);
}
