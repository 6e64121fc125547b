#include "study/fit_kinds.h"

#include "base/memory.h"

#include <fnmatch.h>
#include <string.h>

static double ring_centre(const DetectorSettings *detector, size_t bin) {
    return detector->inner_radius +
           (detector->radius - detector->inner_radius) * ((double)bin + 0.5) / (double)detector->rings;
}

static double time_bin_centre(const DetectorSettings *detector, size_t bin) {
    return detector->time_stop * ((double)bin + 0.5) / (double)detector->time_bins;
}

static double path_bin_centre(const DetectorSettings *detector, size_t bin) {
    return detector->path_start +
           (detector->path_stop - detector->path_start) * ((double)bin + 0.5) / (double)detector->path_bins;
}

static double lag(const DetectorSettings *detector, size_t bin) { return detector->lags.values[bin]; }

/* The first that matches counts. */
// clang-format off
static const ReadingKind kinds[] = {
    {"*detectors.*.reflectance", .unit = "W/mm2", .is_light = true,
     .axis = "radius", .axis_quantity = QUANTITY_LENGTH, .place = ring_centre},
    {"*detectors.*.time_of_flight", .quantity = QUANTITY_POWER, .is_light = true,
     .axis = "time", .axis_quantity = QUANTITY_TIME, .place = time_bin_centre, .is_timed = true},
    {"*detectors.*.a_scan", .quantity = QUANTITY_POWER, .is_light = true,
     .axis = "path", .axis_quantity = QUANTITY_LENGTH, .place = path_bin_centre},
    {"*detectors.*.g1", .axis = "lag", .axis_quantity = QUANTITY_DURATION, .place = lag, .has_even_noise = true},
    {"*.reflectance.*",     .unit = "W/mm2",               .is_light = true},
    {"*.time_of_flight.*",  .quantity = QUANTITY_POWER,    .is_light = true},
    {"*.a_scan.*",          .quantity = QUANTITY_POWER,    .is_light = true},
    {"*.single_scatter",    .quantity = QUANTITY_POWER,    .is_light = true},
    {"*.class_[12]",        .quantity = QUANTITY_POWER,    .is_light = true},
    {"*.power",             .quantity = QUANTITY_POWER,    .is_light = true},
    {"*.amplitude",         .quantity = QUANTITY_POWER,    .is_light = true},
    {"*.phase",             .quantity = QUANTITY_ANGLE,    .period = 360},
    {"*.mean_time",         .quantity = QUANTITY_TIME},
    {"*.mean_path.*",       .quantity = QUANTITY_LENGTH},
    {"*.mean_fluence",      .unit = "W/mm2",               .is_light = true},
    {"*.mean_dose",         .unit = "J/mm2",               .is_light = true},
    {"*fractions.lost",     .quantity = QUANTITY_FRACTION, .is_leftover = true},
    {"*fractions.roulette", .quantity = QUANTITY_FRACTION, .is_leftover = true},
    {"*fractions.*",        .quantity = QUANTITY_FRACTION, .is_light = true, .is_share = true},
    {"*escaped_by_side.*",  .quantity = QUANTITY_FRACTION, .is_light = true, .is_share = true},
    {"*.generated",         .quantity = QUANTITY_FRACTION, .is_light = true, .is_share = true},
    {"*.absorbed",          .quantity = QUANTITY_FRACTION, .is_light = true, .is_share = true},
    {"*",                   .quantity = QUANTITY_PLAIN}};
// clang-format on

const ReadingKind *reading_kind(const char *name) {
    const ReadingKind *kind = kinds;
    while (kind + 1 < kinds + COUNT_OF(kinds) && fnmatch(kind->pattern, name, FNM_CASEFOLD) != 0) kind++;
    return kind;
}

const ReadingKind *reading_kind_of_axis(const char *heading) {
    for (const ReadingKind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        const size_t length = kind->axis ? strlen(kind->axis) : 0;
        if (length && strncasecmp(kind->axis, heading, length) == 0 &&
            (!heading[length] || strcmp(heading + length, "s") == 0))
            return kind;
    }
    return NULL;
}
