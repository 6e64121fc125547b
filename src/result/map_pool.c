/* Joining the maps of independent runs whose batches are gone. */
#include "result/readings.h"

#include "result/estimate.h"

typedef struct {
    float *values, *errors; /* Null after a failure. */
} Map;

static Map map_at(ArraySet *set, const char *group, ArrayPath path, size_t count) {
    path = array_path("%s%s", group, path.text);
    float *values = arrays_data(set, path.text, TETMC_FLOAT32, count);
    float *errors = arrays_data(set, errors_path(path.text).text, TETMC_FLOAT32, count);
    return values && errors ? (Map){values, errors} : (Map){0};
}

/* A part of one photon has no error, and is given 100%. */
static Estimate part_of(Map map, size_t i, double share) {
    const double value = share * map.values[i];
    return (Estimate){value, value * (isnan(map.errors[i]) ? 1 : map.errors[i])};
}

static void put(Map map, size_t i, Estimate estimate) {
    map.values[i] = (float)estimate.value;
    map.errors[i] = (float)relative_error(estimate);
}

/* The waves add as vectors, and so do their errors along and across them. */
static void pool_wave(const Map amplitudes[2], const Map phases[2], size_t i, double share) {
    Estimate parts[2];
    double angles[2], x = 0, y = 0, along = 0, across = 0;
    for (int k = 0; k < 2; k++) {
        parts[k] = part_of(amplitudes[k], i, k ? share : 1 - share);
        angles[k] = phases[k].values[i] / DEGREES_PER_RADIAN;
        x += parts[k].value * cos(angles[k]);
        y += parts[k].value * sin(angles[k]);
    }
    const double length = hypot(x, y);
    if (length == 0) return;
    for (int k = 0; k < 2; k++) {
        const double turn = angles[k] - atan2(y, x),
                     sideways = parts[k].value * part_of(phases[k], i, 1).error / DEGREES_PER_RADIAN;
        along = hypot(along, hypot(parts[k].error * cos(turn), sideways * sin(turn)));
        across = hypot(across, hypot(parts[k].error * sin(turn), sideways * cos(turn)));
    }
    put(amplitudes[0], i, (Estimate){length, along});
    put(phases[0], i, (Estimate){degrees_of_delay(x, y), phase_error((Estimate){length, along}, across)});
}

void map_pool(const Reading *reading, ArraySet *set, ArraySet *other, const char *group, double share) {
    const size_t count = h5_element_count(reading->shape);
    const Map maps[2] = {map_at(set, "", reading->path, count), map_at(other, group, reading->path, count)};
    if (!maps[0].values || !maps[1].values) return;
    if (*reading->phase_path.text) {
        const Map phases[2] = {map_at(set, "", reading->phase_path, count),
                               map_at(other, group, reading->phase_path, count)};
        for (size_t i = 0; phases[0].values && phases[1].values && i < count; i++)
            pool_wave(maps, phases, i, share);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        const Estimate own = part_of(maps[0], i, 1 - share), added = part_of(maps[1], i, share);
        put(maps[0], i, (Estimate){own.value + added.value, hypot(own.error, added.error)});
    }
}
